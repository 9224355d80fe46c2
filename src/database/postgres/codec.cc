#include "database/postgres/codec.h"

#include <algorithm>

#include "database/postgres/big_endian.h"
#include "database/postgres/numeric.h"
#include "types/calendar.h"

namespace haul {
namespace {

// These never change, but only the server's headers name them.
enum Builtin : std::uint16_t {
  kBool = 16,
  kBytea = 17,
  kName = 19,
  kInt8 = 20,
  kInt2 = 21,
  kInt4 = 23,
  kText = 25,
  kJson = 114,
  kFloat4 = 700,
  kFloat8 = 701,
  kMoney = 790,
  kBpchar = 1042,
  kVarchar = 1043,
  kDate = 1082,
  kTime = 1083,
  kTimestamp = 1114,
  kTimestampTz = 1184,
  kInterval = 1186,
  kNumeric = 1700,
  kVoid = 2278,
  kUuid = 2950,
  kJsonb = 3802,
};

constexpr int kModifierBias = 4;
constexpr int kCents = (19 << 16) + 2 + kModifierBias;  // numeric(19,2)
constexpr std::int64_t kDaysTo2000 = 10'957;
constexpr std::int64_t kMicrosPerSecond = 1'000'000;

Verdict ExactIf(bool is_so) { return is_so ? Verdict::kExact : Verdict::kOutOfRange; }

/// Values past the range of 64 bits come out as infinity or beyond, which the server refuses.
std::int64_t MicrosOf(const Moment& moment, std::int64_t epoch) {
  const Int128 micros = Int128{moment.seconds - epoch} * kMicrosPerSecond + moment.nanos / 1000;
  return static_cast<std::int64_t>(std::clamp<Int128>(micros, INT64_MIN + 1, INT64_MAX - 1));
}

/// `Bits` on the wire, which are a `Wire`, and a `Value` in a column.
template <typename Bits, typename Wire = Bits, typename Value = std::int64_t>
PgCodec Plain(Kind kind) {
  return {.column = {.type = {.kind = kind}},
          .decode = EachValue<std::string_view, Value>([](std::string_view bytes, Value& value) {
            value = std::bit_cast<Wire>(LoadBig<Bits>(bytes.data()));
            return Verdict::kExact;
          }),
          .encode = EachToText<Value>(sizeof(Bits), [](Value value, char* to) {
            return PutBig(to, std::bit_cast<Bits>(static_cast<Wire>(value)));
          })};
}

PgCodec Date() {
  return {.column = {.type = {.kind = Kind::kDate}},
          .decode = EachValue<std::string_view, std::int64_t>(
              [](std::string_view bytes, std::int64_t& days) {
                const auto since_2000 = LoadBig<std::int32_t>(bytes.data());
                days = since_2000 + kDaysTo2000;
                return ExactIf(since_2000 != INT32_MAX && since_2000 != INT32_MIN);
              }),
          .encode = EachToText<std::int64_t>(sizeof(std::int32_t), [](std::int64_t days, char* to) {
            return PutBig(to, static_cast<std::int32_t>(days - kDaysTo2000));
          })};
}

PgCodec Microseconds(Kind kind, int modifier) {
  const std::int64_t epoch = kind == Kind::kTime ? 0 : kDaysTo2000 * kSecondsPerDay;
  // 24:00:00 is a time there.
  const std::int64_t limit = kind == Kind::kTime ? kSecondsPerDay * kMicrosPerSecond : INT64_MAX;
  return {
      .column = {.type = {.kind = kind},
                 .ticks_per_minute = TicksPerMinute(modifier < 0 ? 6 : modifier)},
      .decode = EachValue<std::string_view, Moment>([=](std::string_view bytes, Moment& moment) {
        const auto micros = LoadBig<std::int64_t>(bytes.data());
        moment = FromTicks<kMicrosPerSecond>(micros);
        moment.seconds += epoch;
        return ExactIf(micros < limit && micros != INT64_MIN);
      }),
      .encode = EachToText<Moment>(sizeof(std::int64_t), [=](const Moment& moment, char* to) {
        return PutBig(to, MicrosOf(moment, epoch));
      })};
}

/// Microseconds, days and months. A month has no length.
PgCodec Interval(int modifier) {
  const int digits = std::min(modifier & 0xFFFF, 6);
  return {.column = {.type = {.kind = Kind::kTimeSpan}, .ticks_per_minute = TicksPerMinute(digits)},
          .decode = EachValue<std::string_view, Moment>([](std::string_view bytes, Moment& span) {
            span = FromTicks<kMicrosPerSecond>(LoadBig<std::int64_t>(bytes.data()));
            span.seconds += LoadBig<std::int32_t>(bytes.data() + 8) * kSecondsPerDay;
            return ExactIf(LoadBig<std::int32_t>(bytes.data() + 12) == 0);
          }),
          .encode = EachToText<Moment>(16, [](const Moment& span, char* to) {
            const auto days = static_cast<std::int32_t>(span.seconds / kSecondsPerDay);
            to = PutBig(to, MicrosOf(span, days * kSecondsPerDay));
            return PutBig(PutBig(to, days), std::int32_t{0});
          })};
}

PgCodec Numeric(int modifier) {
  Type type{.kind = Kind::kDecimal};
  const int precision = (modifier - kModifierBias) >> 16;
  const int scale = (modifier - kModifierBias) & 0x7FF;  // A negative one comes out large.
  const bool is_usual = modifier >= 0 && scale <= precision && precision <= kMaxPrecision;
  if (is_usual) type = {.kind = Kind::kDecimal, .precision = precision, .scale = scale};
  return {.column = {.type = type, .is_respelt = modifier >= 0 && !is_usual},
          .decode = NumericDecoder(type),
          .encode = NumericEncoder(type)};
}

/// A version, and then the text.
PgCodec Jsonb() {
  return {.column = {.is_respelt = true},
          .decode = EachValue<std::string_view, std::string_view>(
              [](std::string_view bytes, std::string_view& text) {
                text = bytes.substr(1);
                return Verdict::kExact;
              }),
          .encode = EachText(1, [](std::string_view text, char*& to) {
            *to++ = 1;
            to = std::ranges::copy(text, to).out;
            return Verdict::kExact;
          })};
}

}  // namespace

PgCodec PgCodec::For(PgType type, bool takes_values) {
  switch (type.oid) {
    case kBool:
      return Plain<std::uint8_t>(Kind::kBoolean);
    case kInt2:
      return Plain<std::int16_t>(Kind::kInt16);
    case kInt4:
      return Plain<std::int32_t>(Kind::kInt32);
    case kInt8:
      return Plain<std::int64_t>(Kind::kInt64);
    case kFloat4:
      return Plain<std::int32_t, float, double>(Kind::kSingle);
    case kFloat8:
      return Plain<std::int64_t, double, double>(Kind::kDouble);
    case kNumeric:
      return Numeric(type.modifier);
    case kDate:
      return Date();
    case kTime:
      return Microseconds(Kind::kTime, type.modifier);
    case kTimestamp:
      return Microseconds(Kind::kDateTime, type.modifier);
    case kTimestampTz:  // It keeps no offset, and ADF reads it as a DateTime in UTC.
      return Microseconds(takes_values ? Kind::kDateTimeOffset : Kind::kDateTime, type.modifier);
    case kInterval:
      return Interval(type.modifier);
    case kBytea:
      return {.column = {.type = {.kind = Kind::kBytes}}};
    case kUuid:
      return {.column = {.type = {.kind = Kind::kGuid}}};
    case kJsonb:
      return Jsonb();
    case kBpchar:
    case kVarchar:
      return {
          .column = {.length = static_cast<std::size_t>(std::max(type.modifier - kModifierBias, 0)),
                     .is_padded = type.oid == kBpchar}};
    case kText:
    case kName:
    case kJson:
    case kVoid:
      return {};
    case kMoney: {  // Its binary format does not say how many digits the currency has.
      PgCodec money = Numeric(takes_values ? kCents : -1);
      money.column.is_respelt = true;
      money.cast = {.oid = kNumeric};
      money.cast_name = "numeric";
      return money;
    }
    default:
      return {.column = {.is_respelt = true}, .cast = {.oid = kText}, .cast_name = "text"};
  }
}

}  // namespace haul
