#include "expr/functions.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "expr/evaluate.h"

namespace haul {
namespace {

struct Function {
  std::string_view name;
  std::size_t fewest_arguments;
  std::size_t most_arguments;
  Result<Json> (*call)(std::span<const Json>);
};

Result<Json> FromJson(std::span<const Json> arguments) {
  if (!arguments[0].is_string()) {
    return Fail(
        {.fault = Fault::kBadDefinition,
         .message = fmt::format("json() takes a string, not {}", arguments[0].type_name())});
  }
  return ParseJson(arguments[0].get_ref<const std::string&>());
}

constexpr auto kFunctions = std::to_array<Function>({
    {.name = "concat", .fewest_arguments = 1, .most_arguments = SIZE_MAX, .call = Concatenate},
    {.name = "json", .fewest_arguments = 1, .most_arguments = 1, .call = FromJson},
    {.name = "string", .fewest_arguments = 1, .most_arguments = 1, .call = Concatenate},
});

}  // namespace

Result<Json> CallFunction(std::string_view name, std::span<const Json> arguments) {
  const auto* function = std::ranges::find_if(
      kFunctions, [&](const Function& known) { return EqualsIgnoringCase(known.name, name); });
  if (function == kFunctions.end()) {
    return Fail({.fault = Fault::kUnsupported,
                 .message = fmt::format("haul has no function {}() here", name)});
  }
  if (arguments.size() < function->fewest_arguments ||
      arguments.size() > function->most_arguments) {
    return Fail({.fault = Fault::kBadDefinition,
                 .message = fmt::format("{}() does not take {}", function->name,
                                        Count(std::ssize(arguments), "argument"))});
  }
  return function->call(arguments);
}

Result<Json> Concatenate(std::span<const Json> values) {
  std::string text;
  for (const Json& value : values) text += ToText(value);
  return text;
}

}  // namespace haul
