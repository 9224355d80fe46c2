// The steps that make several rows of one.

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <utility>

#include "base/text.h"
#include "flow/expression/binder.h"
#include "flow/steps/column_search.h"
#include "flow/steps/outputs.h"
#include "flow/steps/transformations.h"

namespace haul::flow {
namespace {

using enum FlowType::Kind;

/// `a.b.c` as its three nodes, the column first.
using Path = std::vector<const Syntax*>;

Result<Path> ReadPath(const Syntax& expression) {
  Path path = {&expression};
  while (path.back()->kind == Syntax::Kind::kField) path.push_back(&path.back()->children.front());
  if (path.back()->kind != Syntax::Kind::kColumn) {
    return expression.Fail("haul unrolls only a column or a path in one, not a rule or expression",
                           "Derive the array first.", Fault::kUnsupported);
  }
  std::ranges::reverse(path);
  return path;
}

/// `term` with each array along `path` turned into its item, so that paths through the array then
/// mean that. `path` starts with the name of `term`. Rows with nothing at `root` go.
Result<Term> UnrollAlong(Stage& stage, Term term, std::span<const Syntax* const> path,
                         const Syntax* root) {
  const Syntax& here = *path.front();
  if (term.type.is(kUnknown) || term.type.is(kNull)) return term;
  if (term.type.is(kArray)) {
    term = stage.shop.Unroll(stage.rows(), term, /*keeps_empty=*/&here != root);
  } else if (path.size() == 1) {
    return here.Fail(fmt::format("{} is {}, not an array", Quote(here.text), term.type.Name()));
  }
  if (path.size() == 1) return term;

  const Syntax& next = *path[1];
  term.sql = stage.shop.Add(stage.rows(), term.sql);
  const Term inner = HAUL_TRY(Within(next.place.Describe(), FieldOf(term, next.text)));
  const std::optional<std::size_t> place = term.type.FindField(next.text);
  if (!place) return next.Fail(fmt::format("{} is not in a structure", Quote(next.text)));
  std::vector<NamedTerm> fields;
  for (const std::string& name : term.type.names) {
    Term field = HAUL_TRY(fields.size() == *place ? UnrollAlong(stage, inner, path.subspan(1), root)
                                                  : FieldOf(term, name));
    fields.push_back({.name = name, .term = std::move(field)});
  }
  Term rebuilt = MakeStructure(fields);
  rebuilt.sql = fmt::format("CASE WHEN {} IS NOT NULL THEN {} END", term.sql, rebuilt.sql);
  return rebuilt;
}

Result<> Unroll(Stage& stage, const Syntax& array, const Syntax* root) {
  const Path path = HAUL_TRY(ReadPath(array));
  const Syntax* root_node = nullptr;
  if (root != nullptr) {
    const Path root_path = HAUL_TRY(ReadPath(*root));
    const auto are_alike = [](const Syntax* a, const Syntax* b) {
      return EqualsIgnoringCase(a->text, b->text);
    };
    if (std::ranges::mismatch(root_path, path, are_alike).in1 != root_path.end()) {
      return root->Fail("the root must be the array to unroll, or hold it");
    }
    root_node = path[root_path.size() - 1];
  }
  const StreamColumn* found = HAUL_TRY(StepScope(stage).Resolve(*path.front()));
  if (found == nullptr) return {};
  Relation& rows = stage.rows();
  StreamColumn& column = rows.columns[static_cast<std::size_t>(found - rows.columns.data())];
  const Term unrolled = HAUL_TRY(UnrollAlong(stage, TermOf(column), path, root_node));
  column.sql = stage.shop.Add(rows, unrolled.sql);
  column.type = unrolled.type;
  return {};
}

/// Those that `pivotValues` names, or else all that are not `kept`.
Result<std::vector<const StreamColumn*>> ColumnsToUnpivot(Stage& stage, const Outputs& kept) {
  const Relation& rows = stage.rows();
  std::vector<const StreamColumn*> columns;
  const Node listed = HAUL_TRY(stage.Option("pivotValues"));
  for (const Node& element : HAUL_TRY(listed.Elements())) {
    const std::string name = HAUL_TRY(element.RequiredText());
    if (const StreamColumn* column = ColumnNamed(rows, name)) {
      columns.push_back(column);
    } else if (!rows.is_open && !element.is_unknown()) {
      return element.Invalid(fmt::format("there is no column {}", Quote(name)));
    }
  }
  if (listed.IsSet()) return columns;
  for (const StreamColumn& column : rows.columns) {
    if (!std::ranges::contains(kept.list, &column, &Output::source)) columns.push_back(&column);
  }
  return columns;
}

}  // namespace

Result<> CompileFoldDown(Stage& stage) {
  if (stage.step.Clause("unrollMultiple") == nullptr) {
    std::ignore = HAUL_TRY(stage.RequiredClause("unroll"));
  }
  for (const Syntax& clause : stage.step.call.children) {
    if (!clause.Calls("unroll")) continue;
    HAUL_TRY(CheckArgumentCount(clause, 1, 2));
    const Syntax* root = clause.children.size() == 2 ? &clause.children.back() : nullptr;
    HAUL_TRY(Unroll(stage, clause.children.front(), root));
  }
  for (const Syntax* array : stage.ArgumentsOf("unrollMultiple")) {
    HAUL_TRY(Unroll(stage, *array, nullptr));
  }
  return MapColumns(stage);
}

Result<> CompileUnpivot(Stage& stage) {
  const Syntax* clause = HAUL_TRY(stage.RequiredClause("output"));
  HAUL_TRY(CheckArgumentCount(*clause, 2, SIZE_MAX));
  if (clause->children.size() > 2) {
    return clause->Fail("haul unpivots into only one column of values", {}, Fault::kUnsupported);
  }
  const std::vector<DeclaredColumn> declared = HAUL_TRY(stage.Declared("output"));
  const DeclaredColumn& key = declared.front();
  const DeclaredColumn& value = declared.back();
  StepScope scope(stage);
  const Outputs kept = HAUL_TRY(BindOutputs(stage.ArgumentsOf("ungroupBy"), scope));

  std::vector<std::string> names;
  std::vector<std::string> values;
  for (const StreamColumn* column : HAUL_TRY(ColumnsToUnpivot(stage, kept))) {
    names.push_back(HAUL_TRY(stage.Convert(Term::Text(column->name), key.type, key.name)).sql);
    // Where the rehearsal is unsure what is kept, this column may be.
    const Term term = kept.has_unknown_names ? Term::Unknown() : TermOf(*column);
    values.push_back(HAUL_TRY(stage.Convert(term, value.type, column->name, value.format)).sql);
  }
  Relation& rows = stage.rows();
  rows.columns = Realise(kept, stage);
  std::vector<std::string> items;
  for (const auto& [column, list] : {std::pair(&key, &names), std::pair(&value, &values)}) {
    const std::string item =
        fmt::format("unnest(CAST([{}] AS {}[]))", CommaList(*list), column->type.Sql());
    rows.columns.push_back(
        stage.NewColumn(column->name, stage.shop.Add(items, item), column->type));
  }
  rows.order.push_back(
      {.sql = stage.shop.Add(items, fmt::format("unnest(range({}))", names.size()))});
  rows.Extend(items);
  if (HAUL_TRY(stage.Flag("ignoreNullPivots")))
    rows.Filter(rows.columns.back().sql + " IS NOT NULL");
  rows.is_open = kept.is_open;
  rows.has_unknown_names = kept.has_unknown_names;
  return {};
}

}  // namespace haul::flow
