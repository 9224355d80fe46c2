#include "flow/expression/signature.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "base/text.h"

namespace haul::flow {
namespace {

using enum FlowType::Kind;

/// What an argument of type `given` must become, if the parameter takes it at all.
std::optional<FlowType> TargetOf(std::string_view parameter, const FlowType& given) {
  const bool is_loose = given.is(kNull) || given.is(kString);
  const auto among = [&](bool fits, bool converts, FlowType to) -> std::optional<FlowType> {
    if (fits) return given;
    return converts ? std::optional(std::move(to)) : std::nullopt;
  };
  if (parameter == "number") return among(given.is_number(), is_loose, {.kind = kDouble});
  if (parameter == "time") return among(given.is_time(), is_loose, {.kind = kTimestamp});
  if (parameter == "array") {
    return among(given.is(kArray), given.is(kNull), FlowType::ArrayOf({.kind = kNull}));
  }
  if (parameter == "map") {
    return among(given.is(kMap), given.is(kNull),
                 FlowType::MapOf({.kind = kString}, {.kind = kNull}));
  }
  const FlowType plain{.kind = FlowType::KindNamed(parameter).value_or(kUnknown)};
  if (plain.is(kUnknown)) return given;
  return among(/*fits=*/false, !given.is_nested() || plain.is(kBinary), plain);
}

bool NeedsType(std::string_view parameter) {
  return parameter != "open" && parameter != "lambda" &&
         FlowType::KindNamed(parameter).value_or(kUnknown) == kUnknown;
}

}  // namespace

Signature::Signature(std::string_view text) : repeats_(text.ends_with("...")) {
  for (const auto part : std::views::split(text, ',')) {
    const std::string_view written = Trim(std::string_view(part));
    const std::size_t equals = written.find('=');
    Parameter parameter{.type = written.substr(0, written.find_first_of(" ?."))};
    if (equals != std::string_view::npos) parameter.fallback = Trim(written.substr(equals + 1));
    if (parameter.fallback.empty() && !written.contains('?')) ++required_;
    parameters_.push_back(parameter);
  }
}

std::string_view Signature::TypeAt(std::size_t index) const {
  if (index < parameters_.size()) return parameters_[index].type;
  return repeats_ ? parameters_.back().type : "";
}

Result<> Signature::CheckCount(std::string_view function, std::size_t count) const {
  if (count >= required_ && (repeats_ || count <= parameters_.size())) return {};
  std::string wanted =
      Count(static_cast<std::int64_t>(repeats_ ? required_ : parameters_.size()), "argument");
  if (repeats_) wanted = "at least " + wanted;
  if (!repeats_ && required_ < parameters_.size()) {
    wanted = fmt::format("{} to {}", required_, wanted);
  }
  return Mistake(fmt::format("{} takes {}, not {}", function, wanted, count));
}

Result<std::optional<Terms>> Signature::Fit(std::string_view function, Terms arguments,
                                            ExpressionBinder& binder) const {
  HAUL_TRY(CheckCount(function, arguments.size()));
  for (const Parameter& parameter : parameters_ | std::views::drop(arguments.size())) {
    if (parameter.fallback.empty()) break;
    const Syntax fallback = HAUL_TRY(ParseExpression(parameter.fallback));
    arguments.push_back(HAUL_TRY(binder.Bind(fallback)));
  }
  bool has_types = true;
  for (auto [index, argument] : std::views::enumerate(arguments)) {
    const std::string_view parameter = TypeAt(static_cast<std::size_t>(index));
    if (argument.type.is(kUnknown) && NeedsType(parameter)) {
      has_types = false;
      continue;
    }
    const std::optional<FlowType> target = TargetOf(parameter, argument.type);
    Result<Term> converted = binder.To(argument, target.value_or(argument.type));
    if (!target || !converted) {
      return Mistake(fmt::format("argument {} of {} must be {}, not {}", index + 1, function,
                                 parameter == "time" ? "date or timestamp" : parameter,
                                 argument.type.Name()));
    }
    argument = *std::move(converted);
  }
  return has_types ? std::optional(std::move(arguments)) : std::nullopt;
}

}  // namespace haul::flow
