#include "flow/ends/source_table.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "base/text.h"
#include "flow/ends/types.h"

namespace haul::flow {
namespace {

/// A slice of text waits whole in memory until it is known to have started in the right place.
constexpr std::int64_t kLocalTextSliceBytes = 2 << 20;

/// As in Spark, a name that comes again gets its position.
Shape WithDistinctNames(Shape shape) {
  std::set<std::string> taken;
  const auto claim = [&](std::string& name) {
    const std::string position = std::to_string(taken.size());
    while (!taken.insert(ToLower(Trim(name))).second) name += position;
  };
  for (Field& field : shape.schema) claim(field.name);
  for (std::string& key : shape.partition_keys) claim(key);
  return shape;
}

Result<> BindShapes(SourceTable& table, const SourceTable::WantsText& wants_text) {
  const CopyDefinition unmapped{.source = table.source};
  std::vector<std::string> of_mappings;
  for (const Shape& found : table.inventory.shapes) {
    Shape shape = WithDistinctNames(found);
    for (Field& field : shape.schema) {
      if (field.is_loose && wants_text(field)) field.holds.reset();
    }
    const auto bind = [&]() -> Result<> {
      std::vector<BoundColumn>& bound =
          table.columns.emplace_back(HAUL_TRY(BindColumns(shape, unmapped, of_mappings)));
      return MergeInto(table.merged, bound);
    };
    const Input& first =
        *std::ranges::find(table.inventory.inputs, table.columns.size(), &Input::shape);
    if (Result<> bound = bind(); !bound) {
      // A Copy's remedy would be a mapping.
      bound.error().remedy = table.columns.empty()
                                 ? "Give rowUrlColumn another name."
                                 : "Read the files that differ by a source of their own.";
      return Within(table.source.store->Describe(first.file.entry.path), std::move(bound));
    }
  }
  return {};
}

}  // namespace

Result<std::shared_ptr<SourceTable>> SourceTable::Open(Source source, std::vector<SourceFile> files,
                                                       const WantsText& wants_text,
                                                       const CopyContext& context) {
  auto table = std::make_shared<SourceTable>(std::move(source));
  Store& store = *table->source.store;
  const ReadFormat& format = *table->source.format;
  CopyContext slicing = context;
  if (format.place_name() == "line" && !store.is_remote()) {
    slicing.slice_bytes = std::min(context.slice_bytes, kLocalTextSliceBytes);
  }
  table->inventory = HAUL_TRY(TakeInventory(
      store, format, std::move(files), slicing, [&](const SourceFile& file, const Error& error) {
        return Fail(error.fault == Fault::kBadData ? error.Within(store.Describe(file.entry.path))
                                                   : error);
      }));
  HAUL_TRY(BindShapes(*table, wants_text));

  std::set<std::string> in_files;
  for (const BoundColumn& column : table->columns | std::views::join) {
    if (column.origin.from == ColumnOrigin::From::kFile) in_files.insert(column.sink.name);
  }
  for (const Field& field : table->merged) {
    table->types.push_back(FlowTypeOf(field.type));
    table->is_added.push_back(!in_files.contains(field.name));
  }
  for (const Input& input : table->inventory.inputs) table->bytes += input.bytes;
  table->cancellation = context.cancellation;
  table->on_progress = context.on_progress;
  return table;
}

void SourceTable::Note(const Receipt& more) {
  const std::scoped_lock lock(mutex);
  receipt += more;
  on_progress({.phase = "computing",
               .bytes = std::min(receipt.bytes_read, bytes),
               .total_bytes = bytes,
               .rows = receipt.rows_read});
}

}  // namespace haul::flow
