#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "flow/steps/column_search.h"
#include "flow/steps/end_steps.h"
#include "flow/steps/typing.h"

namespace haul::flow {
namespace {

using enum FlowType::Kind;
using Field = SourceRows::Field;

/// For each projected column its field, or null. The best fits are taken first.
std::vector<const Field*> MatchFields(const std::vector<DeclaredColumn>& projection,
                                      const SourceRows& found) {
  std::vector<const Field*> matches(projection.size());
  std::vector<bool> is_taken(found.fields.size());
  const auto match = [&](const auto& fits) {
    for (std::size_t column = 0; column < projection.size(); ++column) {
      for (std::size_t i = 0; i < found.fields.size() && matches[column] == nullptr; ++i) {
        if (is_taken[i] || !fits(found.fields[i], projection[column].name)) continue;
        matches[column] = &found.fields[i];
        is_taken[i] = true;
      }
    }
  };
  const auto has_name = [&](const Field& field) { return field.is_added || !found.is_headless; };
  match([&](const Field& field, const std::string& name) {
    return has_name(field) && field.name == name;
  });
  match([&](const Field& field, const std::string& name) {
    return has_name(field) && EqualsIgnoringCase(Trim(field.name), Trim(name));
  });
  match([&](const Field& field, const std::string& /*name*/) { return !has_name(field); });
  return matches;
}

/// Text has no type of its own to disagree with.
bool AreAkin(const FlowType& real, const FlowType& declared) {
  return real.kind == declared.kind || real.is(kString) || real.is(kNull) || declared.is(kString) ||
         (real.is_number() && declared.is_number()) || (real.is_time() && declared.is_time()) ||
         (real.is_nested() && declared.is_nested());
}

std::unexpected<Error> Mismatch(const Stage& stage, std::string message) {
  return stage.step.call.Fail(std::move(message),
                              "validateSchema asks that the source match its projection.",
                              Fault::kBadData);
}

Result<> CheckProjected(Stage& stage, const DeclaredColumn& column, const Field* field) {
  const bool validates = HAUL_TRY(stage.Flag("validateSchema"));
  if (field == nullptr) {
    const std::string message = fmt::format("the source has no column {}", Quote(column.name));
    if (validates) return Mismatch(stage, message);
    stage.Warn(message + ", so that is NULL", "With validateSchema: true it is an error.");
  } else if (validates && !AreAkin(field->type, column.type)) {
    return Mismatch(stage, fmt::format("the column {} is {}, not {}", Quote(column.name),
                                       field->type.Name(), column.type.Name()));
  }
  return {};
}

/// What a source holds as far as its script says.
Result<SourceRows> Imagine(Stage& stage, const EndStep& source) {
  SourceRows rows = {.from = "rehearsal", .ordinal = "0"};
  for (const DeclaredColumn& column : source.declared) {
    rows.fields.push_back({.name = column.name, .sql = "NULL", .type = {.kind = kString}});
  }
  const std::string file_column = HAUL_TRY(HAUL_TRY(stage.Option("rowUrlColumn")).TextOr(""));
  if (!file_column.empty() && !std::ranges::contains(rows.fields, file_column, &Field::name)) {
    rows.fields.push_back(
        {.name = file_column, .sql = "NULL", .type = {.kind = kString}, .is_added = true});
  }
  return rows;
}

/// Selects the fields as they are, up to the limit. Their `sql` becomes a name.
Result<Relation> SelectFields(Stage& stage, SourceRows& found) {
  std::vector<std::string> items;
  for (Field& field : found.fields) field.sql = stage.shop.Add(items, field.sql);
  Relation rows;
  rows.order.push_back({.sql = stage.shop.Add(items, found.ordinal), .is_ordinal = true});
  rows.sql = fmt::format("SELECT {} FROM {}", CommaList(items), found.from);
  const std::int64_t limit = HAUL_TRY(HAUL_TRY(stage.Option("limit")).IntegerOr(-1, 0));
  if (limit >= 0) rows.sql += fmt::format(" ORDER BY {} LIMIT {}", rows.OrderSql(), limit);
  return rows;
}

Result<> Project(Stage& stage, const EndStep& source, SourceRows found, const Typing& typing) {
  Relation& rows = stage.inputs.emplace_back(HAUL_TRY(SelectFields(stage, found)));
  const std::vector<const Field*> matches = MatchFields(source.declared, found);
  const bool has_files = !std::ranges::all_of(found.fields, &Field::is_added);
  std::vector<std::string> items;
  for (std::size_t i = 0; i < matches.size(); ++i) {
    const DeclaredColumn& column = source.declared[i];
    const Field* field = matches[i];
    if (has_files) HAUL_TRY(CheckProjected(stage, column, field));
    const Term term =
        field == nullptr
            ? Term::Null(column.type)
            : HAUL_TRY(typing.Convert({.sql = field->sql, .type = field->type}, column));
    rows.columns.push_back(
        stage.NewColumn(column.name, stage.shop.Add(items, term.sql), term.type));
  }
  rows.Extend(items);

  const bool drifts = HAUL_TRY(stage.Flag("allowSchemaDrift")) || source.declared.empty();
  for (const Field& field : found.fields) {
    if (std::ranges::contains(matches, &field)) continue;
    if (drifts || field.is_added) {
      rows.columns.push_back(stage.NewColumn(field.name, field.sql, field.type));
      rows.columns.back().is_drifted = !field.is_added;
    } else if (HAUL_TRY(stage.Flag("validateSchema"))) {
      return Mismatch(stage, fmt::format("the projection lacks the column {}", Quote(field.name)));
    }
  }
  rows.is_open = drifts && stage.is_rehearsal();
  return {};
}

}  // namespace

Result<EndStep> ReadEndStep(Stage& stage, std::string_view clause,
                            const std::vector<std::string_view>& applied) {
  EndStep end = {.name = stage.step.name, .where = "step " + stage.step.name};
  end.declared = HAUL_TRY(stage.Declared(clause));
  for (const Syntax& option : stage.step.call.children) {
    const auto is_it = [&](std::string_view name) { return EqualsIgnoringCase(name, option.text); };
    if (option.kind != Syntax::Kind::kOption || std::ranges::any_of(applied, is_it)) continue;
    end.options[option.text] = HAUL_TRY(stage.Option(option.text)).json();
  }
  return end;
}

Result<EndStep> ReadSource(Stage& stage) {
  return ReadEndStep(stage, "output",
                     {"allowSchemaDrift", "validateSchema", "limit", "inferDriftedColumnTypes",
                      "preferredIntegralType", "preferredFractionalType", "dateFormats",
                      "timestampFormats", "booleanFormat"});
}

Result<> CompileSource(Stage& stage, const EndStep& source, const SourceRows& found) {
  const Typing typing = HAUL_TRY(Typing::Read(stage));
  const bool infers = HAUL_TRY(stage.Flag("inferDriftedColumnTypes"));
  if (!stage.is_rehearsal()) {
    HAUL_TRY(Project(stage, source, found, typing));
    return infers && found.is_untyped ? typing.InferDriftedTypes() : Result<>();
  }
  HAUL_TRY(Project(stage, source, HAUL_TRY(Imagine(stage, source)), typing));
  if (stage.step.Option("partitionRootPath") != nullptr ||
      HAUL_TRY(stage.Option("rowUrlColumn")).is_unknown()) {
    stage.rows().is_open = stage.rows().has_unknown_names = true;
  }
  return {};
}

}  // namespace haul::flow
