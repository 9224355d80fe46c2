// toInteger, isInteger and their kin.

#include <fmt/format.h>

#include <utility>

#include "flow/expression/patterned.h"
#include "flow/functions/java/time_text.h"
#include "flow/functions/table.h"

namespace haul::flow {
namespace {

using enum FlowType::Kind;
using java::Zone;

/// A date's third argument is a locale in Microsoft's examples, and a zone in the portal's scripts.
Result<bool> NamesZone(const FunctionCall& call, std::size_t index) {
  const std::optional<Json> name = HAUL_TRY(call.Constant(index));
  return name && Zone::Compile(name->get<std::string>()).has_value();
}

/// Converts the first argument. Those from `first` on are a pattern, and a locale or zone.
Result<Term> ConvertCall(FunctionCall& call, const FlowType& to, std::size_t first,
                         const ConversionRule& rule) {
  if (call.size() <= first || !TakesPattern(call[0].type, to)) {
    return Convert(call[0], to, call.environment(), rule);
  }
  PatternTerms how{.pattern = call[first], .where = call.Where()};
  if (const std::size_t next = first + 1; next < call.size()) {
    if (to.is(kTimestamp)) {
      how.zone = call[next];
    } else if (!to.is(kDate) || !HAUL_TRY(NamesZone(call, next))) {
      how.locale = call[next];
    }
  }
  return ConvertByPattern(call[0], to, how, call.environment(), rule);
}

Result<Term> ToDecimal(FunctionCall& call) {
  if (call.size() == 1) return call.binder().To(call[0], FlowType::Decimal(10, 2));
  if (call.size() == 2) call.arguments().push_back(Term::Integer(2));
  const std::optional<Json> precision = HAUL_TRY(call.Constant(1));
  const std::optional<Json> scale = HAUL_TRY(call.Constant(2));
  if (!precision || !scale) return Term::Unknown();
  const FlowType type =
      HAUL_TRY(FlowType::CheckedDecimal(precision->get<int>(), scale->get<int>()));
  return ConvertCall(call, type, 3, call.binder().rule());
}

void AddTest(FunctionTable& table, std::string_view name, const FlowType& type) {
  table.Add(name, "string, string?, string?", [type](FunctionCall& call) -> Result<Term> {
    const Term converted = HAUL_TRY(ConvertCall(call, type, 1, {}));
    return call.Yield({.kind = kBoolean}, fmt::format("({} IS NOT NULL)", converted.sql));
  });
}

}  // namespace

void AddConversions(FunctionTable& table) {
  constexpr auto kRole = FunctionTable::Role::kConversion;
  for (const auto kind : {kBoolean, kByte, kShort, kInteger, kLong, kFloat, kDouble, kString,
                          kBinary, kDate, kTimestamp}) {
    const FlowType type{.kind = kind};
    std::string name = type.Name();
    name.front() = ToUpper(name.front());
    table.Add(
        "to" + name, kind == kBoolean || kind == kBinary ? "open" : "open, string?, string?",
        [type](FunctionCall& call) { return ConvertCall(call, type, 1, call.binder().rule()); },
        kRole);
    if (kind != kString && kind != kBinary) AddTest(table, "is" + name, type);
  }
  table.Add("toDecimal", "open, integer?, integer?, string?, string?", ToDecimal, kRole);
  AddTest(table, "isDecimal", FlowType::Decimal(10, 2));
}

}  // namespace haul::flow
