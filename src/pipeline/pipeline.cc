#include "pipeline/pipeline.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "factory/parameters.h"
#include "types/calendar.h"
#include "types/time_text.h"

namespace haul {
namespace {

using namespace std::chrono_literals;

const Properties kActivity = {.used = {"name", "type", "typeProperties", "dependsOn", "policy",
                                       "inputs", "outputs", "state", "onInactiveMarkAs"},
                              .cosmetic = {"description", "userProperties", "linkedServiceName"}};
const Properties kPolicy = {
    .used = {"timeout", "retry", "retryIntervalInSeconds", "secureInput", "secureOutput"}};

Result<Json> GlobalParameters(const Factory& factory) {
  Json values = Json::object();
  for (const std::string& name : factory.Names(Resource::kFactory)) {
    const Node declared =
        HAUL_TRY(factory.Find(Resource::kFactory, name, "")).properties["globalParameters"];
    for (const std::string& key : KeysOf(declared.json())) {
      values[key] = declared[key]["value"].json();
    }
  }
  return values;
}

Result<Scope> ScopeOf(const Pipeline& pipeline, const Factory& factory, Json parameters) {
  const std::vector<std::string> factories = factory.Names(Resource::kFactory);
  Json system = {
      {"DataFactory", factories.empty() ? (factory.folder() / "").parent_path().filename().string()
                                        : factories[0]},
      {"Pipeline", pipeline.name},
      {"RunId", pipeline.run_id},
      {"GroupId", pipeline.run_id},
      {"TriggerType", "Manual"},
      {"TriggerName", "Manual"},
      {"TriggerId", pipeline.run_id},
      {"TriggerTime", IsoTimestamp(ToMoment(std::chrono::system_clock::now()))},
      {"parameters", std::move(parameters)}};
  system["globalParameters"] = HAUL_TRY(GlobalParameters(factory));
  return Scope{.pipeline = std::make_shared<const Json>(std::move(system))};
}

Result<Policy> ReadPolicy(const Node& node) {
  HAUL_TRY(node.Check(kPolicy));
  Policy policy;
  policy.timeout = std::min<std::chrono::seconds>(HAUL_TRY(node["timeout"].DurationOr(12h)),
                                                  std::chrono::years(10));
  policy.retries = HAUL_TRY(node["retry"].IntegerOr(0, 0));
  policy.retry_interval = std::chrono::seconds(
      HAUL_TRY(node["retryIntervalInSeconds"].IntegerOr(30, 0, kSecondsPerDay)));
  policy.hides_input = HAUL_TRY(node["secureInput"].BooleanOr(false));
  policy.hides_output = HAUL_TRY(node["secureOutput"].BooleanOr(false));
  return policy;
}

Result<Activity> ReadActivity(const Node& node, const Surroundings& surroundings) {
  Activity activity;
  activity.name = HAUL_TRY(node["name"].RequiredText());
  activity.type = HAUL_TRY(node["type"].RequiredText());
  // The name becomes a folder of the copy's log.
  if (activity.name.find_first_of(std::string_view("/\\\0", 3)) != std::string::npos ||
      activity.name.starts_with('.')) {
    return node["name"].Invalid("a name cannot start with a dot or hold a slash");
  }
  if (HAUL_TRY(node["state"].Choice({"Active", "Inactive"})) == 1) {
    activity.status_if_inactive = static_cast<Status>(
        HAUL_TRY(node["onInactiveMarkAs"].Choice({"Succeeded", "Failed", "Skipped"})));
    return activity;
  }
  if (!EqualsIgnoringCase(activity.type, "Copy")) {
    return node["type"].Unsupported(
        fmt::format("haul runs only Copy activities, not {}", Quote(activity.type)));
  }
  HAUL_TRY(node.Check(kActivity));
  activity.policy = HAUL_TRY(ReadPolicy(HAUL_TRY(node["policy"].Resolved(surroundings.scope))));
  const Node input = HAUL_TRY(node["typeProperties"].Resolved(surroundings.scope));
  HAUL_TRY(input.Check(CopyProperties()));
  activity.copy = HAUL_TRY(CopyDefinition::From(node, input, surroundings));
  return activity;
}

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

/// Reads activities depth first, so that each comes after those that it depends on.
class ActivityReader {
 public:
  ActivityReader(std::vector<Node> nodes, const Surroundings& surroundings)
      : nodes_(std::move(nodes)), surroundings_(surroundings), places_(nodes_.size(), kUnread) {}

  Result<std::vector<Activity>> ReadAll() {
    constexpr std::size_t kMostActivities = 1000;
    for (const Node& node : nodes_) {
      const std::string name = HAUL_TRY(node["name"].RequiredText());
      if (IndexOf(name) < names_.size()) {
        return node["name"].Invalid(fmt::format("two activities are called {}", Quote(name)));
      }
      if (names_.size() == kMostActivities) {
        return node.Invalid(fmt::format("a pipeline has at most {} activities", kMostActivities));
      }
      names_.push_back(name);
    }
    for (std::size_t i = 0; i < nodes_.size(); ++i) std::ignore = HAUL_TRY(PlaceOf(i));
    return std::move(ordered_);
  }

 private:
  static constexpr std::size_t kUnread = SIZE_MAX;
  static constexpr std::size_t kBeingRead = SIZE_MAX - 1;

  Result<std::size_t> PlaceOf(std::size_t index) {
    const Node& node = nodes_[index];
    if (places_[index] == kBeingRead) {
      return node["dependsOn"].Invalid("the activity ends up depending on itself");
    }
    if (places_[index] != kUnread) return places_[index];
    places_[index] = kBeingRead;
    Activity activity =
        HAUL_TRY(Within("Activity " + Quote(names_[index]), ReadActivity(node, surroundings_)));
    for (const Node& edge : HAUL_TRY(node["dependsOn"].Elements())) {
      const std::string name = HAUL_TRY(edge["activity"].RequiredText());
      if (IndexOf(name) == names_.size()) {
        return edge["activity"].Invalid(fmt::format("there is no activity {}", Quote(name)),
                                        Suggest(name, names_));
      }
      const std::size_t place = HAUL_TRY(PlaceOf(IndexOf(name)));
      activity.dependencies.push_back(
          {.activity = place, .statuses = HAUL_TRY(StatusesOf(edge["dependencyConditions"]))});
    }
    ordered_.push_back(std::move(activity));
    return places_[index] = ordered_.size() - 1;
  }

  [[nodiscard]] std::size_t IndexOf(const std::string& name) const {
    const auto found = std::ranges::find_if(
        names_, [&](const std::string& known) { return EqualsIgnoringCase(known, name); });
    return static_cast<std::size_t>(found - names_.begin());
  }

  std::vector<Node> nodes_;
  const Surroundings& surroundings_;
  std::vector<std::string> names_;
  std::vector<std::size_t> places_;  // In `ordered_`.
  std::vector<Activity> ordered_;
};

}  // namespace

std::string_view StatusName(Status status) {
  constexpr std::array kNames = {"Succeeded", "Failed",    "Skipped",
                                 "TimedOut",  "Cancelled", "Inactive"};
  return kNames.at(std::to_underlying(status));
}

Result<Pipeline> Pipeline::Prepare(const Factory& factory, const std::string& name,
                                   const std::vector<std::string>& assignments,
                                   const Connectors& connectors, const Bindings& bindings,
                                   Secrets& secrets) {
  const Definition definition = HAUL_TRY(factory.Find(Resource::kPipeline, name, ""));
  const Node properties = HAUL_TRY(definition.properties.RequiredObject());
  Pipeline pipeline{.name = definition.name, .run_id = NewGuid()};
  const Node arguments = HAUL_TRY(ParseArguments(properties["parameters"], assignments));
  const Scope scope = HAUL_TRY(ScopeOf(
      pipeline, factory, HAUL_TRY(BindParameters(properties["parameters"], arguments, secrets))));
  const Surroundings surroundings = {.factory = factory,
                                     .connectors = connectors,
                                     .bindings = bindings,
                                     .scope = scope,
                                     .secrets = secrets};
  pipeline.activities = HAUL_TRY(
      ActivityReader(HAUL_TRY(properties["activities"].Elements()), surroundings).ReadAll());
  return pipeline;
}

}  // namespace haul
