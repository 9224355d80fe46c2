#include "pipeline/uses.h"

#include <nlohmann/json.hpp>

#include "expr/placed_error.h"

namespace haul {

Error Use::Wrong(Fault fault, const std::string& message, std::string remedy) const {
  Error error = PlacedError{.cause = {.message = message}, .offset = reference.offset}.In(
      ToText(text.json()));
  error.fault = fault;
  error.remedy = std::move(remedy);
  return error.Within(text.where());
}

void CollectUses(const Node& node, std::vector<Use>& uses, std::vector<Error>& errors) {
  if (const auto* text = node.json().get_ptr<const std::string*>()) {
    if (!text->contains('@')) return;
    Result<std::vector<Reference>> references = Within(node.where(), ReferencesOf(*text));
    if (!references) return errors.push_back(references.error());
    for (Reference& reference : *references) uses.emplace_back(std::move(reference), node);
  } else if (node.json().is_array()) {
    for (const Node& element : node.Elements().value_or(std::vector<Node>())) {
      CollectUses(element, uses, errors);
    }
  } else {
    for (const std::string& key : KeysOf(node.json())) CollectUses(node[key], uses, errors);
  }
}

}  // namespace haul
