#include "copy/cluster/brief.h"

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "copy/ends.h"
#include "factory/sql_pool.h"

namespace haul {
namespace {

Json Packed(const Node& node) { return {{"value", node.json()}, {"where", node.where()}}; }

Node Unpacked(const Node& packed) {
  return {packed["value"].json(), ToText(packed["where"].json())};
}

Json Packed(const Dataset& dataset, const Factory& factory) {
  const LinkedService& service = dataset.service;
  Json reference = {{"referenceName", service.name}};
  if (service.scope.linked_service) reference["parameters"] = *service.scope.linked_service;
  return {{"name", dataset.name},
          {"type", Packed(dataset.type)},
          {"typeProperties", Packed(dataset.type_properties)},
          {"structure", Packed(dataset.structure)},
          {"service", reference},
          {"serviceType", Packed(service.original_type)},
          {"isPool", !factory.Find(Resource::kLinkedService, service.name, "")}};
}

Result<Dataset> DatasetFrom(const Node& packed, const Surroundings& around) {
  Dataset dataset{.name = ToText(packed["name"].json()),
                  .type = Unpacked(packed["type"]),
                  .type_properties = Unpacked(packed["typeProperties"]),
                  .structure = Unpacked(packed["structure"])};
  const Node service = packed["service"];
  dataset.service =
      HAUL_TRY(packed["isPool"].IsSet()
                   ? FollowSqlPool(around.factory, service, around.scope)
                   : FollowLinkedService(around.factory, service, around.scope, around.secrets));
  dataset.service.original_type = Unpacked(packed["serviceType"]);
  return dataset;
}

bool IsOfTheLog(std::string_view key) {
  const auto is_it = [&](std::string_view name) { return EqualsIgnoringCase(key, name); };
  return is_it("logSettings") || is_it("logStorageSettings") ||
         is_it("redirectIncompatibleRowSettings");
}

}  // namespace

Result<Json> BriefOf(const Node& activity, const Node& input, const Surroundings& surroundings) {
  const Dataset from = HAUL_TRY(OnlyDataset(activity["inputs"], surroundings));
  const Dataset to = HAUL_TRY(OnlyDataset(activity["outputs"], surroundings));
  Json settings = input.json();
  for (const std::string& key : KeysOf(input.json())) {
    if (IsOfTheLog(key)) settings.erase(key);
  }
  return Json{{"input", Packed(Node(std::move(settings), input.where()))},
              {"from", Packed(from, surroundings.factory)},
              {"to", Packed(to, surroundings.factory)}};
}

Result<CopyDefinition> CopyFromBrief(const Json& brief, const Surroundings& surroundings) {
  const Node packed(brief, "the driver's brief");
  Dataset from = HAUL_TRY(DatasetFrom(packed["from"], surroundings));
  Dataset to = HAUL_TRY(DatasetFrom(packed["to"], surroundings));
  return CopyBetween(std::move(from), std::move(to), Unpacked(packed["input"]), surroundings);
}

}  // namespace haul
