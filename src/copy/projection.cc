#include "copy/projection.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "base/text.h"
#include "types/tree_path.h"

namespace haul {
namespace {

std::shared_ptr<const TreePath> Member(const std::string& name) {
  return std::make_shared<const TreePath>(TreePath{.steps = {name}});
}

Result<> Settle(ColumnSpec& column, bool has_documents, bool has_legacy_paths) {
  if (has_legacy_paths && (has_documents || column.name.starts_with("$."))) {
    if (auto path = TreePath::Parse(column.name)) {
      column.SetPath(std::make_shared<const TreePath>(*std::move(path)));
    }
  }
  if (has_documents || !column.path || column.path->OnlyName()) return {};
  return Node({}, column.where)
      .Invalid(fmt::format("{} is a path, and this dataset has only columns", Quote(column.name)),
               "Give it a name.");
}

Result<Field> SourceField(const ColumnMapping& mapping, const Translator& translator) {
  const ColumnSpec& source = mapping.source;
  if (source.ordinal > 0) {
    return Node({}, source.where).Invalid("documents have no ordinals", "Give it a path.");
  }
  Field field{.name = source.name, .path = source.path ? source.path : Member(source.name)};
  const auto listed =
      std::ranges::find(translator.sink_structure, mapping.sink.name, &ColumnSpec::name);
  if (source.type || mapping.sink.type ||
      (listed != translator.sink_structure.end() && listed->type)) {
    field.holds = Type();
  }
  return field;
}

Result<Projection> ProjectionOf(const CopyDefinition& copy) {
  const Translator& translator = copy.translator;
  Projection projection{
      .collection = translator.collection,
      .keeps_json = copy.sink.format->is_hierarchical() && !translator.has_complex_values_as_text};
  for (const ColumnMapping& mapping : translator.mappings) {
    projection.columns.push_back(HAUL_TRY(SourceField(mapping, translator)));
  }
  for (const Source::AdditionalColumn& added : copy.source.additional_columns) {
    const std::string value = added.value.value_or("");
    std::string_view name = value;
    if (!projection.columns.empty() && Consume(name, "$$COLUMN:") &&
        !std::ranges::contains(projection.columns, name, &Field::name)) {
      projection.columns.push_back({.name = std::string(name), .path = Member(std::string(name))});
    }
  }
  return projection;
}

}  // namespace

Result<> Project(CopyDefinition& copy) {
  Translator& translator = copy.translator;
  const bool reads_documents = copy.source.format->Projected({}) != nullptr;
  for (auto& [source, sink] : translator.mappings) {
    HAUL_TRY(Settle(source, reads_documents, translator.has_legacy_paths));
    HAUL_TRY(Settle(sink, copy.sink.format->is_hierarchical(), translator.has_legacy_paths));
  }
  const Node given = copy.input["translator"];
  if (translator.collection && !reads_documents) {
    return given["collectionReference"].Invalid("the source has no documents, and so no arrays");
  }
  if (translator.collection && translator.mappings.empty() && !given["mappings"].is_unknown()) {
    return given["collectionReference"].Invalid("it needs mappings, which say what each row holds");
  }
  if (!reads_documents) return {};
  copy.source.format = copy.source.format->Projected(HAUL_TRY(ProjectionOf(copy)));
  translator.is_projected = true;
  return {};
}

}  // namespace haul
