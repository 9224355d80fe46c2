#include "database/procedure.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/text.h"
#include "database/recast.h"
#include "database/script_file.h"

namespace haul {
namespace {

Result<Kind> KindOf(const Node& type) {
  const std::string name = HAUL_TRY(type.TextOr("String"));
  if (name.empty()) return Kind::kString;
  if (EqualsIgnoringCase(name, "Int")) return Kind::kInt32;
  // In a parameter, a Date keeps its time of day.
  if (EqualsIgnoringCase(name, "Date")) return Kind::kDateTime;
  if (const std::optional<Kind> kind = KindNamed(name)) return *kind;
  return type.Invalid(fmt::format("{} is not a type", Quote(name)), Suggest(name, KindNames()));
}

/// Through its kind and back to text, so that no server reads it in a way of its own.
Result<std::string> Respelt(const Node& value, Kind kind) {
  std::string text = ToText(value.json());
  if (kind == Kind::kString || value.is_unknown()) return text;
  const Type type{.kind = kind};
  // A time with an offset becomes UTC, as in ADF.
  const Type parsed_as{.kind = kind == Kind::kDateTime ? Kind::kDateTimeOffset : kind};
  ConstantColumn given(text);
  Recast parse("", {}, parsed_as, {.boolean_as_number = true, .integer_from_any_number = true});
  Result<Column> parsed = parse(given.View(1));
  if (!parsed) return value.Invalid(fmt::format("{} is not a valid {}", Quote(text), type.Name()));
  Moment utc;
  if (kind == Kind::kDateTime) {
    utc = {.seconds = parsed->values<Moment>()[0].seconds,
           .nanos = parsed->values<Moment>()[0].nanos};
    parsed->data = &utc;
  }
  ColumnBuffer scratch;
  return std::string(
      ValueText(kind == Kind::kBoolean ? Type{.kind = Kind::kByte} : type, *parsed, 0, scratch));
}

/// Where one of them has no schema, any fits.
bool IsSameProcedure(const SqlName& a, const SqlName& b) {
  return EqualsIgnoringCase(a.name, b.name) &&
         (a.schema.empty() || b.schema.empty() || EqualsIgnoringCase(a.schema, b.schema));
}

}  // namespace

Result<Parameter> ReadParameter(std::string name, const Node& node) {
  HAUL_TRY(HAUL_TRY(node.RequiredObject())
               .Check({.used = {"name", "value", "type", "direction", "size"}}));
  if (name.starts_with('@')) name.erase(0, 1);
  Parameter parameter{.name = std::move(name)};
  parameter.kind = HAUL_TRY(KindOf(node["type"]));
  parameter.is_output = HAUL_TRY(node["direction"].Choice({"Input", "Output", "InputOutput"})) > 0;
  parameter.size = static_cast<std::size_t>(HAUL_TRY(node["size"].IntegerOr(0, 0)));
  const Node value = node["value"];
  const bool is_blank = parameter.is_output && ToText(value.json()).empty();
  if (value.exists() && !is_blank) parameter.value = HAUL_TRY(Respelt(value, parameter.kind));
  return parameter;
}

Result<Parameters> ReadParameters(const Node& object) {
  Parameters parameters;
  if (!object.IsSet() || object.is_unknown()) return parameters;
  for (const std::string& name : KeysOf(HAUL_TRY(object.RequiredObject()).json())) {
    parameters.push_back(HAUL_TRY(ReadParameter(name, object[name])));
  }
  return parameters;
}

Result<ProcedureCall> ProcedureCall::From(const Node& name, const Node& parameters,
                                          const Database& database) {
  ProcedureCall call;
  call.name = SqlName::Parse(HAUL_TRY(name.RequiredText()));
  call.parameters = HAUL_TRY(ReadParameters(parameters));
  for (const std::string& key : KeysOf(database.procedures.json())) {
    if (!IsSameProcedure(SqlName::Parse(key), call.name)) continue;
    call.stand_in = database.bindings_folder / HAUL_TRY(database.procedures[key].RequiredText());
  }
  return call;
}

Result<std::unique_ptr<Results>> ProcedureCall::Start(Connection& connection) const {
  if (!stand_in) return connection.Call(name, parameters);
  return connection.RunScript(HAUL_TRY(ReadScriptFile(*stand_in)), parameters);
}

std::vector<std::string> ProcedureCall::Warnings() const {
  if (!stand_in) return {};
  return {fmt::format("{} stands in for the procedure {}.", Quote(stand_in->filename().string()),
                      Quote(name.Plain()))};
}

}  // namespace haul
