#include "server/triggers/trigger.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "base/text.h"
#include "factory/definition_file.h"
#include "store/path.h"

namespace haul {
namespace {

// In the order of Trigger::Type.
const std::vector<std::string> kTypeNames = {"ScheduleTrigger", "TumblingWindowTrigger",
                                             "BlobEventsTrigger"};

const Properties kRecurrence = {.used = {"frequency", "interval", "startTime", "endTime"}};

Result<Trigger::Call> ReadCall(const Node& call, const Factory& factory) {
  const Node name = call["pipelineReference"]["referenceName"];
  const Definition pipeline =
      HAUL_TRY(factory.Find(Resource::kPipeline, HAUL_TRY(name.RequiredText()), name.where()));
  return Trigger::Call{.pipeline = pipeline.name, .parameters = call["parameters"]};
}

Result<std::chrono::seconds> SignedDuration(const Node& node) {
  const std::string text = HAUL_TRY(node.TextOr("00:00:00"));
  const bool is_negative = text.starts_with('-');
  const std::chrono::seconds size =
      HAUL_TRY(Node(text.substr(is_negative ? 1 : 0), node.where()).DurationOr({}));
  return is_negative ? -size : size;
}

Result<Trigger::Dependency> ReadDependency(const Node& node, const Trigger& own,
                                           const Factory& factory) {
  Trigger::Dependency dependency{.trigger = own.name};
  dependency.offset = HAUL_TRY(SignedDuration(node["offset"]));
  dependency.size = HAUL_TRY(node["size"].DurationOr({}));
  if (const Node name = node["referenceTrigger"]["referenceName"]; name.exists()) {
    dependency.trigger =
        HAUL_TRY(factory.Find(Resource::kTrigger, HAUL_TRY(name.RequiredText()), name.where()))
            .name;
  }
  if (dependency.trigger == own.name && dependency.offset.count() >= 0) {
    return node["offset"].Invalid("a window can wait only for earlier ones of its own trigger",
                                  "Make it negative.");
  }
  return dependency;
}

Result<> ReadWindows(const Node& settings, const Factory& factory, Trigger& trigger) {
  HAUL_TRY(settings.Check(
      kRecurrence + Properties{.used = {"delay", "maxConcurrency", "retryPolicy", "dependsOn"}}));
  trigger.recurrence = HAUL_TRY(Recurrence::From(settings));
  trigger.delay = HAUL_TRY(settings["delay"].DurationOr({}));
  trigger.most_at_once = HAUL_TRY(settings["maxConcurrency"].IntegerOr(1, 1, 50));
  trigger.retries = HAUL_TRY(settings["retryPolicy"]["count"].IntegerOr(0, 0));
  trigger.retry_interval = std::chrono::seconds(
      HAUL_TRY(settings["retryPolicy"]["intervalInSeconds"].IntegerOr(30, 0, 86'400)));
  for (const Node& each : HAUL_TRY(settings["dependsOn"].Elements())) {
    trigger.dependencies.push_back(HAUL_TRY(ReadDependency(each, trigger, factory)));
  }
  return {};
}

/// A trigger names a storage account, and haul reaches stores by their linked services.
Result<std::string> ServiceFor(const Node& scope, const Trigger& trigger, const Factory& factory) {
  if (const Node bound = factory.bindings()["triggers"][trigger.name]["linkedService"];
      bound.exists()) {
    return bound.RequiredText();
  }
  const std::string account = ToLower(NameOf(HAUL_TRY(scope.TextOr(""))));
  for (const std::string& name : factory.Names(Resource::kLinkedService)) {
    const Node service =
        factory.Find(Resource::kLinkedService, name, "").value_or(Definition()).properties;
    const std::string text = ToLower(Dump(service["typeProperties"].json()));
    const auto names_it = [&](const char* pattern) {
      return text.contains(fmt::format(fmt::runtime(pattern), account));
    };
    if (ToText(service["type"].json()).starts_with("AzureBlob") &&
        std::ranges::any_of(std::array{"//{}.", "accountname={};", "accountname={}\""}, names_it)) {
      return name;
    }
  }
  return scope.Invalid(
      fmt::format("no linked service names the storage account {}", Quote(account)),
      fmt::format(R"(In haul.json, set "triggers": {{{}: {{"linkedService": "NAME"}}}}.)",
                  Dump(trigger.name)));
}

Result<> ReadFiles(const Node& settings, const Factory& factory, Trigger& trigger) {
  HAUL_TRY(settings.Check(
      {.used = {"blobPathBeginsWith", "blobPathEndsWith", "ignoreEmptyBlobs", "scope", "events"}}));
  Trigger::Files& files = trigger.files;
  files.service = HAUL_TRY(ServiceFor(settings["scope"], trigger, factory));
  // "/container/blobs/folder/start"
  std::string start = HAUL_TRY(settings["blobPathBeginsWith"].TextOr(""));
  start.erase(0, start.find_first_not_of('/'));
  const std::string container = start.substr(0, start.find('/'));
  std::string_view rest = std::string_view(start).substr(container.size());
  if (!Consume(rest, "/blobs/") && !std::string_view("/blobs").starts_with(rest)) {
    return settings["blobPathBeginsWith"].Invalid("it must be like /container/blobs/folder/");
  }
  if (rest.starts_with('/')) rest = {};
  const std::size_t name_start = rest.rfind('/') + 1;
  files.folder = HAUL_TRY(Within(
      settings.where(), CleanPath(JoinPath(container, std::string(rest.substr(0, name_start))))));
  files.prefix = rest.substr(name_start);
  files.suffix = HAUL_TRY(settings["blobPathEndsWith"].TextOr(""));
  files.ignores_empty = HAUL_TRY(settings["ignoreEmptyBlobs"].BooleanOr(false));
  for (const Node& event : HAUL_TRY(settings["events"].Elements())) {
    const bool is_creation = HAUL_TRY(event.Choice({"Microsoft.Storage.BlobCreated",
                                                    "Microsoft.Storage.BlobDeleted"})) == 0;
    (is_creation ? files.on_creation : files.on_deletion) = true;
  }
  return {};
}

}  // namespace

Result<Trigger> Trigger::Read(const Definition& definition, const Factory& factory) {
  const Node& properties = definition.properties;
  const Result<std::size_t> type = properties["type"].Choice(kTypeNames);
  if (!type) {
    return properties["type"].Unsupported("haul has no triggers of type " +
                                          Quote(ToText(properties["type"].json())));
  }
  Trigger trigger{.name = definition.name, .type = static_cast<Type>(*type)};
  std::vector<Node> calls = HAUL_TRY(properties["pipelines"].Elements());
  if (properties["pipeline"].exists()) calls = {properties["pipeline"]};
  for (const Node& call : calls) trigger.calls.push_back(HAUL_TRY(ReadCall(call, factory)));
  const Node settings = properties["typeProperties"];
  if (trigger.type == Type::kSchedule) {
    HAUL_TRY(
        settings["recurrence"].Check(kRecurrence + Properties{.used = {"timeZone", "schedule"}}));
    trigger.recurrence = HAUL_TRY(Recurrence::From(settings["recurrence"]));
  } else if (trigger.type == Type::kWindows && calls.size() != 1) {
    return properties["pipeline"].Invalid("a tumbling window runs exactly one pipeline");
  } else {
    HAUL_TRY(
        (trigger.type == Type::kWindows ? ReadWindows : ReadFiles)(settings, factory, trigger));
  }
  return trigger;
}

std::string_view Trigger::type_name() const { return kTypeNames[std::to_underlying(type)]; }

}  // namespace haul
