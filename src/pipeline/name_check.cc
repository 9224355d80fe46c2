#include "pipeline/name_check.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "factory/parameters.h"

namespace haul {
namespace {

using Kind = Reference::Kind;

class NameCheck {
 public:
  NameCheck(const Pipeline& pipeline, const Factory& factory)
      : pipeline_(pipeline), globals_(factory.GlobalParameters()) {
    ForAllIn(pipeline.body, [&](const Activity& each) { activities_[each.name] = true; });
  }

  std::vector<Error> Run() {
    for (const Node& declared : {pipeline_.parameters, pipeline_.variables}) {
      for (const std::string& name : KeysOf(declared.json())) {
        if (const auto type = ValueType::Of(declared[name]); !type) errors_.push_back(type.error());
      }
    }
    CheckBody(pipeline_.body, false);
    return std::move(errors_);
  }

 private:
  void CheckBody(const Body& body, bool has_item) {
    for (const Activity& activity : body) {
      for (const Use& use : activity.uses) {
        const bool is_filter = EqualsIgnoringCase(activity.type, "Filter");
        if (const std::optional<Error> error = Check(use, has_item || is_filter)) {
          errors_.push_back(activity.Owning(*error));
        }
      }
      for (const Body& inner : activity.bodies) {
        CheckBody(inner, has_item || activity.nesting() == Nesting::kForEachItem);
      }
    }
  }

  [[nodiscard]] std::optional<Error> Check(const Use& use, bool has_item) const {
    switch (use.reference.kind) {
      case Kind::kParameter:
        return CheckDeclared(use, pipeline_.parameters.json(), "parameter");
      case Kind::kVariable:
        return CheckDeclared(use, pipeline_.variables.json(), "variable");
      case Kind::kActivity:
        return CheckDeclared(use, activities_, "activity");
      case Kind::kGlobalParameter:
        return CheckGlobal(use);
      case Kind::kItem:
        if (has_item) return std::nullopt;
        return use.Wrong(Fault::kBadDefinition, "item() has a meaning only inside a ForEach");
      case Kind::kDatasetParameter:
      case Kind::kLinkedServiceParameter:
        return use.Wrong(Fault::kBadDefinition,
                         "an activity cannot read the parameters of a dataset or linked service");
      case Kind::kTrigger:
        return std::nullopt;
    }
    std::unreachable();
  }

  [[nodiscard]] std::optional<Error> CheckGlobal(const Use& use) const {
    if (!globals_) return globals_.error();
    std::optional<Error> error = CheckDeclared(use, *globals_, "global parameter");
    if (!error) return std::nullopt;
    // They are often kept apart from the definitions.
    error->fault = Fault::kMissing;
    if (globals_->empty()) error->remedy = "Set it under globalParameters in haul.json.";
    return error;
  }

  const Pipeline& pipeline_;
  Result<Json> globals_;
  Json activities_ = Json::object();
  std::vector<Error> errors_;
};

}  // namespace

std::vector<Error> CheckNames(const Pipeline& pipeline, const Factory& factory) {
  return NameCheck(pipeline, factory).Run();
}

std::optional<Error> CheckDeclared(const Use& use, const Json& declared, std::string_view noun) {
  const std::string& name = use.reference.name;
  if (name.empty() || use.reference.is_optional || FindMember(declared, name) != nullptr) {
    return std::nullopt;
  }
  return use.Wrong(Fault::kBadDefinition, fmt::format("there is no {} {}", noun, Quote(name)),
                   Suggest(name, KeysOf(declared)));
}

}  // namespace haul
