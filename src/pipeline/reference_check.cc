#include "pipeline/reference_check.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "database/dataset.h"
#include "factory/legacy.h"
#include "pipeline/name_check.h"

namespace haul {
namespace {

/// A missing linked service would hide that the dataset is of no use either.
void CheckIsKnown(const Definition& dataset, const Surroundings& around,
                  std::vector<Error>& errors) {
  const Node type = dataset.properties["type"];
  const Dataset bare = {.type = type, .type_properties = dataset.properties["typeProperties"]};
  const std::string service =
      ToText(dataset.properties["linkedServiceName"]["referenceName"].json());
  if (around.factory.Find(Resource::kLinkedService, service, "")) return;
  if (TableDataset::Is(bare, around.connectors.databases)) return;
  const auto reads_it = [&](const TableConnector& table) {
    return EqualsIgnoringCase(table.dataset_type, ToText(type.json()));
  };
  if (std::ranges::any_of(around.connectors.tables, reads_it)) return;
  if (Modernised(bare, false).value_or(bare).type_properties["location"].exists()) return;
  errors.push_back(
      type.Unsupported(fmt::format("haul has no datasets of type {}", Quote(ToText(type.json()))))
          .error());
}

void CheckDataset(const Node& reference, const Surroundings& around, std::vector<Error>& errors) {
  // Preparing the activity reports one that is not there.
  const Result<Definition> dataset =
      around.factory.Find(Resource::kDataset, ToText(reference["referenceName"].json()), "");
  if (!dataset) return;
  CheckIsKnown(*dataset, around, errors);
  const Node declared = dataset->properties["parameters"];
  std::vector<Use> uses;
  for (const char* key : {"typeProperties", "linkedServiceName"}) {
    CollectUses(dataset->properties[key], uses, errors);
  }
  for (const Use& use : uses) {
    const auto& [kind, name, is_optional, offset, expression] = use.reference;
    if (kind != Reference::Kind::kDatasetParameter || name.empty() || is_optional) continue;
    if (const std::optional<Error> error = CheckDeclared(use, declared.json(), "parameter")) {
      errors.push_back(*error);
    } else if (const Node given = reference["parameters"];
               !given.is_unknown() && FindMember(given.json(), name) == nullptr &&
               FindMember(declared[name].json(), "defaultValue") == nullptr) {
      errors.push_back(given
                           .Invalid(fmt::format("the dataset {} needs a value for its parameter {}",
                                                Quote(dataset->name), Quote(name)))
                           .error());
    }
  }
}

}  // namespace

std::vector<Error> CheckDatasets(const Request& request) {
  std::vector<Node> references = {request.properties["dataset"]};
  for (const char* list : {"inputs", "outputs"}) {
    std::ranges::move(request.activity[list].Elements().value_or(std::vector<Node>()),
                      std::back_inserter(references));
  }
  std::vector<Error> errors;
  for (const Node& reference : references) CheckDataset(reference, request.surroundings, errors);
  return errors;
}

}  // namespace haul
