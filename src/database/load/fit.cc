#include "database/load/fit.h"

#include <simdutf.h>

#include "types/calendar.h"

namespace haul {
namespace {

constexpr std::int64_t kNanosPerMinute = 60L * kNanosPerSecond;
constexpr std::int64_t kNanosPerMillisecond = 1'000'000;

std::size_t LengthOf(std::string_view text, SqlColumn::Unit unit) {
  if (unit == SqlColumn::Unit::kBytes) return text.size();
  return unit == SqlColumn::Unit::kUtf16 ? simdutf::utf16_length_from_utf8(text.data(), text.size())
                                         : simdutf::count_utf8(text.data(), text.size());
}

Kernel TextFitter(const SqlColumn& column) {
  const bool is_binary = column.type.kind == Kind::kBytes;
  return EachValue<std::string_view, std::string_view>(
      [longest = column.length > 0 ? column.length : SIZE_MAX,
       unit = is_binary ? SqlColumn::Unit::kBytes : column.unit, is_padded = column.is_padded,
       padding = is_binary ? '\0' : ' '](std::string_view text, std::string_view& kept) {
        kept = is_padded ? text.substr(0, text.find_last_not_of(padding) + 1) : text;
        const bool fits = kept.size() <= longest || LengthOf(kept, unit) <= longest;
        return fits ? Verdict::kExact : Verdict::kTooLong;
      });
}

Kernel TimeFitter(std::int64_t ticks_per_minute) {
  // SQL Server's datetime and smalldatetime take the nearest tick, which it shows in milliseconds.
  // Others drop digits: rounding would take 9999-12-31 23:59:59.9999999 out of range.
  const bool rounds = ticks_per_minute < 60 || kNanosPerMinute % ticks_per_minute != 0;
  const std::int64_t tick = kNanosPerMinute / ticks_per_minute;
  return EachValue<Moment, Moment>([=](const Moment& time, Moment& kept) {
    kept = time;
    if (rounds) {
      const std::int64_t minute = FloorDivide(time.seconds, 60) * 60;
      const std::int64_t nanos = (time.seconds - minute) * kNanosPerSecond + time.nanos;
      const std::int64_t ticks = (nanos * ticks_per_minute + kNanosPerMinute / 2) / kNanosPerMinute;
      const std::int64_t milliseconds = (ticks * 60'000 + ticks_per_minute / 2) / ticks_per_minute;
      kept.seconds = minute + milliseconds / 1000;
      kept.nanos = static_cast<std::int32_t>(milliseconds % 1000 * kNanosPerMillisecond);
    } else if (time.nanos != 0) {
      kept.nanos -= static_cast<std::int32_t>(time.nanos % tick);
    }
    return kept == time ? Verdict::kExact : Verdict::kLossy;
  });
}

}  // namespace

Kernel FitterFor(const SqlColumn& column) {
  const Kind kind = column.type.kind;
  if ((kind == Kind::kString || kind == Kind::kBytes) && (column.length > 0 || column.is_padded)) {
    return TextFitter(column);
  }
  const bool is_coarse = column.type.storage() == Storage::kMoment && column.ticks_per_minute > 0;
  return is_coarse ? TimeFitter(column.ticks_per_minute) : nullptr;
}

}  // namespace haul
