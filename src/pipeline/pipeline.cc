#include "pipeline/pipeline.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/text.h"
#include "pipeline/activities/kinds.h"
#include "pipeline/name_check.h"

namespace haul {
namespace {

const Properties kActivity = {
    .used = {"name", "type", "typeProperties", "dependsOn", "policy", "inputs", "outputs",
             "linkedServiceName", "sqlPool", "state", "onInactiveMarkAs"},
    .cosmetic = {"description", "userProperties"}};

Result<std::vector<Status>> StatusesOf(const Node& conditions) {
  std::vector<Status> statuses;
  for (const Node& condition : HAUL_TRY(conditions.Elements())) {
    const std::size_t choice =
        HAUL_TRY(condition.Choice({"Succeeded", "Failed", "Skipped", "Completed"}));
    if (choice == 3) {
      statuses.insert(statuses.end(), {Status::kSucceeded, Status::kFailed});
    } else {
      statuses.push_back(static_cast<Status>(choice));
    }
  }
  if (statuses.empty()) statuses.push_back(Status::kSucceeded);
  return statuses;
}

/// Puts a body's activities in order, depth first, so that each comes after those it depends on.
class Sorter {
 public:
  Sorter(Body unsorted, std::vector<Error>& problems)
      : unsorted_(std::move(unsorted)), problems_(problems), places_(unsorted_.size(), kUnplaced) {
    for (const Activity& activity : unsorted_) names_.push_back(activity.name);
  }

  Body Sort() {
    for (std::size_t i = 0; i < unsorted_.size(); ++i) Place(i);
    return std::move(sorted_);
  }

 private:
  static constexpr std::size_t kUnplaced = SIZE_MAX;
  static constexpr std::size_t kBeingPlaced = SIZE_MAX - 1;

  void Place(std::size_t index) {
    if (places_[index] != kUnplaced) return;
    places_[index] = kBeingPlaced;
    Activity& activity = unsorted_[index];
    if (const Result<> linked = Link(activity); !linked) {
      problems_.push_back(activity.Owning(linked.error()));
    }
    places_[index] = sorted_.size();
    for (const Dependency& dependency : activity.dependencies) {
      sorted_[dependency.activity].dependents.push_back(sorted_.size());
    }
    sorted_.push_back(std::move(activity));
  }

  Result<> Link(Activity& activity) {
    for (const Node& edge : HAUL_TRY(activity.node["dependsOn"].Elements())) {
      const std::string name = HAUL_TRY(edge["activity"].RequiredText());
      const auto found = std::ranges::find_if(
          names_, [&](const std::string& known) { return EqualsIgnoringCase(known, name); });
      if (found == names_.end()) {
        return edge["activity"].Invalid(
            fmt::format("there is no activity {} beside this one", Quote(name)),
            Suggest(name, names_));
      }
      const auto index = static_cast<std::size_t>(found - names_.begin());
      if (places_[index] == kBeingPlaced) {
        return edge.Invalid(fmt::format("through {}, it ends up depending on itself", Quote(name)),
                            "Remove one dependency of the cycle.");
      }
      Place(index);
      activity.dependencies.push_back(
          {.activity = places_[index],
           .statuses = HAUL_TRY(StatusesOf(edge["dependencyConditions"]))});
    }
    return {};
  }

  Body unsorted_;
  std::vector<Error>& problems_;
  std::vector<std::string> names_;
  std::vector<std::size_t> places_;  // In `sorted_`.
  Body sorted_;
};

class Reader {
 public:
  Reader(Pipeline& pipeline, const Factory& factory)
      : pipeline_(pipeline), stand_ins_(factory.bindings()["activities"]) {}

  Result<Body> ReadBody(const Node& list, int depth) {
    Body body;
    for (const Node& node : HAUL_TRY(list.Elements())) {
      if (depth > kMaxNesting) {
        return list.Invalid(fmt::format("activities nest {} deep at most", kMaxNesting));
      }
      if (++count_ > kMaxActivities) {
        return list.Invalid(fmt::format("a pipeline has at most {} activities", kMaxActivities));
      }
      Activity& activity = body.emplace_back(Activity{.node = node});
      std::vector<Error> errors;
      if (const Result<> read = Read(activity, depth, errors); !read)
        errors.push_back(read.error());
      activity.is_readable = errors.empty();
      for (const Error& error : errors) pipeline_.problems.push_back(activity.Owning(error));
    }
    return Sorter(std::move(body), pipeline_.problems).Sort();
  }

 private:
  Result<> Read(Activity& activity, int depth, std::vector<Error>& errors) {
    const Node& node = activity.node;
    HAUL_TRY(ReadName(activity));
    activity.type = HAUL_TRY(node["type"].RequiredText());
    if (HAUL_TRY(node["state"].Choice({"Active", "Inactive"})) == 1) {
      activity.inactive_mark = static_cast<Status>(
          HAUL_TRY(node["onInactiveMarkAs"].Choice({"Succeeded", "Failed", "Skipped"})));
      return {};
    }
    const Node own = stand_ins_[fmt::format("{}/{}", pipeline_.name, activity.name)];
    activity.stand_in = own.exists() ? own : stand_ins_[activity.name];
    if (activity.stand_in.exists()) {
      // Of an activity that is replaced, only a command gets to see anything.
      activity.is_instant = false;
      CollectUses(activity.stand_in, activity.uses, errors);
      if (activity.stand_in["command"].exists()) CollectOwnUses(activity, errors);
      return {};
    }
    activity.kind = FindActivityKind(activity.type);
    CollectOwnUses(activity, errors);
    if (activity.kind == nullptr) {
      return node["type"].Unsupported(
          fmt::format("haul has no activities of type {}", Quote(activity.type)),
          "A command or a fixed output can stand in for it, under activities in haul.json.");
    }
    HAUL_TRY(ReadBodies(activity, depth));
    return node.Check(kActivity);
  }

  Result<> ReadName(Activity& activity) {
    const Node name = activity.node["name"];
    activity.name = HAUL_TRY(name.RequiredText());
    // The name becomes a folder of a copy's log.
    if (activity.name.find_first_of(std::string_view("/\\\0", 3)) != std::string::npos ||
        activity.name.starts_with('.')) {
      return name.Invalid("a name cannot start with a dot or hold a slash");
    }
    if (names_.insert(ToLower(activity.name)).second) return {};
    return name.Invalid(fmt::format("two activities are called {}", Quote(activity.name)));
  }

  static void CollectOwnUses(Activity& activity, std::vector<Error>& errors) {
    for (const char* key : {"inputs", "outputs", "linkedServiceName", "sqlPool", "policy"}) {
      CollectUses(activity.node[key], activity.uses, errors);
    }
    const Node properties = activity.node["typeProperties"];
    for (const std::string& key : KeysOf(properties.json())) {
      const bool is_body = ToLower(key).ends_with("activities") || EqualsIgnoringCase(key, "cases");
      if (!is_body) CollectUses(properties[key], activity.uses, errors);
    }
  }

  Result<> ReadBodies(Activity& activity, int depth) {
    activity.is_instant = activity.kind->is_instant;
    if (activity.kind->bodies == nullptr) return {};
    for (const Node& list : HAUL_TRY(activity.kind->bodies(activity.node["typeProperties"]))) {
      const Body& body = activity.bodies.emplace_back(HAUL_TRY(ReadBody(list, depth + 1)));
      activity.is_instant &= std::ranges::all_of(body, &Activity::is_instant);
    }
    return {};
  }

  Pipeline& pipeline_;
  Node stand_ins_;
  std::set<std::string> names_;
  std::size_t count_ = 0;
};

}  // namespace

Error Activity::Owning(const Error& error) const { return error.Within("Activity " + Quote(name)); }

Pipeline Pipeline::Read(const Definition& definition, const Factory& factory) {
  const Node& properties = definition.properties;
  Pipeline pipeline{.name = definition.name,
                    .parameters = properties["parameters"],
                    .variables = properties["variables"]};
  Result<Body> body =
      properties.RequiredObject().and_then([&](const Node& /*object*/) -> Result<Body> {
        pipeline.concurrency = HAUL_TRY(properties["concurrency"].IntegerOr(0, 0));
        return Reader(pipeline, factory).ReadBody(properties["activities"], 0);
      });
  if (body) {
    pipeline.body = *std::move(body);
    std::ranges::move(CheckNames(pipeline, factory), std::back_inserter(pipeline.problems));
    pipeline.warnings = CheckOrderOfReads(pipeline.body);
  } else {
    pipeline.problems.push_back(body.error());
  }
  return pipeline;
}

}  // namespace haul
