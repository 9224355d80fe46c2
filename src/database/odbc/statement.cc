#include "database/odbc/statement.h"

#include <algorithm>

#include "base/text.h"
#include "database/connection.h"

namespace haul::odbc {
namespace {

std::unexpected<Error> Interrupted() {
  return Fail(SqlError("HY008", "the statement was interrupted"));
}

/// Whether the error is of the connection or the handle, and so would come for ever.
bool IsLasting(const Diagnostic& diagnostic) {
  return std::ranges::any_of(std::array{"08", "24", "HY", "IM", "S1"},
                             [&](const char* kind) { return diagnostic.state.starts_with(kind); });
}

}  // namespace

Result<> Statement::Examine(SQLRETURN code) {
  // A result that was cancelled between two calls may seem to end as usual.
  if (link_.is_interrupted()) return Interrupted();
  std::vector<Diagnostic> diagnostics = link_.Diagnose(handle_);
  const auto error = std::ranges::find_if(diagnostics, &Diagnostic::is_error);
  if (error != diagnostics.end() || (!SQL_SUCCEEDED(code) && code != SQL_NO_DATA)) {
    state_ = error == diagnostics.end() ? "" : error->state;
    AwaitEnd();
    return Fail(ErrorOf(diagnostics));
  }
  for (Diagnostic& diagnostic : diagnostics) {
    if (diagnostic.state != "01004") messages_.push_back(std::move(diagnostic.message));
  }
  return {};
}

void Statement::AwaitEnd() {
  // Some drivers give the same error for ever. No batch has so many in a row, but for an array's.
  constexpr int kMostErrors = 100'000;
  for (int errors = 0; errors < kMostErrors && !link_.is_interrupted();) {
    const SQLRETURN code = SQLMoreResults(get());
    if (SQL_SUCCEEDED(code)) continue;
    if (code != SQL_ERROR || std::ranges::any_of(DiagnosticsOf(handle_), IsLasting)) return;
    ++errors;
  }
}

Result<> Statement::Execute(std::string_view sql) {
  if (link_.is_interrupted()) return Interrupted();
  std::u16string text = Utf16Of(sql);
  return Examine(SQLExecDirectW(get(), Wide(text), SQL_NTS));
}

Result<> Statement::Prepare(std::string_view sql) {
  std::u16string text = Utf16Of(sql);
  return Check(SQLPrepareW(get(), Wide(text), SQL_NTS));
}

Result<> Statement::ExecutePrepared() { return Examine(SQLExecute(get())); }

Result<bool> Statement::Advance() {
  const SQLRETURN code = SQLMoreResults(get());
  HAUL_TRY(Examine(code));
  return code != SQL_NO_DATA;
}

Result<> Statement::SkipResults() {
  while (HAUL_TRY(Advance())) {
  }
  messages_.clear();
  return {};
}

Result<std::vector<Description>> Statement::Describe() {
  constexpr SQLSMALLINT kLongestName = 1024;
  SQLSMALLINT count = 0;
  HAUL_TRY(Check(SQLNumResultCols(get(), &count)));
  std::vector<Description> descriptions(count);
  std::u16string text(kLongestName, u'\0');
  SQLUSMALLINT number = 0;
  const auto has = [&](SQLUSMALLINT field) {
    SQLLEN value = SQL_FALSE;
    SQLColAttributeW(get(), number, field, nullptr, 0, nullptr, &value);
    return value == SQL_TRUE;
  };
  for (Description& column : descriptions) {
    SQLULEN size = 0;
    SQLSMALLINT digits = 0;
    SQLSMALLINT nullable = 0;
    HAUL_TRY(Check(SQLDescribeColW(get(), ++number, Wide(text), kLongestName, nullptr,
                                   &column.sql_type, &size, &digits, &nullable)));
    column.name = TextIn(text);
    column.size = size > INT32_MAX ? 0 : size;
    column.fraction_digits = digits;
    column.is_nullable = nullable != SQL_NO_NULLS;
    column.is_unsigned = has(SQL_DESC_UNSIGNED);
    column.is_identity = has(SQL_DESC_AUTO_UNIQUE_VALUE);
    text[0] = u'\0';
    SQLColAttributeW(get(), number, SQL_DESC_TYPE_NAME, text.data(), kLongestName, nullptr,
                     nullptr);
    column.type_name = ToLower(TextIn(text));
  }
  return descriptions;
}

}  // namespace haul::odbc
