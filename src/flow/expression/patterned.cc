#include "flow/expression/patterned.h"

#include <utility>

#include "flow/expression/binder.h"
#include "flow/expression/kernel.h"
#include "flow/functions/java/date_pattern.h"
#include "flow/functions/java/number_pattern.h"
#include "flow/functions/java/number_text.h"

namespace haul::flow {
namespace {

using enum FlowType::Kind;
using java::DatePattern;
using java::DateReader;
using java::Decimal;
using java::Instant;
using java::NumberPattern;
using java::Zone;
using Text = std::string_view;

Result<Term> WriteTime(const Term& time, const PatternTerms& how, Environment& environment) {
  HAUL_TRY(TryCompiling<DatePattern>(how.pattern, how.locale));
  const Term instant = HAUL_TRY(Convert(time, {.kind = kTimestamp}, environment));
  return CallKernel(environment, {.name = "write_time", .where = how.where},
                    {instant, how.pattern, how.locale},
                    [memo = Memo<DatePattern>()](Instant value, Text pattern,
                                                 Text locale) mutable -> Result<std::string> {
                      return HAUL_TRY(memo.Of(pattern, locale))->Write(value);
                    });
}

Result<Term> ReadTime(const Term& text, const PatternTerms& how, Environment& environment,
                      const Environment::Counter& counter) {
  HAUL_TRY(TryCompiling<DateReader>(how.pattern, how.locale));
  HAUL_TRY(TryCompiling<Zone>(how.zone));
  const Instant now = std::chrono::floor<Instant::duration>(environment.start());
  return CallKernel(environment, {.name = "read_time", .counter = counter, .where = how.where},
                    {text, how.pattern, how.locale, how.zone},
                    [now, readers = Memo<DateReader>(), zones = Memo<Zone>()](
                        Text value, Text pattern, Text locale,
                        Text zone) mutable -> Result<std::optional<Instant>> {
                      const DateReader* reader = HAUL_TRY(readers.Of(pattern, locale));
                      return reader->Read(value, *HAUL_TRY(zones.Of(zone)), now);
                    });
}

Result<Term> WriteNumber(const Term& number, const PatternTerms& how, Environment& environment) {
  const auto write = [&]<typename Number>(Number, const FlowType& type) -> Result<Term> {
    const Term given = HAUL_TRY(Convert(number, type, environment));
    return CallKernel(environment, {.name = "write_number", .where = how.where},
                      {given, how.pattern, how.locale},
                      [memo = Memo<NumberPattern>()](Number value, Text pattern,
                                                     Text locale) mutable -> Result<std::string> {
                        return HAUL_TRY(memo.Of(pattern, locale))->Write(value);
                      });
  };
  return number.type.is_floating() ? write(0.0, {.kind = kDouble})
                                   : write(Decimal(), AsDecimal(number.type));
}

/// The number as plain text, which then converts like any other.
Result<Term> ReadNumber(const Term& text, const PatternTerms& how, Environment& environment,
                        const Environment::Counter& counter) {
  return CallKernel(
      environment, {.name = "read_number", .counter = counter, .where = how.where},
      {text, how.pattern, how.locale},
      [memo = Memo<NumberPattern>()](Text value, Text pattern,
                                     Text locale) mutable -> Result<std::optional<std::string>> {
        return HAUL_TRY(memo.Of(pattern, locale))->Read(value);
      });
}

}  // namespace

bool TakesPattern(const FlowType& from, const FlowType& to) {
  const FlowType& other = from.is(kString) ? to : from;
  return (from.is(kString) || to.is(kString)) && (other.is_number() || other.is_time());
}

Result<Term> ConvertByPattern(const Term& term, const FlowType& to, const PatternTerms& how,
                              Environment& environment, const ConversionRule& rule) {
  if (term.type.is_time()) return WriteTime(term, how, environment);
  if (!to.is_time()) HAUL_TRY(TryCompiling<NumberPattern>(how.pattern, how.locale));
  if (term.type.is_number()) return WriteNumber(term, how, environment);
  const auto read = to.is_time() ? ReadTime : ReadNumber;
  const Term plain = HAUL_TRY(read(term, how, environment, rule.CounterIn(environment)));
  return Convert(plain, to, environment, {.step = rule.step, .column = rule.column});
}

}  // namespace haul::flow
