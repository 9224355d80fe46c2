#pragma once

// XML and delimited text inside a column, as JSON that converts to the type which parse wants.

#include <optional>
#include <string>
#include <string_view>

#include "base/json.h"
#include "flow/expression/type.h"

namespace haul::flow {

struct FieldDialect {
  std::string delimiter = ",";
  std::string quote = "\"";  ///< None if empty.
  std::string escape = "\\";
  std::string null_value;
  bool has_header = false;
};

/// Nothing if `xml` is not well-formed.
std::optional<Json> ShapeXml(std::string_view xml, const FlowType& type);

/// The first row for a structure, and all for an array of them. Fields go by position.
Json ShapeDelimited(std::string_view text, const FieldDialect& dialect, const FlowType& type);

}  // namespace haul::flow
