#include "cli/eval_command.h"

#include <fmt/format.h>

#include <algorithm>

#include "expr/interpreter.h"
#include "expr/utf16.h"
#include "expr/value.h"

namespace haul {
namespace {

std::optional<Json> ParseAssignments(const std::vector<std::string>& assignments) {
  Json parameters = Json::object();
  for (const std::string& assignment : assignments) {
    const std::size_t equals = assignment.find('=');
    if (equals == std::string::npos) return std::nullopt;
    const std::string value = assignment.substr(equals + 1);
    parameters[assignment.substr(0, equals)] = ParseJson(value).value_or(value);
  }
  return parameters;
}

/// The line of `text` that holds `offset`, or as much as fits, and under it a caret.
std::string PointAt(std::string_view text, std::size_t offset) {
  constexpr std::int64_t kReach = 48;
  std::string_view before = text.substr(0, offset);
  before.remove_prefix(before.find_last_of("\r\n") + 1);
  const std::string_view after = text.substr(offset, text.find_first_of("\r\n", offset) - offset);
  const std::int64_t hidden = Utf16Length(before) - kReach;
  const std::string head = (hidden > 0 ? "..." : "") + Utf16Slice(before, hidden, INT64_MAX);
  std::string line =
      head + Utf16Slice(after, 0, kReach) + (Utf16Length(after) > kReach ? "..." : "");
  std::ranges::replace(line, '\t', ' ');
  return fmt::format("  {}\n  {}^", line, std::string(Utf16Length(head), ' '));
}

}  // namespace

ExitStatus EvalCommand(const EvalArguments& arguments) {
  const std::optional<Json> parameters = ParseAssignments(arguments.assignments);
  if (!parameters) {
    PrintNotice("haul: -p takes NAME=VALUE.");
    return ExitStatus::kRefused;
  }
  const std::string& typed = arguments.expression;
  const std::string text = typed.starts_with('@') || typed.contains("@{") ? typed : '@' + typed;
  const Placed<Value> value = Interpret(
      text, {.pipeline = Share({{"parameters", *parameters}}), .fixed_time = arguments.now});
  if (value) {
    PrintResult(Dump(**value, 2));
    return ExitStatus::kSucceeded;
  }
  const auto& [cause, offset] = value.error();
  PrintNotice(fmt::format("haul: {}: {}\n{}", kExpressionErrorCode, cause.Describe(),
                          PointAt(text, offset)));
  return cause.fault == Fault::kBadDefinition ? ExitStatus::kRefused : ExitStatus::kFailed;
}

}  // namespace haul
