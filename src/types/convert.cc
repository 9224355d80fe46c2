#include "types/convert.h"

#include <arrow/array/array_base.h>

#include <cmath>

#include "types/binary_text.h"
#include "types/calendar.h"
#include "types/json_text.h"
#include "types/nested_text.h"
#include "types/number_text.h"
#include "types/time_text.h"

namespace haul {
namespace {

using Kernels = std::vector<Kernel>;

bool IsDateOrTime(const Type& type) {
  return type.kind >= Kind::kDate && type.kind <= Kind::kDateTimeOffset;
}

Kernel ToText(const Type& from, const TextStyle& style) {
  if (from.is_number()) return NumberWriter(from, *style.culture);
  switch (from.kind) {
    case Kind::kBoolean:
      return BooleanWriter(style.boolean_as_number);
    case Kind::kBytes:
      return Base64Writer();
    case Kind::kGuid:
      return GuidWriter();
    case Kind::kInterval:
      return IntervalWriter();
    case Kind::kNested:
      return NestedWriter();
    case Kind::kJson:
      return JsonUnquoter();
    default:
      return TimeWriter(from.kind, style.pattern);
  }
}

Kernel FromText(const Type& to, const TextStyle& style) {
  if (to.is_integer() && style.integer_from_any_number) {
    return NumberParser(to, style.culture, NumberSource::kNumber);
  }
  if (to.is_number()) return NumberParser(to, style.culture, NumberSource::kText);
  switch (to.kind) {
    case Kind::kBoolean:
      return BooleanParser(style.boolean_as_number);
    case Kind::kBytes:
      return Base64Parser();
    case Kind::kGuid:
      return GuidParser();
    default:
      return TimeParser(to.kind, style.pattern, style.culture);
  }
}

Kernels BetweenIntegers(Kind from, Kind to) {
  const IntegerRange range = RangeOf(to);
  if (RangeOf(from).lowest >= range.lowest && RangeOf(from).highest <= range.highest) return {};
  return {EachValue<std::int64_t, std::int64_t>([from, range](std::int64_t bits,
                                                              std::int64_t& value) {
    const Int128 wide =
        from == Kind::kUInt64 ? Int128{static_cast<std::uint64_t>(bits)} : Int128{bits};
    value = bits;
    return wide >= range.lowest && wide <= range.highest ? Verdict::kExact : Verdict::kOutOfRange;
  })};
}

// All other pairs meet in their decimal digits, which is exact and has one rule for what is lost.
Kernels BetweenNumbers(const Type& from, const Type& to) {
  if (from.is_integer() && to.is_integer()) return BetweenIntegers(from.kind, to.kind);
  if (from.kind == Kind::kSingle && to.kind == Kind::kDouble) return {};
  if (from.kind == Kind::kDecimal && to.kind == Kind::kDecimal && from.scale == to.scale &&
      from.precision > 0 && from.precision <= to.precision && from.storage() == to.storage()) {
    return {};
  }
  return {NumberWriter(from, *Culture::Default()),
          NumberParser(to, Culture::Default(), NumberSource::kNumber)};
}

Kernels NumberToBoolean(const Type& from) {
  Kernels kernels = from.is_float() ? Kernels() : BetweenNumbers(from, {.kind = Kind::kDouble});
  kernels.push_back(EachValue<double, std::int64_t>([](double number, std::int64_t& value) {
    value = number == 0 ? 0 : 1;
    if (std::isnan(number)) return Verdict::kMalformed;
    return number == 0 || number == 1 ? Verdict::kExact : Verdict::kLossy;
  }));
  return kernels;
}

Kernels BetweenDates(Kind from, Kind to) {
  Kernels kernels;
  if (from == Kind::kDate) {
    kernels.push_back(EachValue<std::int64_t, Moment>([](std::int64_t days, Moment& moment) {
      moment = {.seconds = days * kSecondsPerDay};
      return Verdict::kExact;
    }));
  } else if (from == Kind::kTime) {
    kernels.push_back(EachValue<Moment, Moment>([](const Moment& time, Moment& moment) {
      moment = {.seconds = ClockReading().ToMoment().seconds + time.seconds, .nanos = time.nanos};
      return Verdict::kExact;
    }));
  }
  if (to == Kind::kDate) kernels.push_back(EachValue<Moment, std::int64_t>(ToDate));
  if (to == Kind::kTime) kernels.push_back(EachValue<Moment, Moment>(ToTime));
  if (to == Kind::kDateTime && from == Kind::kDateTimeOffset) {
    kernels.push_back(EachValue<Moment, Moment>(ToDateTime));
  }
  return kernels;
}

Kernel TimeSpanToTime() {
  return EachValue<Moment, Moment>([](const Moment& span, Moment& time) {
    time = span;
    return span.seconds >= 0 && span.seconds < kSecondsPerDay ? Verdict::kExact
                                                              : Verdict::kOutOfRange;
  });
}

}  // namespace

std::optional<Kernels> FindConversion(const Type& from, const Type& to, const TextStyle& style) {
  if (from == to) return Kernels();
  if (from.kind == Kind::kNested && to.kind == Kind::kJson) return Kernels{NestedWriter()};
  if (to.kind >= Kind::kInterval) return std::nullopt;
  if (to.kind == Kind::kString) return Kernels{ToText(from, style)};
  if (from.kind == Kind::kString) return Kernels{FromText(to, style)};
  if (from.kind == Kind::kJson) return Kernels{JsonUnquoter(), FromText(to, style)};
  if (from.is_number() && to.is_number()) return BetweenNumbers(from, to);
  if (from.is_number() && to.kind == Kind::kBoolean) return NumberToBoolean(from);
  if (from.kind == Kind::kBoolean && to.is_number()) {
    return BetweenNumbers({.kind = Kind::kByte}, to);
  }
  if (IsDateOrTime(from) && IsDateOrTime(to)) return BetweenDates(from.kind, to.kind);
  if (from.kind == Kind::kTime && to.kind == Kind::kTimeSpan) return Kernels();
  if (from.kind == Kind::kTimeSpan && to.kind == Kind::kTime) return Kernels{TimeSpanToTime()};
  return std::nullopt;
}

std::string_view ValueText(const Type& type, const Column& column, std::size_t index,
                           ColumnBuffer& scratch) {
  Column one = {.data = static_cast<const char*>(column.data) + index * type.value_size(),
                .count = 1};
  if (column.nested) {
    std::size_t row = 0;
    for (std::size_t seen = 0; (seen += column.present[row]) <= index;) ++row;
    one.present = column.present.subspan(row, 1);
    one.nested = column.nested->Slice(static_cast<std::int64_t>(row), 1);
  }
  if (type.kind == Kind::kString) return one.values<std::string_view>()[0];
  std::vector<Flaw> none;
  ToText(type, {})(one, scratch, none);
  return scratch.View(1).values<std::string_view>()[0];
}

}  // namespace haul
