// The functions that find columns by name or place, and those that ask what steps have marked.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ranges>
#include <utility>

#include "flow/functions/table.h"

namespace haul::flow {
namespace {

using enum FlowType::Kind;
using Columns = std::vector<NamedTerm>;

enum class Among : std::uint8_t { kStream, kOrigin };

/// The columns of the stream or origin that the argument at `index` names; all, if that is empty.
Result<std::optional<Columns>> ColumnsOf(FunctionCall& call, std::size_t index, Among among) {
  const std::optional<Json> known =
      index < call.size() ? HAUL_TRY(call.Constant(index)) : Term::Text("").value;
  if (!known) return std::nullopt;
  const auto name = known->get<std::string>();
  std::optional<Columns> columns =
      HAUL_TRY(call.scope().ListColumns(call.syntax(), among == Among::kStream ? name : ""));
  if (columns && among == Among::kOrigin && !name.empty()) {
    std::erase_if(*columns,
                  [&](const NamedTerm& c) { return !EqualsIgnoringCase(c.origin, name); });
  }
  return columns;
}

std::optional<Term> Named(const Columns& columns, std::string_view name) {
  for (const NamedTerm& column : columns) {
    if (EqualsIgnoringCase(column.name, name)) return column.term;
  }
  return std::nullopt;
}

/// Follows `a.b[1].c`. Nothing if it leads nowhere.
std::optional<Term> Follow(FunctionCall& call, const Columns& columns, const Syntax& path) {
  if (path.kind == Syntax::Kind::kColumn) return Named(columns, path.text);
  if (path.kind != Syntax::Kind::kField && path.kind != Syntax::Kind::kIndex) return std::nullopt;
  const std::optional<Term> parent = Follow(call, columns, path.children[0]);
  if (!parent) return std::nullopt;
  const Result<Term> part =
      path.kind == Syntax::Kind::kField
          ? FieldOf(*parent, path.text)
          : call.binder().Bind(path.children[1]).and_then([&](const Term& key) {
              return call.binder().Apply("at", call.syntax(), {*parent, key});
            });
  return part ? std::optional(*part) : std::nullopt;
}

std::optional<Term> AtPath(FunctionCall& call, const Columns& columns, std::string_view path) {
  if (const Result<Syntax> parsed = ParseExpression(path)) {
    if (std::optional<Term> found = Follow(call, columns, *parsed)) return found;
  }
  // A name in a path needs no braces.
  const std::size_t dot = path.rfind('.');
  if (std::optional<Term> found = Named(columns, path); found || dot == std::string_view::npos)
    return found;
  if (std::ranges::count(path, '.') > kMaxNesting) return std::nullopt;
  return AtPath(call, columns, path.substr(0, dot)).and_then([&](const Term& parent) {
    const Result<Term> field = FieldOf(parent, path.substr(dot + 1));
    return field ? std::optional(*field) : std::nullopt;
  });
}

struct Search {
  Among among = Among::kStream;
  bool is_path = false;
  bool only_asks = false;  // Whether there is one.

  Result<Term> operator()(FunctionCall& call) const {
    const std::optional<Json> known = HAUL_TRY(call.Constant(0));
    const std::optional<Columns> columns = HAUL_TRY(ColumnsOf(call, 1, among));
    if (!known || !columns) return Term::Unknown({.kind = only_asks ? kBoolean : kUnknown});
    const auto name = known->get<std::string>();
    const std::optional<Term> found =
        is_path ? AtPath(call, *columns, name) : Named(*columns, name);
    if (only_asks) return Term::Boolean(found.has_value());
    return call.binder().FromRow(call.syntax(), found.value_or(Term::Null()));
  }
};

Result<Term> ByPosition(FunctionCall& call) {
  const std::optional<Json> known = HAUL_TRY(call.Constant(0));
  const std::optional<Columns> columns = HAUL_TRY(ColumnsOf(call, 1, Among::kStream));
  if (!known || !columns) return Term::Unknown();
  const auto index = static_cast<std::size_t>(known->get<std::int64_t>() - 1);
  if (index >= columns->size()) return Term::Null();
  return call.binder().FromRow(call.syntax(), (*columns)[index].term);
}

Result<Term> ByItem(FunctionCall& call) {
  const std::optional<Json> name = HAUL_TRY(call.Constant(1));
  if (!name) return Term::Unknown();
  return FieldOf(call[0], name->get<std::string>()).value_or(Term::Null());
}

/// If one name is missing, all are NULL.
template <Among Where>
Result<Terms> ByNames(FunctionCall& call) {
  HAUL_TRY(call.Make(0, FlowType::ArrayOf({.kind = kString})));
  const std::optional<Json> names = HAUL_TRY(call.Constant(0));
  const std::optional<Columns> columns = HAUL_TRY(ColumnsOf(call, 1, Where));
  if (!names || !columns) return Terms{Term::Unknown()};
  Terms terms;
  for (const Json& name : *names) {
    const auto found = name.is_string() ? Named(*columns, name.get<std::string>()) : std::nullopt;
    if (!found) return Terms{Term::Null()};
    terms.push_back(HAUL_TRY(call.binder().FromRow(call.syntax(), *found)));
  }
  return terms;
}

template <Among Where>
Result<Terms> AllColumns(FunctionCall& call) {
  const std::optional<Columns> columns = HAUL_TRY(ColumnsOf(call, 0, Where));
  if (!columns) return Terms{Term::Unknown()};
  Terms terms;
  for (const NamedTerm& column : *columns) {
    terms.push_back(HAUL_TRY(call.binder().FromRow(call.syntax(), column.term)));
  }
  return terms;
}

Result<Term> ColumnNames(FunctionCall& call) {
  const std::optional<Columns> columns = HAUL_TRY(ColumnsOf(call, 0, Among::kStream));
  const std::optional<Json> only_drifted = HAUL_TRY(call.Constant(1));
  if (!columns || !only_drifted) return Term::Unknown(FlowType::ArrayOf({.kind = kString}));
  Terms names;
  for (const NamedTerm& column : *columns) {
    if (column.is_drifted || !only_drifted->get<bool>()) names.push_back(Term::Text(column.name));
  }
  return ListOf(names, {.kind = kString});
}

Result<Term> TypeMatch(FunctionCall& call) {
  const std::optional<Json> known = HAUL_TRY(call.Constant(0));
  const std::optional<Json> wanted = HAUL_TRY(call.Constant(1));
  if (!known || !wanted) return Term::Unknown({.kind = kBoolean});
  const std::string name = ToLower(known->get<std::string>());
  const std::string base = ToLower(wanted->get<std::string>());
  if (name == base) return Term::Boolean(true);
  if (name.ends_with("[]")) return Term::Boolean(base == "array");
  if (name.starts_with('[')) return Term::Boolean(base == "map");
  if (name.starts_with('(')) return Term::Boolean(base == "complex");
  const FlowType type{.kind =
                          FlowType::KindNamed(name.substr(0, name.find('('))).value_or(kUnknown)};
  return Term::Boolean(
      (base == "number" && type.is_number()) || (base == "integral" && type.is_integral()) ||
      (base == "fractional" && type.is_number() && !type.is_integral()) ||
      (base == "decimal" && type.is(kDecimal)) || (base == "datetime" && type.is_time()));
}

Result<Term> Expr(FunctionCall& call) {
  const std::optional<Json> text = HAUL_TRY(call.Constant(0));
  if (!text) return Term::Unknown();
  return Within(call.syntax().place.Describe() + ", in the text of expr",
                ParseExpression(text->get<std::string>()).and_then([&](const Syntax& expression) {
                  return call.binder().Bind(expression);
                }));
}

FunctionEntry::Binding Testing(RowTest test) {
  return [test](FunctionCall& call) -> Result<Term> {
    const int input = HAUL_TRY(call.Constant(0)).value_or(1).get<int>();
    return call.binder().FromRow(call.syntax(), call.scope().TestRow(call.syntax(), test, input));
  };
}

Result<Term> FailedAssertions(FunctionCall& call) {
  return call.binder().FromRow(call.syntax(), call.scope().FailedAssertions(call.syntax()));
}

Result<Term> HasError(FunctionCall& call) {
  if (call.size() == 0) return call.binder().Apply("isError", call.syntax(), {});
  call.arguments().push_back(HAUL_TRY(FailedAssertions(call)));
  return call.Sql({.kind = kBoolean}, "map_contains({1}, {0})");
}

Result<Term> NextSequence(FunctionCall& call) {
  std::string ordinal = HAUL_TRY(call.scope().Ordinal(call.syntax()));
  return call.binder().FromRow(call.syntax(),
                               Term{.sql = std::move(ordinal), .type = {.kind = kLong}});
}

}  // namespace

void AddSchema(FunctionTable& table) {
  table.Add("byName", "string, string?", Search{});
  table.Add("byOrigin", "string, string?", Search{.among = Among::kOrigin});
  table.Add("byPath", "string, string?", Search{.is_path = true});
  table.Add("hasColumn", "string, string?", Search{.only_asks = true});
  table.Add("hasPath", "string, string?", Search{.is_path = true, .only_asks = true});
  table.Add("byPosition", "integer", ByPosition);
  table.Add("byItem", "any, string", ByItem);
  table.Add(
      {.name = "byNames", .parameters = "array, string?", .bind_several = ByNames<Among::kStream>});
  table.Add({.name = "byOrigins",
             .parameters = "array, string?",
             .bind_several = ByNames<Among::kOrigin>});
  table.Add(
      {.name = "columns", .parameters = "string?", .bind_several = AllColumns<Among::kStream>});
  table.Add({.name = "originColumns",
             .parameters = "string",
             .bind_several = AllColumns<Among::kOrigin>});
  table.Add("columnNames", "string = '', boolean = false", ColumnNames);
  table.Add("typeMatch", "string, string", TypeMatch);
  table.Add("expr", "string", Expr);

  for (const auto& [name, test] :
       std::to_array<std::pair<std::string_view, RowTest>>({{"isInsert", RowTest::kInsert},
                                                            {"isUpdate", RowTest::kUpdate},
                                                            {"isUpsert", RowTest::kUpsert},
                                                            {"isDelete", RowTest::kDelete},
                                                            {"isIgnore", RowTest::kIgnore},
                                                            {"isMatch", RowTest::kMatch},
                                                            {"isError", RowTest::kError}})) {
    table.Add(name, "integer = 1", Testing(test));
  }
  table.Add("hasError", "string?", HasError);
  table.Add("assertErrorMessages", "", FailedAssertions);
  table.Add("nextSequence", "", NextSequence);
  table.Add("partitionId", "", [](FunctionCall&) { return Term::Integer(0); });
}

}  // namespace haul::flow
