#include "flow/steps/outputs.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/text.h"
#include "flow/expression/binder.h"
#include "flow/steps/patterns.h"

namespace haul::flow {
namespace {

using enum Syntax::Kind;

Result<std::string> NameOf(const Syntax& item) {
  if (item.kind == kColumn || item.kind == kField) return item.text;
  if (item.kind != kAssignment) return item.Fail("this needs a name", "Write name = expression.");
  const Syntax& name = item.children.front();
  if (name.kind == kColumn || name.kind == kString) return name.text;
  return name.Fail("only a column's name can stand before =", "To compute names, use each(...).");
}

Result<Output> BindOutput(const Syntax& item, StepScope& scope) {
  Output output;
  output.name = HAUL_TRY(NameOf(item));
  const Syntax& value = item.kind == kAssignment ? item.children.back() : item;
  output.term = HAUL_TRY(Bind(value, scope, output.name));
  if (value.kind == kColumn) output.source = HAUL_TRY(scope.Resolve(value));
  return output;
}

Outputs EveryColumn(const Relation& rows) {
  Outputs outputs = {.is_open = rows.is_open, .has_unknown_names = rows.has_unknown_names};
  for (const StreamColumn& column : rows.columns) {
    outputs.list.push_back({.name = column.name,
                            .term = TermOf(column),
                            .source = &column,
                            .is_drifted = column.is_drifted});
  }
  return outputs;
}

template <typename KeyOf>
void KeepFirstOfEach(std::vector<Output>& outputs, KeyOf key_of) {
  std::set<std::string> seen;
  std::vector<Output> kept;
  for (Output& output : outputs) {
    if (seen.insert(key_of(output)).second) kept.push_back(std::move(output));
  }
  outputs = std::move(kept);
}

}  // namespace

void Outputs::PassDoubtsTo(Relation& rows) const {
  rows.is_open = rows.is_open || is_open;
  rows.has_unknown_names = rows.has_unknown_names || has_unknown_names;
}

Result<Outputs> BindOutputs(const std::vector<const Syntax*>& items, StepScope& scope) {
  Outputs outputs;
  for (const Syntax* item : items) {
    if (item->Calls("each")) {
      HAUL_TRY(ExpandPattern(*item, scope, outputs));
    } else {
      outputs.list.push_back(HAUL_TRY(BindOutput(*item, scope)));
    }
  }
  return outputs;
}

std::vector<StreamColumn> Realise(const Outputs& outputs, Stage& stage) {
  std::vector<StreamColumn> columns;
  std::vector<std::string> items;
  for (const Output& output : outputs.list) {
    const StreamColumn* source = output.source;
    std::string sql = source != nullptr ? source->sql : stage.shop.Add(items, output.term.sql);
    StreamColumn column = stage.NewColumn(output.name, std::move(sql), output.term.type);
    column.is_drifted = output.is_drifted;
    if (source != nullptr) column.streams = source->streams;
    if (source != nullptr && source->name == output.name) column.origin = source->origin;
    columns.push_back(std::move(column));
  }
  stage.rows().Extend(items);
  return columns;
}

void AddOutputs(const Outputs& outputs, Stage& stage) {
  Relation& rows = stage.rows();
  std::vector<StreamColumn> columns = Realise(outputs, stage);
  if (outputs.has_unknown_names) {
    // Any of them may have been replaced.
    for (StreamColumn& column : rows.columns) column.type = {.kind = FlowType::Kind::kUnknown};
  }
  for (StreamColumn& column : columns) {
    column.origin = stage.step.name;
    SetColumn(rows, std::move(column));
  }
  outputs.PassDoubtsTo(rows);
}

Result<> MapColumns(Stage& stage) {
  Relation& rows = stage.rows();
  StepScope scope(stage);
  const std::vector<const Syntax*> items = stage.ArgumentsOf("mapColumn");
  Outputs outputs = items.empty() ? EveryColumn(rows) : HAUL_TRY(BindOutputs(items, scope));
  if (HAUL_TRY(stage.Flag("skipDuplicateMapInputs"))) {
    KeepFirstOfEach(outputs.list, [&](const Output& output) {
      if (output.source != nullptr) return output.source->sql + " " + output.source->name;
      const bool is_plain =
          output.term.is_constant || output.term.type.is(FlowType::Kind::kUnknown);
      return is_plain ? stage.shop.NewName() : output.term.sql;
    });
  }
  if (HAUL_TRY(stage.Flag("skipDuplicateMapOutputs"))) {
    KeepFirstOfEach(outputs.list, [](const Output& output) { return ToLower(output.name); });
  }
  rows.columns = Realise(outputs, stage);
  rows.is_open = outputs.is_open;
  rows.has_unknown_names = outputs.has_unknown_names;
  return {};
}

}  // namespace haul::flow
