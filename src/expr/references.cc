#include "expr/references.h"

#include <algorithm>
#include <array>
#include <optional>

#include "expr/syntax.h"

namespace haul {
namespace {

using Kind = Reference::Kind;

constexpr auto kAccessors = std::to_array<std::pair<std::string_view, Kind>>({
    {"pipeline", Kind::kParameter},
    {"dataset", Kind::kDatasetParameter},
    {"linkedService", Kind::kLinkedServiceParameter},
    {"variables", Kind::kVariable},
    {"activity", Kind::kActivity},
    {"actions", Kind::kActivity},
    {"body", Kind::kActivity},
    {"item", Kind::kItem},
    {"trigger", Kind::kTrigger},
    {"triggerBody", Kind::kTrigger},
    {"triggerOutputs", Kind::kTrigger},
});

/// Empty if the name is computed.
std::string NameIn(const Expression& expression) {
  const Json* name = expression.Constant();
  return name != nullptr && name->is_string() ? name->get<std::string>() : "";
}

/// A reference to the parameter that the first of `selectors` picks, or to all without one.
Reference ToParameter(Kind kind, std::span<const Selector> selectors) {
  if (selectors.empty()) return {.kind = kind};
  return {.kind = kind, .name = NameIn(selectors[0].key), .is_optional = selectors[0].is_optional};
}

std::optional<Reference> IntoPipeline(std::span<const Selector> selectors) {
  const std::string member = selectors.empty() ? "" : NameIn(selectors[0].key);
  if (member.empty()) return Reference{.kind = Kind::kParameter};
  if (EqualsIgnoringCase(member, "parameters")) {
    return ToParameter(Kind::kParameter, selectors.subspan(1));
  }
  if (EqualsIgnoringCase(member, "globalParameters")) {
    return ToParameter(Kind::kGlobalParameter, selectors.subspan(1));
  }
  return std::nullopt;
}

std::optional<Reference> ReferenceOf(const Expression& expression) {
  if (expression.function == nullptr) return std::nullopt;
  const auto* accessor = std::ranges::find(kAccessors, expression.function->name,
                                           &std::pair<std::string_view, Kind>::first);
  if (accessor == kAccessors.end()) return std::nullopt;
  switch (const Kind kind = accessor->second) {
    case Kind::kParameter:
      return IntoPipeline(expression.selectors);
    case Kind::kDatasetParameter:
    case Kind::kLinkedServiceParameter:
      return ToParameter(kind, expression.selectors);
    case Kind::kVariable:
    case Kind::kActivity:
      return Reference{.kind = kind, .name = NameIn(expression.arguments[0])};
    default:
      return Reference{.kind = kind};
  }
}

void Collect(const Expression& expression, std::string_view text, std::vector<Reference>& found) {
  if (std::optional<Reference> reference = ReferenceOf(expression)) {
    reference->offset = expression.offset;
    reference->expression = '@';
    reference->expression += text.substr(expression.offset, expression.end - expression.offset);
    found.push_back(*std::move(reference));
  }
  for (const Expression& argument : expression.arguments) Collect(argument, text, found);
  for (const Selector& selector : expression.selectors) Collect(selector.key, text, found);
}

}  // namespace

Result<std::vector<Reference>> ReferencesOf(std::string_view text) {
  const Placed<Expression> expression = ParseString(text);
  if (!expression) return Fail(expression.error().In(text));
  std::vector<Reference> found;
  Collect(*expression, text, found);
  return found;
}

}  // namespace haul
