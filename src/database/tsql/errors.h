#pragma once

#include <fmt/format.h>

#include <string_view>

#include "base/text.h"
#include "database/connection.h"

namespace haul::tsql {

/// For what SQL Server may well run.
inline std::unexpected<Error> Refusal(std::string_view what) {
  return Fail({.fault = Fault::kUnsupported,
               .code = "SqlOperationFailed",
               .message = fmt::format("the local stand-in for SQL Server cannot run {}", what),
               .remedy = "Reword it, or bind the linked service to a real server."});
}

/// For what SQL Server would not run either.
template <typename... Arguments>
std::unexpected<Error> Mistake(fmt::format_string<Arguments...> message, Arguments&&... arguments) {
  return Fail(SqlError("42000", fmt::format(message, std::forward<Arguments>(arguments)...)));
}

/// The message of an error that CATCH can have, with SQL Server's number for it.
inline std::string Numbered(std::int64_t number, std::string_view message) {
  return fmt::format("Msg {}: {}", number, message);
}

inline std::unexpected<Error> Taken(std::string_view name) {
  return Mistake("{}", Numbered(2714, Quote(name) + " exists already"));
}

inline std::unexpected<Error> Absent(std::string_view name) {
  return Mistake("{}", Numbered(3701, Quote(name) + " does not exist"));
}

}  // namespace haul::tsql
