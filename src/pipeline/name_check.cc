#include "pipeline/name_check.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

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

using Names = std::set<std::string>;

/// Adds an activity, and those inside it whose results can be read after it.
void AddEnded(const Activity& activity, Names& ended) {
  ended.insert(ToLower(activity.name));
  if (activity.nesting() == Nesting::kForEachItem) return;
  for (const Body& body : activity.bodies) {
    for (const Activity& inner : body) AddEnded(inner, ended);
  }
}

void CheckOrderIn(const Body& body, const Names& all, const Names& outer,
                  std::vector<Error>& warnings) {
  std::vector<Names> after;  // For each activity, what has ended once it has.
  for (const Activity& activity : body) {
    Names ended = outer;
    for (const Dependency& each : activity.dependencies)
      ended.insert(after[each.activity].begin(), after[each.activity].end());
    // An Until reads its body's results in its condition, and they the last iteration's.
    if (activity.nesting() == Nesting::kRepeatedly) AddEnded(activity, ended);
    for (const Use& use : activity.uses) {
      const std::string name = ToLower(use.reference.name);
      if (use.reference.kind != Kind::kActivity || !all.contains(name) || ended.contains(name))
        continue;
      warnings.push_back(activity.Owning(
          use.Wrong(Fault::kBadDefinition,
                    fmt::format("{} may have no result here", Quote(use.reference.name)),
                    "This activity must depend on it, and it must not lie in another ForEach.")));
    }
    for (const Body& inner : activity.bodies) CheckOrderIn(inner, all, ended, warnings);
    AddEnded(activity, after.emplace_back(std::move(ended)));
  }
}

}  // namespace

std::vector<Error> CheckOrderOfReads(const Body& body) {
  Names all;
  ForAllIn(body, [&](const Activity& each) { all.insert(ToLower(each.name)); });
  std::vector<Error> warnings;
  CheckOrderIn(body, all, {}, warnings);
  return warnings;
}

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
