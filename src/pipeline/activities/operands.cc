#include "pipeline/activities/operands.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/text.h"

namespace haul {

std::unexpected<Error> IsNot(const Node& node, std::string_view expected) {
  const Json& value = node.json();
  if (!node.exists())
    return node.Invalid(fmt::format("it is missing or null, and must be {}", expected));
  const std::string text = ToText(value);
  const bool is_json_text = value.is_string() && Trim(text).find_first_of("[{") == 0;
  return node.Invalid(
      fmt::format("it must be {}, not the {} {}", expected, value.type_name(), Quote(text)),
      is_json_text ? "If that is JSON text, pass it through json()." : "", "InvalidTemplate");
}

Result<bool> TruthOf(const Node& node) {
  if (!node.json().is_boolean() && !node.is_unknown()) return IsNot(node, "true or false");
  return node.json() == true;
}

Result<> CheckItems(const Node& items) {
  if (!items.json().is_array() && !items.is_unknown()) return IsNot(items, "an array");
  return {};
}

Value ItemAt(const std::shared_ptr<const Node>& items, std::size_t index) {
  return {items, &items->json()[index]};
}

}  // namespace haul
