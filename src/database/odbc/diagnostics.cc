#include "database/odbc/diagnostics.h"

#include <algorithm>
#include <limits>
#include <ranges>

#include "base/text.h"
#include "database/connection.h"

namespace haul::odbc {
namespace {

/// Each layer that a message has passed puts its name in front.
std::string WithoutSenders(std::string_view message) {
  for (const std::string_view last : {"[SQL Server]", "[Driver Manager]", "[unixODBC]"}) {
    const std::size_t at = message.find(last);
    if (message.starts_with('[') && at != std::string_view::npos) {
      return std::string(message.substr(at + last.size()));
    }
  }
  return std::string(message);
}

}  // namespace

bool Diagnostic::is_error() const {
  return !state.starts_with("00") && !state.starts_with("01") && !state.starts_with("02");
}

std::vector<Diagnostic> DiagnosticsOf(const Handle& handle) {
  constexpr SQLSMALLINT kLongest = 8192;
  std::vector<Diagnostic> diagnostics;
  std::u16string state(SQL_SQLSTATE_SIZE, u'\0');
  std::u16string text(kLongest, u'\0');
  for (SQLSMALLINT record = 1; record < std::numeric_limits<SQLSMALLINT>::max(); ++record) {
    SQLINTEGER number = 0;
    SQLSMALLINT size = 0;
    if (!SQL_SUCCEEDED(SQLGetDiagRecW(handle.type(), handle.get(), record, Wide(state), &number,
                                      Wide(text), kLongest, &size))) {
      break;
    }
    diagnostics.push_back(
        {.state = TextIn(state), .number = number, .message = WithoutSenders(TextIn(text))});
  }
  return diagnostics;
}

Error ErrorOf(std::span<const Diagnostic> diagnostics) {
  if (diagnostics.empty()) return SqlError("HY000", "the ODBC driver failed, and gave no reason");
  auto errors = diagnostics | std::views::filter(&Diagnostic::is_error) | std::views::take(3) |
                std::ranges::to<std::vector>();
  if (errors.empty()) errors.push_back(diagnostics[0]);
  // A driver's own "general error" may come before the server's reason.
  std::ranges::stable_partition(errors, [](const Diagnostic& e) { return e.state != "HY000"; });
  std::string message;
  std::string remedy;
  for (const Diagnostic& error : errors) {
    if (remedy.empty()) remedy = error.remedy;
    if (message.contains(Trim(error.message))) continue;
    if (!message.empty()) message += message.ends_with('.') ? " " : ". ";
    message += Trim(error.message);
  }
  std::ranges::replace(message, '\n', ' ');
  return SqlError(errors[0].state, message, remedy);
}

}  // namespace haul::odbc
