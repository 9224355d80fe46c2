#include "copy/warehouse/positions.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "copy/warehouse/warehousing.h"
#include "database/load/columns.h"

namespace haul::warehouse {
namespace {

using Mappings = std::vector<ColumnMapping>;

constexpr const char* kCountMismatch = "UserErrorInvalidColumnMappingColumnCountMismatch";

Result<> CompareFiles(const Inventory& inventory, const Schema& leading, const Store& store,
                      std::vector<std::string>& warnings) {
  for (const auto& [index, shape] : std::views::enumerate(inventory.shapes)) {
    if (shape.schema.empty() ||
        std::ranges::equal(shape.schema, leading, {}, &Field::name, &Field::name)) {
      continue;
    }
    const SourceFile& file =
        std::ranges::find(inventory.inputs, static_cast<std::size_t>(index), &Input::shape)->file;
    if (shape.schema.size() != leading.size()) {
      return Fail(BadData(kCountMismatch,
                          fmt::format("it has {}, and the first file has {}",
                                      Count(std::ssize(shape.schema), "column"), leading.size()),
                          "A pool reads all files alike. With enableStaging, they align by name.")
                      .Within(store.Describe(file.entry.path)));
    }
    warnings.push_back(fmt::format(
        "{} names its columns otherwise than the first file, but a pool reads all by position.",
        Quote(file.relative_path)));
  }
  return {};
}

/// The files may have a field for an identity column or not.
Result<Mappings> InOrder(const Schema& fields, const SqlTable& table, const Settings& settings,
                         std::vector<std::string>& warnings) {
  SqlColumns columns = table.columns;
  const bool is_copy = settings.method == Method::kCopy;
  std::erase_if(columns, [&](const SqlColumn& column) {
    return column.is_computed || (column.is_identity && fields.size() < table.columns.size());
  });
  if (columns.size() != fields.size()) {
    return Fail(
        BadData(kCountMismatch,
                fmt::format("the source has {}, and the table has {}",
                            Count(std::ssize(fields), "column"), columns.size()),
                "A pool matches them by position. Check columnDelimiter, or give a mapping."));
  }
  Mappings mappings;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (columns[i].is_identity && is_copy && !settings.keeps_identity()) {
      warnings.push_back(fmt::format(
          "The table numbers {} itself. To keep the source's values, set IDENTITY_INSERT to 'ON'.",
          Quote(columns[i].name)));
      continue;
    }
    mappings.push_back({.source = {.ordinal = i + 1}, .sink = {.name = columns[i].name}});
    if (FindColumn(columns, fields[i].name).value_or(i) == i) continue;
    warnings.push_back(fmt::format(
        "The source's {} goes into the column {}, as a pool matches them by position. To match "
        "them by name, give a mapping.",
        Quote(fields[i].name), Quote(columns[i].name)));
  }
  return mappings;
}

Result<Mappings> AsMapped(const Shape& shape, const CopyDefinition& copy,
                          std::vector<std::string>& warnings) {
  Mappings mappings;
  for (const BoundColumn& column : HAUL_TRY(BindColumns(shape, copy, warnings))) {
    mappings.push_back({.source = {.ordinal = column.origin.index + 1},
                        .sink = {.name = column.sink.name, .type = column.sink.type}});
  }
  return mappings;
}

}  // namespace

const Shape* LeadingShape(const Inventory& inventory) {
  const auto found = std::ranges::find_if(inventory.shapes,
                                          [](const Shape& shape) { return !shape.schema.empty(); });
  return found == inventory.shapes.end() ? nullptr : &*found;
}

Result<Mappings> MapByPosition(const Inventory& inventory, const std::optional<SqlTable>& table,
                               const CopyDefinition& copy, std::vector<std::string>& warnings) {
  const Shape* shape = LeadingShape(inventory);
  if (shape == nullptr) return {};
  HAUL_TRY(CompareFiles(inventory, shape->schema, *copy.source.store, warnings));
  Mappings mappings =
      HAUL_TRY(Within(copy.source.selection.Describe(*copy.source.store),
                      table && copy.translator.mappings.empty()
                          ? InOrder(shape->schema, *table, copy.warehousing->settings, warnings)
                          : AsMapped(*shape, copy, warnings)));
  if (!table) return mappings;
  // A pool converts each field straight to its column's type.
  for (ColumnMapping& mapping : mappings) {
    if (const auto column = FindColumn(table->columns, mapping.sink.name)) {
      mapping.sink.type = table->columns[*column].type;
    }
  }
  return mappings;
}

}  // namespace haul::warehouse
