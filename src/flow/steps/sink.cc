#include <fmt/format.h>

#include <set>
#include <utility>

#include "base/text.h"
#include "flow/expression/binder.h"
#include "flow/steps/column_search.h"
#include "flow/steps/end_steps.h"
#include "flow/steps/outputs.h"

namespace haul::flow {
namespace {

/// A column that holds only NULL is written as text, which is what its SQL has.
void SettleType(FlowType& type) {
  if (type.is(FlowType::Kind::kNull)) type.kind = FlowType::Kind::kString;
  for (FlowType& part : type.parts) SettleType(part);
}

Result<> AddPartitionColumns(Stage& stage, Partitioning& partitioning) {
  const std::vector<const Syntax*> arguments = stage.ArgumentsOf("partitionBy");
  StepScope scope(stage);
  Relation& rows = stage.rows();
  for (std::size_t i = 2; i < arguments.size(); ++i) {
    const Term term = HAUL_TRY(Bind(*arguments[i], scope));
    const auto found = std::ranges::find(rows.columns, term.sql, &StreamColumn::sql);
    partitioning.columns.push_back(
        found != rows.columns.end()
            ? *found
            : stage.NewColumn("", stage.shop.Add(rows, term.sql), term.type));
    if (arguments[i]->kind == Syntax::Kind::kColumn) {
      partitioning.columns.back().name = arguments[i]->text;
    }
    SettleType(partitioning.columns.back().type);
  }
  return {};
}

/// The column that an option's value names. Null if a rehearsal cannot tell.
Result<const StreamColumn*> ColumnInOption(const Node& option, const Relation& rows) {
  const std::string name = HAUL_TRY(option.RequiredText());
  const StreamColumn* column = ColumnNamed(rows, name);
  if (column != nullptr || rows.is_open || option.is_unknown()) return column;
  std::vector<std::string> names;
  for (const StreamColumn& each : rows.columns) names.push_back(each.name);
  return option.Invalid(fmt::format("there is no column {}", Quote(name)), Suggest(name, names));
}

/// Flows from before skipDuplicateMapOutputs have namesakes at their sinks, and work.
Result<> DropNamesakes(Stage& stage) {
  std::set<std::string> seen;
  std::vector<StreamColumn> kept;
  for (StreamColumn& column : stage.rows().columns) {
    if (seen.insert(ToLower(column.name)).second) {
      kept.push_back(std::move(column));
      continue;
    }
    const std::string cause = fmt::format("two of its columns are called {}", Quote(column.name));
    const std::string remedy = "Choose with mapColumn, or set skipDuplicateMapOutputs: true.";
    if (stage.step.Option("skipDuplicateMapOutputs") != nullptr) {
      return stage.step.call.Fail(cause, remedy);
    }
    stage.Warn(cause + ", and only the first is written", remedy);
  }
  stage.rows().columns = std::move(kept);
  return {};
}

/// Rows without columns would be lost unnoticed. A source that found no file has neither.
Result<> CheckHasColumns(Stage& stage) {
  Relation& rows = stage.rows();
  if (!rows.columns.empty() || rows.is_open) return {};
  if (!stage.is_rehearsal()) {
    const std::string table = HAUL_TRY(stage.shop.Spool(rows));
    const std::string any_row = fmt::format("SELECT '' FROM {} LIMIT 1", table);
    if (HAUL_TRY(stage.shop.host.Query(any_row)).empty()) return {};
  }
  return stage.step.call.Fail("no column reaches this sink", "Check the mappings before it.");
}

Result<> Cache(Stage& stage) {
  Relation& rows = stage.rows();
  CachedRows cache = {.ordinal = stage.shop.Ordinal(rows)};
  cache.table = HAUL_TRY(stage.shop.Spool(rows));
  for (const StreamColumn& column : rows.columns) {
    cache.columns.push_back({.name = column.name,
                             .term = TermOf(column),
                             .origin = column.origin,
                             .is_drifted = column.is_drifted});
  }
  for (const Node& key : HAUL_TRY(HAUL_TRY(stage.Option("keys")).Elements())) {
    const StreamColumn* column = HAUL_TRY(ColumnInOption(key, rows));
    cache.keys.push_back(column == nullptr ? Term::Unknown() : TermOf(*column));
  }
  // The binder takes a cache without columns for one that a rehearsal cannot know.
  if (rows.has_unknown_names) cache.columns.clear();
  stage.shop.caches[stage.step.name] = std::move(cache);
  return {};
}

}  // namespace

Result<SinkRows> ReadSink(Stage& stage) {
  SinkRows sink;
  sink.step =
      HAUL_TRY(ReadEndStep(stage, "input", {"skipDuplicateMapInputs", "skipDuplicateMapOutputs"}));
  sink.is_cache = EqualsIgnoringCase(HAUL_TRY(HAUL_TRY(stage.Option("store")).TextOr("")), "cache");
  sink.rows.is_open = sink.rows.has_unknown_names = true;
  if (const Syntax* clause = stage.step.Clause("partitionBy")) {
    HAUL_TRY(CheckArgumentCount(*clause, 2, SIZE_MAX));
    sink.partitioning.method =
        HAUL_TRY(HAUL_TRY(stage.Constant(clause->children[0])).RequiredText());
    const Node count = HAUL_TRY(stage.Constant(clause->children[1]));
    if (!count.is_unknown()) sink.partitioning.count = HAUL_TRY(count.IntegerOr(0, 0));
  }
  return sink;
}

Result<> CompileSink(Stage& stage, SinkRows& sink) {
  Relation& rows = stage.rows();
  for (StreamColumn& column : rows.columns) SettleType(column.type);
  HAUL_TRY(AddPartitionColumns(stage, sink.partitioning));
  for (const char* name : {"rowUrlColumn", "rowFolderUrlColumn"}) {
    const Node option = HAUL_TRY(stage.Option(name));
    if (!option.IsSet()) continue;
    const StreamColumn* column = HAUL_TRY(ColumnInOption(option, rows));
    if (column != nullptr) sink.path_column = *column;
  }
  HAUL_TRY(MapColumns(stage));
  HAUL_TRY(DropNamesakes(stage));
  HAUL_TRY(CheckHasColumns(stage));
  for (StreamColumn& column : rows.columns) SettleType(column.type);
  if (sink.is_cache) HAUL_TRY(Cache(stage));
  sink.rows = std::move(rows);
  return {};
}

}  // namespace haul::flow
