// The steps between a text and the structure that it spells.

#include <fmt/format.h>

#include <functional>
#include <optional>
#include <utility>

#include "flow/engine/engine.h"
#include "flow/expression/binder.h"
#include "flow/steps/embedded_documents.h"
#include "flow/steps/outputs.h"
#include "flow/steps/transformations.h"

namespace haul::flow {
namespace {

using enum FlowType::Kind;

enum class Notation : std::uint8_t { kJson, kDelimited, kXml };

/// `name = value ? type`
struct Document {
  std::string name;
  Term value;
  FlowType type;
  const Syntax* syntax = nullptr;
};

Result<Document> BindDocument(const Syntax& item, StepScope& scope) {
  if (item.kind != Syntax::Kind::kAssignment || item.children[0].kind != Syntax::Kind::kColumn ||
      item.children[1].kind != Syntax::Kind::kTyped) {
    return item.Fail("this should be \"name = value ? type\"");
  }
  const Syntax& typed = item.children[1];
  Document document = {.name = item.children[0].text, .syntax = &item};
  document.value = HAUL_TRY(Bind(typed.children[0], scope, document.name));
  document.type = HAUL_TRY(FlowType::Read(typed.children[1]));
  return document;
}

Result<FieldDialect> ReadDialect(Stage& stage) {
  FieldDialect dialect;
  for (const auto& [option, text] :
       {std::pair("columnDelimiter", &dialect.delimiter), std::pair("quoteChar", &dialect.quote),
        std::pair("escapeChar", &dialect.escape), std::pair("nullValue", &dialect.null_value)}) {
    *text = HAUL_TRY(HAUL_TRY(stage.Option(option)).TextOr(*text));
  }
  dialect.has_header = HAUL_TRY(stage.Flag("columnNamesAsHeader"));
  return dialect;
}

/// Passes each text through `to_json`, in C++.
Result<Term> Rewrite(Stage& stage, const Term& text,
                     std::function<std::string(std::string_view)> to_json) {
  const std::string name = "parse_" + stage.shop.NewName();
  if (Engine* engine = stage.shop.environment.engine()) {
    const auto call = [to_json = std::move(to_json)](const Chunk& arguments, Vector& result) {
      const Vector texts = arguments[0];
      for (std::size_t row = 0; row < arguments.rows(); ++row) {
        texts.IsNull(row) ? result.SetNull(row) : result.SetText(row, to_json(texts.Text(row)));
      }
      return Result<>();
    };
    HAUL_TRY(engine->Define(ScalarFunction{
        .name = name, .parameters = {"VARCHAR"}, .result = "VARCHAR", .call = call}));
  }
  return Term{.sql = fmt::format("{}({})", name, text.sql), .type = text.type};
}

Result<Term> Parse(Stage& stage, const Document& document, Notation notation) {
  const FlowType& type = document.type;
  Term text = HAUL_TRY(stage.Convert(document.value, {.kind = kString}, document.name));
  if (notation == Notation::kXml) {
    text = HAUL_TRY(Rewrite(stage, text, [type](std::string_view xml) {
      // What is not JSON then counts as a failed conversion.
      return ShapeXml(xml, type)
          .transform([](const Json& json) { return Dump(json); })
          .value_or("<");
    }));
  } else if (notation == Notation::kDelimited) {
    if (!(type.is(kArray) ? type.parts.front() : type).is(kStructure)) {
      return document.syntax->Fail("delimited text parses to a structure, or an array of them");
    }
    const FieldDialect dialect = HAUL_TRY(ReadDialect(stage));
    text = HAUL_TRY(Rewrite(stage, text, [type, dialect](std::string_view rows) {
      return Dump(ShapeDelimited(rows, dialect, type));
    }));
  }
  return stage.Convert(text, type, document.name);
}

/// A field, in quotes if it needs them.
std::string DelimitedField(const std::string& text, const FieldDialect& dialect) {
  const std::string quote = SqlText(dialect.quote);
  const std::string escape = SqlText(dialect.escape.empty() ? dialect.quote : dialect.escape);
  const std::string safe =
      escape == quote ? "f" : fmt::format("replace(f, {0}, {0} || {0})", escape);
  return fmt::format(
      "list_transform([{0}], lambda f: CASE WHEN f IS NULL THEN {1} WHEN f = '' OR contains(f, "
      "{2}) "
      "OR contains(f, {3}) OR contains(f, chr(10)) OR contains(f, chr(13)) "
      "THEN {3} || replace({4}, {3}, {5} || {3}) || {3} ELSE f END)[1]",
      text, SqlText(dialect.null_value), SqlText(dialect.delimiter), quote, safe, escape);
}

Result<Term> Stringify(Stage& stage, const Document& document, Notation notation) {
  const FlowType string = {.kind = kString};
  if (document.type != string) return document.syntax->Fail("stringify's type must be string");
  if (notation == Notation::kJson || document.value.type.is(kUnknown)) {
    return stage.Convert(document.value, string, document.name);
  }
  const FieldDialect dialect = HAUL_TRY(ReadDialect(stage));
  if (notation == Notation::kXml || dialect.has_header || !document.value.type.is(kStructure)) {
    return document.syntax->Fail(
        "haul stringifies only to JSON, or a structure to delimited text without a header", {},
        Fault::kUnsupported);
  }
  const Term whole = {.sql = stage.shop.Add(stage.rows(), document.value.sql),
                      .type = document.value.type};
  std::vector<std::string> fields;
  for (const std::string& name : whole.type.names) {
    const Term text =
        HAUL_TRY(stage.Convert(HAUL_TRY(FieldOf(whole, name)), string, document.name));
    fields.push_back(DelimitedField(text.sql, dialect));
  }
  return Term{.sql = fmt::format("CASE WHEN {} IS NOT NULL THEN concat_ws({}, {}) END", whole.sql,
                                 SqlText(dialect.delimiter), CommaList(fields)),
              .type = string};
}

Result<> CompileDocuments(Stage& stage,
                          Result<Term> (*convert)(Stage&, const Document&, Notation)) {
  const auto notation = static_cast<Notation>(
      HAUL_TRY(HAUL_TRY(stage.Option("format")).Choice({"json", "delimited", "xml"})));
  StepScope scope(stage);
  Outputs outputs;
  for (const Syntax* item : stage.operands) {
    const Document document = HAUL_TRY(BindDocument(*item, scope));
    Term term = HAUL_TRY(convert(stage, document, notation));
    outputs.list.push_back({.name = document.name, .term = std::move(term)});
  }
  AddOutputs(outputs, stage);
  return {};
}

}  // namespace

Result<> CompileParse(Stage& stage) { return CompileDocuments(stage, Parse); }
Result<> CompileStringify(Stage& stage) { return CompileDocuments(stage, Stringify); }

}  // namespace haul::flow
