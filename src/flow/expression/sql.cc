#include "flow/expression/sql.h"

#include <fmt/args.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "base/text.h"
#include "flow/expression/binder.h"

namespace haul::flow {
namespace {

using enum FlowType::Kind;

bool IsRepeatable(const Term& term) {
  constexpr std::size_t kShort = 200;
  if (term.value || !term.sql.contains('(')) return true;
  // DuckDB takes no subquery in a lambda.
  return term.is_constant && term.sql.size() < kShort && !term.sql.contains("(SELECT ");
}

}  // namespace

std::unexpected<Error> Mistake(std::string message, std::string remedy, Fault fault) {
  return Fail({.fault = fault, .message = std::move(message), .remedy = std::move(remedy)});
}

bool AreConstant(std::span<const Term> terms) {
  return std::ranges::all_of(terms, &Term::is_constant);
}

std::string JoinSql(std::span<const Term> terms, std::string_view separator) {
  return fmt::to_string(fmt::join(terms | std::views::transform(&Term::sql), separator));
}

Result<Term> Let(Environment& environment, Terms terms,
                 const std::function<Result<Term>(const Terms&)>& body) {
  const bool are_constant = AreConstant(terms);
  const std::string variable = environment.NameFor("given", JoinSql(terms));
  std::vector<std::string> fields;
  for (Term& term : terms) {
    if (IsRepeatable(term)) continue;
    fields.push_back(fmt::format("p{} := {}", fields.size(), term.sql));
    term = {.sql = fmt::format("{}['p{}']", variable, fields.size() - 1), .type = term.type};
  }
  Term result = HAUL_TRY(body(terms));
  if (fields.empty()) return result;
  return Term{.sql = fmt::format("list_transform([struct_pack({})], lambda {}: {})[1]",
                                 fmt::join(fields, ", "), variable, result.sql),
              .type = std::move(result.type),
              .is_constant = are_constant};
}

Result<Term> Fill(Environment& environment, const FlowType& type, std::string_view pattern,
                  const Terms& terms) {
  const auto fill = [&](const Terms& given) -> Result<Term> {
    fmt::dynamic_format_arg_store<fmt::format_context> texts;
    for (const Term& term : given) texts.push_back(term.sql);
    return Term{
        .sql = fmt::vformat(pattern, texts), .type = type, .is_constant = AreConstant(given)};
  };
  for (const auto& [index, term] : std::views::enumerate(terms)) {
    const std::string mark = fmt::format("{{{}}}", index);
    if (pattern.find(mark) != pattern.rfind(mark) && !IsRepeatable(term)) {
      return Let(environment, terms, fill);
    }
  }
  return fill(terms);
}

Result<Term> MapItems(Environment& environment, const Term& array,
                      const std::function<Result<Term>(const Term&)>& body) {
  const Term item{.sql = environment.NameFor("each", array.sql), .type = array.type.parts[0]};
  const Term made = HAUL_TRY(body(item));
  return Term{
      .sql = fmt::format("list_transform({}, lambda {}: {})", array.sql, item.sql, made.sql),
      .type = FlowType::ArrayOf(made.type),
      .is_constant = array.is_constant};
}

Term ListOf(const Terms& items, const FlowType& item) {
  Term array{.sql = fmt::format("list_value({})", JoinSql(items)),
             .type = FlowType::ArrayOf(item),
             .is_constant = AreConstant(items),
             .value = Json::array()};
  if (items.empty()) array.sql = fmt::format("CAST([] AS {})", array.type.Sql());
  for (const Term& term : items) {
    if (!term.value) array.value.reset();
    if (term.value && array.value) array.value->push_back(*term.value);
  }
  return array;
}

Term FieldAt(const Term& structure, std::size_t index) {
  const std::string& name = structure.type.names[index];
  return {.sql = fmt::format("{}[{}]", structure.sql, SqlText(name.empty() ? " " : name)),
          .type = structure.type.parts[index],
          .is_constant = structure.is_constant};
}

Result<Term> FieldOf(const Term& term, std::string_view name) {
  if (term.type.is(kUnknown) || term.type.is(kNull)) return term;
  if (term.type.is(kArray)) {
    const Term item = HAUL_TRY(FieldOf({.sql = "holder", .type = term.type.parts[0]}, name));
    return Term{.sql = fmt::format("list_transform({}, lambda holder: {})", term.sql, item.sql),
                .type = FlowType::ArrayOf(item.type),
                .is_constant = term.is_constant};
  }
  if (term.type.is(kMap) && term.type.parts[0].is(kString)) {
    return Term{.sql = fmt::format("map_extract_value({}, {})", term.sql, SqlText(name)),
                .type = term.type.parts[1],
                .is_constant = term.is_constant};
  }
  if (!term.type.is(kStructure)) {
    return Mistake(
        fmt::format("{} has no fields, so none called {}", term.type.Name(), Quote(name)));
  }
  if (const std::optional<std::size_t> index = term.type.FindField(name)) {
    return FieldAt(term, *index);
  }
  return Mistake(fmt::format("the structure has no field {}", Quote(name)),
                 Suggest(name, term.type.names));
}

Term MakeStructure(const std::vector<NamedTerm>& fields) {
  if (fields.empty()) return MakeStructure({{.term = Term::Null({.kind = kString})}});
  Term structure{.type = {.kind = kStructure}, .is_constant = true, .value = Json::object()};
  std::vector<std::string> parts;
  for (const NamedTerm& field : fields) {
    if (structure.type.FindField(field.name)) continue;  // As with columns, the first is meant.
    parts.push_back(fmt::format("{} := {}", SqlName(field.name), field.term.sql));
    structure.type.names.push_back(field.name);
    structure.type.parts.push_back(field.term.type);
    structure.is_constant = structure.is_constant && field.term.is_constant;
    if (!field.term.value) structure.value.reset();
    if (field.term.value && structure.value) (*structure.value)[field.name] = *field.term.value;
  }
  structure.sql = fmt::format("struct_pack({})", fmt::join(parts, ", "));
  return structure;
}

}  // namespace haul::flow
