#include <fmt/format.h>

#include <array>

#include "expr/content.h"
#include "expr/evaluate.h"
#include "expr/functions.h"
#include "expr/xml.h"

namespace haul {
namespace {

/// Zeros may follow a decimal point, as they do when a database prints a decimal.
std::optional<std::int64_t> ParseInteger(std::string_view text) {
  const std::size_t point = text.find('.');
  const bool is_whole = point == std::string_view::npos ||
                        text.find_first_not_of('0', point + 1) == std::string_view::npos;
  return is_whole ? ParseNumber<std::int64_t>(text.substr(0, point)) : std::nullopt;
}

std::unexpected<Error> CannotConvert(const Call& call, std::string_view to) {
  const bool is_shown = call[0].is_string() || call[0].is_number();
  return call.Refuse(fmt::format("cannot convert {} to {}",
                                 is_shown ? Quote(ToText(call[0])) : TypeNameOf(call[0]), to));
}

Result<Value> String(const Call& call) {
  return call[0].is_string() ? call.arguments()[0] : Share(ToText(call[0]));
}

Result<Value> Int(const Call& call) {
  if (call[0].is_number()) {
    const long double number = ExactNumberOf(call[0]);
    if (number == std::trunc(number) && number >= INT64_MIN && number <= INT64_MAX) {
      return Share(static_cast<std::int64_t>(number));
    }
  } else if (call[0].is_string()) {
    if (const auto integer = ParseInteger(Trim(TextOf(call[0])))) return Share(*integer);
  }
  return CannotConvert(call, "an integer of 64 bits");
}

Result<Value> Float(const Call& call) {
  if (call[0].is_number()) return Share(call[0].get<double>());
  if (call[0].is_string()) {
    if (const auto number = ParseNumber<double>(Trim(TextOf(call[0])))) return Share(*number);
  }
  return CannotConvert(call, "a float");
}

template <Function::Body Convert>
Result<Value> Converts(const Call& call) {
  HAUL_TRY(call.Text(0));
  return Share(Convert(call).has_value());
}

Result<Value> Bool(const Call& call) {
  if (call[0].is_boolean()) return call.arguments()[0];
  if (call[0].is_number()) return Share(call[0] != 0);
  const std::string_view word = call[0].is_string() ? Trim(TextOf(call[0])) : "";
  if (EqualsIgnoringCase(word, "true")) return Share(true);
  if (EqualsIgnoringCase(word, "false")) return Share(false);
  return CannotConvert(call, "a Boolean");
}

Result<Value> CreateArray(const Call& call) {
  StructureMeter meter;
  for (const Value& argument : call.arguments()) HAUL_TRY(meter.Add(*argument, 1));
  Json::array_t elements;
  for (const Value& argument : call.arguments()) elements.push_back(*argument);
  return Share(std::move(elements));
}

/// Published pipelines use it to mark what is already an array as one.
Result<Value> ToArray(const Call& call) {
  const Value& argument = call.arguments()[0];
  return argument->is_array() ? argument : CreateArray(call);
}

Result<Value> ToJson(const Call& call) {
  if (call[0].is_null()) return Share(Json::object());
  if (const auto xml = XmlIn(call[0])) return XmlToJson(*xml).transform(Share);
  if (!call[0].is_string()) return call.IsNot(0, "a string or XML");
  Result<Json> parsed = ParseJson(TextOf(call[0]));
  if (!parsed) return call.Refuse("cannot read its argument: " + parsed.error().message);
  return Share(*std::move(parsed));
}

Result<Value> ToXml(const Call& call) {
  if (!call[0].is_string() && !call[0].is_object()) return call.IsNot(0, "a string or an object");
  const bool is_text = call[0].is_string() || BinaryValue::Of(call[0]);
  return XmlValue(is_text ? ToText(call[0]) : HAUL_TRY(JsonToXml(call[0]))).transform(Share);
}

Result<Value> XPath(const Call& call) {
  const auto xml = XmlIn(call[0]);
  if (!xml) return call.IsNot(0, "a result of xml()");
  return QueryXml(*xml, std::string(HAUL_TRY(call.Text(1)))).transform(Share);
}

}  // namespace

std::span<const Function> ConversionFunctions() {
  static constexpr auto kFunctions = std::to_array<Function>({
      {"array", 1, 1, ToArray},
      {"bool", 1, 1, Bool},
      {"createArray", 1, Function::kAnyNumber, CreateArray},
      {"float", 1, 1, Float},
      {"int", 1, 1, Int},
      {"isFloat", 1, 1, Converts<Float>},
      {"isInt", 1, 1, Converts<Int>},
      {"json", 1, 1, ToJson},
      {"string", 1, 1, String},
      {"xml", 1, 1, ToXml},
      {"xpath", 2, 2, XPath},
  });
  return kFunctions;
}

}  // namespace haul
