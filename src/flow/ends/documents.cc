#include "flow/ends/documents.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <ranges>
#include <set>
#include <utility>

#include "base/text.h"
#include "types/tree_path.h"

namespace haul::flow {
namespace {

using Flow = FlowType::Kind;

/// An object with more is a map in all but name, and stays text.
constexpr std::size_t kMostMembers = 1000;

/// A structure is what DuckDB's json_structure gives: a value with a type's name for each leaf.
bool IsWhole(const Json& structure) {
  return structure == "BIGINT" || structure == "UBIGINT" || structure == "HUGEINT";
}

void Merge(Json& structure, const Json& more) {
  const auto is_number = [](const Json& each) { return IsWhole(each) || each == "DOUBLE"; };
  if (more == "NULL" || (IsWhole(structure) && IsWhole(more))) return;
  if (structure.is_null() || structure == "NULL") {
    structure = more;
  } else if (structure.is_array() && more.is_array()) {
    Merge(structure[0], more[0]);
  } else if (structure.is_object() && more.is_object() && structure.size() <= kMostMembers) {
    for (const auto& [name, member] : more.items()) Merge(structure[name], member);
  } else if (structure != more) {
    structure = is_number(structure) && is_number(more) ? "DOUBLE" : "JSON";
  }
}

/// Returns a structure's type, and makes it what from_json takes. What has no one type is text.
FlowType Settle(Json& structure, const FlowType& whole_number) {
  if (structure.is_array()) return FlowType::ArrayOf(Settle(structure[0], whole_number));
  const std::vector<std::string> names = KeysOf(structure);
  std::set<std::string> distinct = {""};
  for (const std::string& name : names) distinct.insert(ToLower(name));
  if (!names.empty() && names.size() < distinct.size() && names.size() <= kMostMembers) {
    std::vector<FlowType> members;
    for (Json& member : structure) members.push_back(Settle(member, whole_number));
    return FlowType::StructureOf(names, std::move(members));
  }
  FlowType type;
  if (structure == "BOOLEAN") type.kind = Flow::kBoolean;
  if (structure == "DOUBLE") type.kind = Flow::kDouble;
  if (IsWhole(structure)) type = whole_number;
  structure = type.Sql();
  return type;
}

/// The same files, with a column of JSON text for each field.
Result<std::shared_ptr<SourceTable>> AsJson(const std::vector<SourceRows::Field*>& fields,
                                            const SourceTable& table, const CopyContext& context) {
  Projection projection{.keeps_json = true};
  for (const SourceRows::Field* field : fields) {
    Field& column = projection.columns.emplace_back(field->sql);
    column.path = std::make_shared<const TreePath>(TreePath{.steps = {field->name}});
  }
  const Source source{.store = table.source.store,
                      .format = table.source.format->Projected(projection)};
  std::vector<SourceFile> files;
  for (const Input& input : table.inventory.inputs) files.push_back({.entry = input.file.entry});
  std::shared_ptr<SourceTable> json = HAUL_TRY(SourceTable::Open(
      source, std::move(files), [](const Field& /*field*/) { return true; }, context));
  // Or each would be converted to the text that its value stands for.
  for (Field& field : json->merged) field.type = {};
  for (BoundColumn& column : json->columns | std::views::join) column.types = {Type()};
  return json;
}

/// Gives each column's number with each of its structures, in the order in which they first come,
/// and whether a number there may be too large for a long.
std::string StructuresQuery(const std::string& scan, std::size_t columns) {
  return fmt::format(
      R"(SELECT place::VARCHAR, structure::VARCHAR, bool_or(is_huge)::VARCHAR FROM (
           SELECT {0}, place,
             CASE WHEN json[1] IN ('{{', '[') THEN json_structure(json) ELSE '"JSON"' END AS structure,
             json[1] IN ('{{', '[') AND regexp_matches(json, '[:,[]-?\d{{19}}') AS is_huge
           FROM (SELECT {0}, unnest(range({1})) AS place, unnest([{2}]) AS json FROM {3}())
           WHERE json <> 'null')
         GROUP BY place, structure ORDER BY min({0}))",
      SourceTable::kOrdinal, columns,
      fmt::join(std::views::iota(0UZ, columns) | std::views::transform(SourceTable::SqlNameOf),
                ", "),
      scan);
}

}  // namespace

Result<> FindStructures(const std::vector<SourceRows::Field*>& fields, const SourceTable& table,
                        const std::string& name, Engine& engine, const CopyContext& context) {
  if (fields.empty()) return {};
  HAUL_TRY(engine.Define(ScanOf(name, HAUL_TRY(AsJson(fields, table, context)))));
  std::vector<Json> structures(fields.size());
  std::vector<FlowType> whole_numbers(fields.size(), {.kind = Flow::kLong});
  for (const Engine::TextRow& row : HAUL_TRY(engine.Texts(StructuresQuery(name, fields.size())))) {
    const std::size_t i = std::stoul(row[0].value_or("0"));
    Merge(structures[i], ParseJson(row[1].value_or("")).value_or("JSON"));
    if (row[2] == "true") whole_numbers[i] = FlowType::Decimal(kMaxDecimalDigits, 0);
  }
  for (auto&& [field, structure, whole] : std::views::zip(fields, structures, whole_numbers)) {
    if (!structure.is_structured()) continue;
    field->type = Settle(structure, whole);
    if (!field->type.is_nested()) continue;
    field->sql = fmt::format("from_json({}, {})", field->sql, SqlText(Dump(structure)));
  }
  return {};
}

}  // namespace haul::flow
