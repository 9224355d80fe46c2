#include "factory/arm_expression.h"

#include <fmt/format.h>

#include "base/text.h"

namespace haul {

/// ARM's expressions have the syntax of a pipeline's, and exports use only functions that both
/// have.
class ArmScope::Evaluator {
 public:
  explicit Evaluator(const ArmScope& scope) : scope_(scope) {}

  Result<Json> Resolve(const Node& node, IfUnset if_unset) {
    const Json& json = node.json();
    if (json.is_string()) return ResolveText(node, if_unset);
    if (!json.is_structured()) return json;
    Json resolved(json.type());
    for (const Node& element : json.is_array() ? HAUL_TRY(node.Elements()) : std::vector<Node>()) {
      resolved.push_back(HAUL_TRY(Resolve(element, if_unset)));
    }
    for (const std::string& key : KeysOf(json)) {
      IfUnset rule = key == "referenceName" ? IfUnset::kUseItsName : if_unset;
      if (key == "defaultValue") rule = IfUnset::kLeaveOut;
      Json member = HAUL_TRY(Resolve(node[key], rule));
      if (!member.is_null() || !node[key].exists()) resolved[key] = std::move(member);
    }
    return resolved;
  }

 private:
  static constexpr int kMostLookUps = 100;  // For one string, so that no cycle or fan-out runs on.

  Result<Json> ResolveText(const Node& node, IfUnset if_unset) {
    std::string text = ToText(node.json());
    if (!text.starts_with('[') || !text.ends_with(']')) return text;
    if (text.starts_with("[[")) return text.substr(1);
    // Templates that were edited by hand hold the likes of `[dbo].[Orders]`.
    if (*std::ranges::find_if_not(Trim(std::string_view(text).substr(1)), IsLetter) != '(')
      return text;

    std::optional<Error> cause;
    const auto look_up = [&](const char* section, std::string_view name) -> Result<Value> {
      Result<Json> value = LookUp(section, std::string(name), node, if_unset);
      if (!value) return Fail(cause.emplace(value.error()));
      return std::make_shared<const Json>(*std::move(value));
    };
    if (depth_++ == 0) look_ups_ = 0;
    Result<Json> value =
        Evaluate(InPipelineTerms(text), {.variable = std::bind_front(look_up, "variables"),
                                         .activity = std::bind_front(look_up, "parameters")});
    --depth_;
    if (value) return value;
    if (!cause) {
      return node.Unsupported("haul cannot evaluate this ARM expression: " + value.error().message,
                              "Move the value to a template parameter.");
    }
    if (depth_ == 0 && cause->fault == Fault::kMissing && if_unset == IfUnset::kLeaveOut)
      return nullptr;
    return Fail(*cause);
  }

  /// The evaluator has no parameters(), so activity(), which has the same form, takes its place.
  static std::string InPipelineTerms(std::string_view text) {
    std::string rewritten = "@";
    bool is_quoted = false;
    for (text = text.substr(1, text.size() - 2); !text.empty(); text.remove_prefix(1)) {
      if (!is_quoted && Consume(text, "parameters(")) rewritten += "activity(";
      if (text.empty()) break;
      if (text[0] == '\'') is_quoted = !is_quoted;
      rewritten += text[0];
    }
    return rewritten;
  }

  Result<Json> LookUp(const std::string& section, const std::string& name, const Node& place,
                      IfUnset if_unset) {
    if (++look_ups_ > kMostLookUps) return place.Invalid("the ARM expression refers to itself");
    const bool is_parameter = section == "parameters";
    if (const Json* given = is_parameter ? FindMember(scope_.values_, name) : nullptr)
      return *given;
    const Node declared = scope_.document_[section][name];
    if (const Node value = is_parameter ? declared["defaultValue"] : declared; value.exists()) {
      return Resolve(value, if_unset);
    }
    if (if_unset == IfUnset::kUseItsName) return name;
    return Fail({.fault = Fault::kMissing,
                 .code = "InvalidTemplate",
                 .where = place.where(),
                 .message = fmt::format("the ARM template has no value for {}", Quote(name)),
                 .remedy = "Give one in its parameter file, or under templateParameters in "
                           "haul.json."});
  }

  const ArmScope& scope_;
  int depth_ = 0;
  int look_ups_ = 0;
};

Result<Node> ArmScope::Resolve(const Node& node, IfUnset if_unset) const {
  return Node(HAUL_TRY(Evaluator(*this).Resolve(node, if_unset)), node.where());
}

}  // namespace haul
