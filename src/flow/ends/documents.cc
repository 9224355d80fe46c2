#include "flow/ends/documents.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <ranges>
#include <set>

#include "base/text.h"
#include "types/tree_path.h"

namespace haul::flow {
namespace {

using Flow = FlowType::Kind;

/// The type for what DuckDB's json_group_structure says, which becomes what its from_json takes.
/// Whatever has no one type stays text.
FlowType Settle(Json& structure, const FlowType& whole_number) {
  if (structure.is_array() && structure.size() == 1) {
    return FlowType::ArrayOf(Settle(structure[0], whole_number));
  }
  const std::vector<std::string> names = KeysOf(structure);
  std::set<std::string> distinct = {""};
  for (const std::string& name : names) distinct.insert(ToLower(name));
  if (!names.empty() && distinct.size() > names.size()) {
    std::vector<FlowType> members;
    for (Json& member : structure) members.push_back(Settle(member, whole_number));
    return FlowType::StructureOf(names, std::move(members));
  }
  FlowType type;
  if (structure == "BOOLEAN") type.kind = Flow::kBoolean;
  if (structure == "DOUBLE") type.kind = Flow::kDouble;
  if (structure == "BIGINT" || structure == "UBIGINT" || structure == "HUGEINT")
    type = whole_number;
  structure = type.Sql();
  return type;
}

}  // namespace

Result<> FindStructures(const std::vector<SourceRows::Field*>& fields, const SourceTable& table,
                        const std::string& name, Engine& engine, const CopyContext& context) {
  if (fields.empty()) return {};
  Projection as_json{.keeps_json = true};
  std::vector<std::string> questions;
  for (const SourceRows::Field* field : fields) {
    const std::string column = SourceTable::SqlNameOf(as_json.columns.size());
    as_json.columns.push_back(
        {.name = column,
         .path = std::make_shared<const TreePath>(TreePath{.steps = {field->name}})});
    questions.push_back(fmt::format(
        R"(json_group_structure(CASE WHEN {0}[1] = '"' THEN '""' ELSE {0} END)::VARCHAR, )"
        R"(bool_or(regexp_matches({0}, '[:,[]-?\d{{19}}'))::VARCHAR)",
        column));
  }
  const Source source{.store = table.source.store,
                      .format = table.source.format->Projected(as_json)};
  std::vector<SourceFile> files;
  for (const Input& input : table.inventory.inputs) files.push_back({.entry = input.file.entry});
  const std::shared_ptr<SourceTable> documents = HAUL_TRY(SourceTable::Open(
      source, std::move(files), [](const Field& /*field*/) { return true; }, context));
  // As JSON, and not as the text that its values stand for.
  for (Field& field : documents->merged) field.type = {};
  for (BoundColumn& column : documents->columns | std::views::join) column.types = {Type()};
  HAUL_TRY(engine.Define(ScanOf(name, documents)));
  const Engine::TextRow answers = HAUL_TRY(
      engine.Texts(fmt::format("SELECT {} FROM {}()", fmt::join(questions, ", "), name)))[0];

  for (std::size_t i = 0; i < fields.size(); ++i) {
    Json structure = HAUL_TRY(ParseJson(answers[2 * i].value_or("null")));
    const bool has_huge_numbers = answers[2 * i + 1] == "true";
    const FlowType type =
        Settle(structure, has_huge_numbers ? FlowType::Decimal(kMaxDecimalDigits, 0)
                                           : FlowType{.kind = Flow::kLong});
    if (!type.is_nested()) continue;
    fields[i]->type = type;
    fields[i]->sql = fmt::format("from_json({}, {})", fields[i]->sql, SqlText(Dump(structure)));
  }
  return {};
}

}  // namespace haul::flow
