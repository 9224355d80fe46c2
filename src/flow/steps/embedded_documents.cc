#include "flow/steps/embedded_documents.h"

#include <nlohmann/json.hpp>

#include <utility>
#include <vector>

#include "base/text.h"
#include "expr/xml.h"

namespace haul::flow {
namespace {

using enum FlowType::Kind;

/// XML does not say whether a lone element is an array, nor whether a text may have attributes.
Json Shape(const Json& value, const FlowType& type) {
  if (value.is_null()) return value;
  if (type.is(kArray)) {
    Json items = Json::array();
    for (const Json& item : value.is_array() ? value : Json::array({value})) {
      items.push_back(Shape(item, type.parts.front()));
    }
    return items;
  }
  const Json* text = value.is_object() ? FindMember(value, "#text") : &value;
  if (!type.is(kStructure)) return text == nullptr ? value : *text;
  if (value.is_array()) return value;
  Json fields = Json::object();
  for (std::size_t i = 0; i < type.names.size(); ++i) {
    const Json* field = type.names[i] == "_value_" ? text : FindMember(value, type.names[i]);
    if (field != nullptr) fields[type.names[i]] = Shape(*field, type.parts[i]);
  }
  return fields;
}

bool Skip(std::string_view& text, std::string_view mark) {
  return !mark.empty() && Consume(text, mark);
}

/// From after an opening quote to after the closing one.
void ReadQuoted(std::string_view& text, const FieldDialect& dialect, std::string& field) {
  while (!text.empty()) {
    if (Skip(text, dialect.quote + dialect.quote) ||
        (!dialect.escape.empty() && Skip(text, dialect.escape + dialect.quote))) {
      field += dialect.quote;
    } else if (Skip(text, dialect.quote)) {
      return;
    } else if (Skip(text, dialect.escape + dialect.escape)) {
      field += dialect.escape;
    } else {
      field += text.front();
      text.remove_prefix(1);
    }
  }
}

std::vector<Json> ReadRow(std::string_view& text, const FieldDialect& dialect) {
  std::vector<Json> row;
  for (bool has_more = true; has_more;) {
    std::string field;
    const bool is_quoted = Skip(text, dialect.quote);
    if (is_quoted) ReadQuoted(text, dialect, field);
    while (true) {
      has_more = Skip(text, dialect.delimiter);
      if (has_more || text.empty() || Skip(text, "\n") || Skip(text, "\r\n")) break;
      field += text.front();
      text.remove_prefix(1);
    }
    const bool is_null = !is_quoted && (field.empty() || field == dialect.null_value);
    row.push_back(is_null ? Json() : Json(field));
  }
  return row;
}

}  // namespace

std::optional<Json> ShapeXml(std::string_view xml, const FlowType& type) {
  const Result<Json> document = XmlToJson(xml);
  if (!document) return std::nullopt;
  return Shape(*document, type);
}

Json ShapeDelimited(std::string_view text, const FieldDialect& dialect, const FlowType& type) {
  const std::vector<std::string>& names = (type.is(kArray) ? type.parts.front() : type).names;
  if (dialect.has_header) ReadRow(text, dialect);
  Json rows = Json::array();
  while (!text.empty()) {
    std::vector<Json> row = ReadRow(text, dialect);
    row.resize(names.size());
    Json fields = Json::object();
    for (std::size_t i = 0; i < names.size(); ++i) fields[names[i]] = std::move(row[i]);
    if (!type.is(kArray)) return fields;
    rows.push_back(std::move(fields));
  }
  return type.is(kArray) ? rows : Json::object();
}

}  // namespace haul::flow
