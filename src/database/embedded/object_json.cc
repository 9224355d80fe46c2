#include "database/embedded/object_json.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <utility>

#include "database/tsql/parser.h"

namespace haul::embedded {
namespace {

using nlohmann::json;
using tsql::Attribute;
using tsql::Constraint;
using tsql::Object;

// In the order of their enumerations.
constexpr auto kObjectForms =
    std::to_array<std::string_view>({"table", "view", "procedure", "tableType"});
constexpr auto kConstraintForms =
    std::to_array<std::string_view>({"primaryKey", "unique", "check", "foreignKey", "index"});

template <typename Form>
std::optional<Form> FormIn(std::span<const std::string_view> names, const json& name) {
  const auto found = std::ranges::find(names, name.get<std::string>());
  return found == names.end() ? std::nullopt
                              : std::optional(static_cast<Form>(found - names.begin()));
}

json Write(const Attribute& column) {
  json written = {{"name", column.name},
                  {"type", column.type.Declared()},
                  {"caseSensitive", column.type.casing == tsql::Casing::kExact},
                  {"nullable", column.is_nullable},
                  {"default", column.default_value},
                  {"defaultName", column.default_name},
                  {"formula", column.formula}};
  if (const auto& identity = column.identity) {
    written["identity"] = {
        {"seed", identity->seed}, {"step", identity->step}, {"last", identity->last}};
  }
  return written;
}

json Write(const Constraint& constraint) {
  return {{"form", kConstraintForms.at(std::to_underlying(constraint.form))},
          {"name", constraint.name},
          {"columns", constraint.columns},
          {"expression", constraint.expression},
          {"parentSchema", constraint.parent.schema},
          {"parent", constraint.parent.name},
          {"parentColumns", constraint.parent_columns},
          {"enforced", constraint.is_enforced}};
}

std::optional<Attribute> ReadColumn(const json& read) {
  const Result<tsql::DataType> type = tsql::ParseType(read.at("type").get<std::string>());
  if (!type) return std::nullopt;
  Attribute column{.name = read.at("name"),
                   .type = *type,
                   .is_nullable = read.at("nullable"),
                   .default_value = read.at("default"),
                   .default_name = read.at("defaultName"),
                   .formula = read.at("formula")};
  if (read.at("caseSensitive").get<bool>()) column.type.casing = tsql::Casing::kExact;
  if (const auto identity = read.find("identity"); identity != read.end()) {
    column.identity = {
        .seed = identity->at("seed"), .step = identity->at("step"), .last = identity->at("last")};
  }
  return column;
}

std::optional<Constraint> ReadConstraint(const json& read) {
  return FormIn<Constraint::Form>(kConstraintForms, read.at("form"))
      .transform([&](Constraint::Form form) {
        return Constraint{.form = form,
                          .name = read.at("name"),
                          .columns = read.at("columns"),
                          .expression = read.at("expression"),
                          .parent = {.schema = read.at("parentSchema"), .name = read.at("parent")},
                          .parent_columns = read.at("parentColumns"),
                          .is_enforced = read.at("enforced")};
      });
}

template <typename Part>
bool ReadAll(const json& array, std::optional<Part> (*read)(const json&),
             std::vector<Part>& parts) {
  for (const json& each : array) {
    std::optional<Part> part = read(each);
    if (!part) return false;
    parts.push_back(*std::move(part));
  }
  return true;
}

}  // namespace

std::string ObjectToJson(const Object& object) {
  json written = {{"haul", kObjectForms.at(std::to_underlying(object.form))},
                  {"columns", json::array()},
                  {"constraints", json::array()},
                  {"definition", object.definition}};
  for (const Attribute& column : object.columns) written["columns"].push_back(Write(column));
  for (const Constraint& constraint : object.constraints)
    written["constraints"].push_back(Write(constraint));
  return written.dump(-1, ' ', false, json::error_handler_t::replace);
}

std::optional<Object> ObjectFromJson(const std::string& text) try {
  const json read = json::parse(text);
  const std::optional<Object::Form> form = FormIn<Object::Form>(kObjectForms, read.at("haul"));
  if (!form) return std::nullopt;
  Object object{.form = *form, .definition = read.at("definition")};
  if (!ReadAll(read.at("columns"), ReadColumn, object.columns) ||
      !ReadAll(read.at("constraints"), ReadConstraint, object.constraints)) {
    return std::nullopt;
  }
  return object;
} catch (const json::exception&) {
  return std::nullopt;
}

}  // namespace haul::embedded
