// Conversions between the flow's types, as Spark casts with ANSI mode off.

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <ranges>
#include <utility>

#include "flow/expression/binder.h"
#include "flow/expression/kernel.h"
#include "flow/expression/patterned.h"
#include "flow/functions/java/number_text.h"
#include "flow/functions/java/time_text.h"
#include "types/utf8.h"

namespace haul::flow {
namespace {

using enum FlowType::Kind;
using java::Decimal;
using Text = std::string_view;

/// The same shape, with text for every plain type.
FlowType WithTextLeaves(FlowType type) {
  if (!type.is_nested()) return {.kind = kString};
  for (FlowType& part : type.parts) part = WithTextLeaves(std::move(part));
  return type;
}

class Conversion {
 public:
  Conversion(const Term& term, const FlowType& to, Environment& environment,
             const ConversionRule& rule)
      : term_(term), from_(term.type), to_(to), environment_(environment), rule_(rule) {}

  Result<Term> Make() {
    if (from_ == to_ || to_.is(kUnknown) || to_.is(kNull)) return term_;
    if (from_.is(kUnknown)) return Term::Unknown(to_);
    if (from_.is(kNull) || (term_.value && term_.value->is_null())) return Term::Null(to_);
    if (!rule_.format.empty() && TakesPattern(from_, to_)) {
      return ConvertByPattern(
          term_, to_, {.pattern = Term::Text(rule_.format), .locale = Term::Text(rule_.locale)},
          environment_, rule_);
    }
    if (to_.is(kString)) return ToText();
    if (to_.is(kBinary)) return ToBinary();
    if (to_.is_nested()) return ToNested();
    if (from_.is(kString)) return FromText();
    if (to_.is_time()) return ToTime();
    if (!from_.is_number() && !from_.is(kBoolean)) return Impossible();
    if (to_.is(kBoolean)) return Sql("({0} <> 0)");
    if (from_.is(kBoolean)) return to_.is(kDecimal) ? Through({.kind = kByte}) : Cast();
    if (to_.is_integral()) return ToIntegral();
    return to_.is(kDecimal) ? ToDecimal() : ToFloating();
  }

 private:
  Result<Term> Sql(std::string_view pattern) { return Fill(environment_, to_, pattern, {term_}); }

  Term Cast() {
    return {.sql = fmt::format("CAST({} AS {})", term_.sql, to_.Sql()),
            .type = to_,
            .is_constant = term_.is_constant};
  }

  Result<Term> Part(const Term& term, const FlowType& to) {
    return Convert(term, to, environment_, {.step = rule_.step, .column = rule_.column});
  }

  Result<Term> Through(const FlowType& middle) { return Part(HAUL_TRY(Part(term_, middle)), to_); }

  template <typename Row>
  Result<Term> Always(Row function) {
    return CallKernel(environment_, {.name = "convert", .decimal = to_}, {term_}, function);
  }

  template <typename Row>
  Result<Term> Perhaps(Row function) {
    return CallKernel(environment_,
                      {.name = "convert", .decimal = to_, .counter = rule_.CounterIn(environment_)},
                      {term_}, function);
  }

  [[nodiscard]] std::unexpected<Error> Impossible() const {
    const bool wants_epoch = from_.is_time() && to_.is_number();
    return Mistake(fmt::format("{} does not convert to {}", from_.Name(), to_.Name()),
                   wants_epoch ? "For milliseconds since 1970, subtract toTimestamp(0)." : "");
  }

  Result<Term> ToText() {
    if (from_.is_integral() && term_.value) return Term::Text(term_.value->dump());
    if (from_.is_nested()) return Sql("CAST(to_json({0}) AS VARCHAR)");
    if (from_.is(kDecimal)) return Always([](Decimal number) { return number.Text(); });
    if (from_.is(kFloat)) return Always(java::FloatingText<float>);
    if (from_.is(kDouble)) return Always(java::FloatingText<double>);
    if (from_.is(kBinary)) return Always([](Octets in) { return ValidUtf8(std::move(in.bytes)); });
    return Cast();
  }

  Result<Term> FromText() {
    if (to_.is(kBoolean)) return Perhaps(java::ParseBoolean);
    if (to_.is(kFloat)) return Perhaps(java::ParseFloating<float>);
    if (to_.is(kDouble)) return Perhaps(java::ParseFloating<double>);
    if (to_.is(kDate)) return Perhaps(java::ParseDate);
    if (to_.is(kTimestamp)) return Perhaps(java::ParseTimestamp);
    if (to_.is(kDecimal)) {
      return Perhaps([scale = to_.scale](Text text) { return Decimal::Parse(text, scale); });
    }
    return WithIntegral(to_, [this]<typename To>(To) {
      return Perhaps([](Text text) -> std::optional<To> {
        const std::optional<std::int64_t> number = java::ParseLong(text);
        if (!number || !std::in_range<To>(*number)) return std::nullopt;
        return static_cast<To>(*number);
      });
    });
  }

  Result<Term> ToBinary() {
    if (from_.is(kString)) return Sql("encode({0})");
    if (from_.is_integral()) {
      return WithIntegral(from_, [this]<typename From>(From) {
        return Always([](From number) {
          const auto bytes = std::bit_cast<std::array<char, sizeof number>>(std::byteswap(number));
          return Octets{{bytes.begin(), bytes.end()}};
        });
      });
    }
    if (from_ == FlowType::ArrayOf({.kind = kByte})) {
      return Always(
          [](const std::vector<std::int8_t>& in) { return Octets{{in.begin(), in.end()}}; });
    }
    if (from_.is(kArray) && from_.parts[0].is_integral()) {
      return Through(FlowType::ArrayOf({.kind = kByte}));
    }
    return from_.is_nested() ? Impossible() : Through({.kind = kString});
  }

  Result<Term> ToTime() {
    if (from_.is_time()) return Cast();
    if (!from_.is_number()) return Impossible();
    if (to_.is(kDate)) return Through({.kind = kTimestamp});
    return from_.is(kLong) ? Perhaps(java::FromMilliseconds) : Through({.kind = kLong});
  }

  /// As in Java, a number that is too large keeps its low bits.
  Result<Term> ToIntegral() {
    if (from_.is_integral() && from_.kind < to_.kind) {
      return term_.value ? Term::Integral(term_.value->get<std::int64_t>(), to_) : Cast();
    }
    if (from_.is(kFloat)) return Through({.kind = kDouble});
    if (from_.is(kDouble)) {
      if (to_.is(kLong)) return Always(java::Truncate<std::int64_t>);
      return to_.is(kInteger) ? Always(java::Truncate<std::int32_t>) : Through({.kind = kInteger});
    }
    if (from_.is(kDecimal) && to_.is(kLong)) {
      return Always([](Decimal number) { return static_cast<std::int64_t>(number.Whole()); });
    }
    if (!from_.is(kLong)) return Through({.kind = kLong});
    return WithIntegral(to_, [this]<typename To>(To) {
      return Always([](std::int64_t number) { return static_cast<To>(number); });
    });
  }

  Result<Term> ToDecimal() {
    if (from_.is(kFloat)) return Through({.kind = kDouble});
    if (from_.is(kDouble)) return Perhaps(Decimal::Of);
    const FlowType exact = AsDecimal(from_);
    if (exact.scale <= to_.scale && exact.precision - exact.scale <= to_.precision - to_.scale) {
      return Cast();
    }
    return from_.is(kDecimal) ? Perhaps([](Decimal number) { return number; }) : Through(exact);
  }

  Result<Term> ToFloating() {
    if (from_.is(kDouble)) return Always([](double number) { return static_cast<float>(number); });
    if (!from_.is(kDecimal)) return Cast();
    if (to_.is(kFloat)) return Through({.kind = kDouble});
    // DuckDB divides by a power of ten, which is right only while a double holds all the digits.
    if (from_.precision <= 15) return Cast();
    return Always([](Decimal number) { return number.ToDouble(); });
  }

  Result<Term> ToNested() {
    if (from_.is(kString)) return FromJson();
    if (from_.kind != to_.kind) return Impossible();
    if (to_.is(kStructure)) return ToStructure();
    if (to_.is(kArray)) return ToArray();
    const auto entries = [](const FlowType& map) {
      return FlowType::ArrayOf(FlowType::StructureOf({"key", "value"}, map.parts));
    };
    const Term given = HAUL_TRY(Fill(environment_, entries(from_), "map_entries({0})", {term_}));
    const Term converted = HAUL_TRY(Part(given, entries(to_)));
    return Fill(environment_, to_, "map_from_entries({0})", {converted});
  }

  Result<Term> ToArray() {
    if (term_.value && term_.value->empty()) return ListOf({}, to_.parts[0]);
    return MapItems(environment_, term_,
                    [&](const Term& item) { return Part(item, to_.parts[0]); });
  }

  Result<Term> ToStructure() {
    return Let(environment_, {term_}, [&](const Terms& given) -> Result<Term> {
      std::vector<NamedTerm> fields;
      for (const auto& [name, type] : std::views::zip(to_.names, to_.parts)) {
        const std::optional<std::size_t> index = from_.FindField(name);
        Term field = HAUL_TRY(Part(index ? FieldAt(given[0], *index) : Term::Null(), type));
        fields.push_back({.name = name, .term = std::move(field)});
      }
      const Term made = MakeStructure(fields);
      return Fill(environment_, made.type, "(CASE WHEN {0} IS NOT NULL THEN {1} END)",
                  {given[0], made});
    });
  }

  Result<Term> FromJson() {
    const Term json = HAUL_TRY(Perhaps([](Text text) -> std::optional<Text> {
      return Json::accept(text) ? std::optional(Trim(text)) : std::nullopt;
    }));
    const FlowType shape = WithTextLeaves(to_);
    const Term read =
        HAUL_TRY(Fill(environment_, shape, "json_transform(TRY_CAST({0} AS JSON), {1})",
                      {json, Term::Text(Dump(shape.Sql()))}));
    return Part(read, to_);
  }

  const Term& term_;
  const FlowType& from_;
  const FlowType& to_;
  Environment& environment_;
  const ConversionRule& rule_;
};

}  // namespace

Environment::Counter ConversionRule::CounterIn(Environment& environment) const {
  return step.empty() && column.empty() ? nullptr : environment.CounterFor(step, column);
}

Result<Term> Convert(const Term& term, const FlowType& to, Environment& environment,
                     const ConversionRule& rule) {
  return Conversion(term, to, environment, rule).Make();
}

}  // namespace haul::flow
