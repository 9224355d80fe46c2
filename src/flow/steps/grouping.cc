// The steps that make one row of each group.

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "base/text.h"
#include "flow/expression/binder.h"
#include "flow/steps/outputs.h"
#include "flow/steps/transformations.h"

namespace haul::flow {
namespace {

constexpr std::size_t kMaxPivotValues = 1000;

/// Leaves the first input one row for each value of `keys`, in their order. `items` are selected
/// beside those.
void Group(Stage& stage, std::vector<StreamColumn> keys, std::vector<std::string> items) {
  Relation& rows = stage.rows();
  rows = {.sql = std::move(rows.sql), .depth = rows.depth};
  std::vector<std::string> names;
  for (const StreamColumn& key : keys) {
    if (std::ranges::contains(names, key.sql)) continue;
    names.push_back(key.sql);
    rows.order.push_back({.sql = key.sql});
  }
  items.insert(items.end(), names.begin(), names.end());
  rows.Select(items.empty() ? "1" : CommaList(items),
              fmt::format("GROUP BY {}", names.empty() ? "()" : CommaList(names)));
  rows.columns = std::move(keys);
}

/// Groups by `groupBy(...)` and then `more_keys`. Returns the columns of the aggregates.
Result<std::vector<StreamColumn>> Aggregate(Stage& stage, const std::vector<Output>& more_keys) {
  StepScope scope(stage);
  Outputs keys = HAUL_TRY(BindOutputs(stage.ArgumentsOf("groupBy"), scope));
  keys.list.insert(keys.list.end(), more_keys.begin(), more_keys.end());
  scope.is_aggregating = true;
  const Outputs aggregates = HAUL_TRY(BindOutputs(stage.operands, scope));

  std::vector<std::string> items;
  std::vector<StreamColumn> columns;
  for (const Output& output : aggregates.list) {
    columns.push_back(
        stage.NewColumn(output.name, stage.shop.Add(items, output.term.sql), output.term.type));
    columns.back().is_drifted = output.is_drifted;
  }
  Group(stage, Realise(keys, stage), std::move(items));
  keys.PassDoubtsTo(stage.rows());
  aggregates.PassDoubtsTo(stage.rows());
  return columns;
}

struct PivotValue {
  std::string name;
  std::string test;  ///< Whether a row has it.
};

PivotValue ValueOf(const std::optional<std::string>& name, const Term& key, const Term& value) {
  return {.name = name.value_or("null"),
          .test = fmt::format("{} IS NOT DISTINCT FROM {}", key.sql, value.sql)};
}

Result<std::vector<PivotValue>> ListedValues(Stage& stage, const Syntax& list,
                                             const StreamColumn& key) {
  std::vector<PivotValue> values;
  const Node node = HAUL_TRY(stage.Constant(list));
  bool is_unknown = node.is_unknown();
  for (const Node& element : HAUL_TRY(node.Elements())) {
    is_unknown = is_unknown || element.is_unknown();
    const auto name = element.exists() ? std::optional(ToText(element.json())) : std::nullopt;
    const Term value =
        HAUL_TRY(stage.Convert(name ? Term::Text(*name) : Term::Null(), key.type, key.name));
    values.push_back(ValueOf(name, TermOf(key), value));
    // One that does not convert must not stand for NULL.
    if (name) values.back().test += fmt::format(" AND {} IS NOT NULL", key.sql);
  }
  if (is_unknown) stage.rows().is_open = stage.rows().has_unknown_names = true;
  return values;
}

Result<std::vector<PivotValue>> FoundValues(Stage& stage, const StreamColumn& key) {
  Relation& rows = stage.rows();
  Term text = HAUL_TRY(stage.Convert(TermOf(key), {.kind = FlowType::Kind::kString}, key.name));
  if (stage.is_rehearsal()) {
    rows.is_open = true;
    return {};
  }
  const std::string table = HAUL_TRY(stage.shop.Spool(rows));
  const std::vector<Host::TextRow> found = HAUL_TRY(stage.shop.host.Query(fmt::format(
      "SELECT {0} FROM (SELECT DISTINCT {1} FROM {2}) ORDER BY {1} NULLS FIRST LIMIT {3}", text.sql,
      key.sql, table, kMaxPivotValues + 1)));
  if (found.size() > kMaxPivotValues) {
    return stage.step.call.Fail(
        fmt::format("the column to pivot by has more than {} values", kMaxPivotValues),
        "List those that you need in pivotBy.", Fault::kBadData);
  }
  text.sql = stage.shop.Add(rows, text.sql);
  std::vector<PivotValue> values;
  for (const Host::TextRow& row : found) {
    const std::optional<std::string>& name = row.front();
    values.push_back(ValueOf(name, text, name ? Term::Text(*name) : Term::Null(text.type)));
  }
  return values;
}

std::string PivotName(std::string_view naming, const std::string& aggregate,
                      const std::string& value) {
  std::string name;
  while (!naming.empty()) {
    if (Consume(naming, "$N")) {
      name += aggregate;
    } else if (Consume(naming, "$V")) {
      name += value;
    } else {
      name += naming.front();
      naming.remove_prefix(1);
    }
  }
  return name;
}

}  // namespace

Result<> CompileAggregate(Stage& stage) {
  const std::vector<StreamColumn> aggregates = HAUL_TRY(Aggregate(stage, {}));
  std::vector<StreamColumn>& columns = stage.rows().columns;
  columns.insert(columns.end(), aggregates.begin(), aggregates.end());
  return {};
}

// Aggregates for each group and value, then gathers each group's few rows into one.
Result<> CompilePivot(Stage& stage) {
  const Syntax* pivot_by = HAUL_TRY(stage.RequiredClause("pivotBy"));
  HAUL_TRY(CheckArgumentCount(*pivot_by, 1, 2));
  const std::string naming = HAUL_TRY(HAUL_TRY(stage.Option("columnNaming")).TextOr("$N$V"));
  const bool is_lateral = HAUL_TRY(stage.Flag("lateral"));
  StepScope scope(stage);
  const Term pivot = HAUL_TRY(Bind(pivot_by->children.front(), scope));
  const std::vector<StreamColumn> aggregates =
      HAUL_TRY(Aggregate(stage, {{.name = pivot_by->children.front().text, .term = pivot}}));

  Relation& rows = stage.rows();
  std::vector<StreamColumn> keys = rows.columns;
  const StreamColumn key = keys.back();
  keys.pop_back();
  rows.columns.insert(rows.columns.end(), aggregates.begin(), aggregates.end());
  const Syntax& list = pivot_by->children.back();
  const bool is_listed = pivot_by->children.size() == 2 &&
                         (list.kind != Syntax::Kind::kArray || !list.children.empty());
  const std::vector<PivotValue> values =
      HAUL_TRY(is_listed ? ListedValues(stage, list, key) : FoundValues(stage, key));

  std::vector<std::string> items;
  std::vector<StreamColumn> cells;
  for (std::size_t i = 0; i < values.size() * aggregates.size(); ++i) {
    const PivotValue& value = values[is_lateral ? i / aggregates.size() : i % values.size()];
    StreamColumn cell = aggregates[is_lateral ? i % aggregates.size() : i / values.size()];
    cell.name = PivotName(naming, cell.name, value.name);
    cell.sql =
        stage.shop.Add(items, fmt::format("first({}) FILTER (WHERE {})", cell.sql, value.test));
    cell.is_drifted = cell.is_drifted || !is_listed;
    cells.push_back(std::move(cell));
  }
  const Outputs doubts = {.is_open = rows.is_open, .has_unknown_names = rows.has_unknown_names};
  Group(stage, std::move(keys), std::move(items));
  rows.columns.insert(rows.columns.end(), cells.begin(), cells.end());
  doubts.PassDoubtsTo(rows);
  return {};
}

}  // namespace haul::flow
