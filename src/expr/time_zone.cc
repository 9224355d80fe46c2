#include "expr/time_zone.h"

#include <fmt/format.h>
#include <unicode/strenum.h>
#include <unicode/timezone.h>

#include <set>
#include <vector>

#include "expr/value.h"

namespace haul {
namespace {

using Zone = std::unique_ptr<const icu::TimeZone>;

/// Empty if Windows has no name for it.
std::string WindowsNameOf(const icu::UnicodeString& iana_name) {
  UErrorCode status = U_ZERO_ERROR;
  icu::UnicodeString name;
  return icu::TimeZone::getWindowsID(iana_name, name, status).toUTF8String<std::string>();
}

/// Slow to make, so only for a name that ICU does not find as it is spelt.
const std::vector<std::string>& WindowsNames() {
  static const auto kNames = [] {
    UErrorCode status = U_ZERO_ERROR;
    const std::unique_ptr<icu::StringEnumeration> zones(icu::TimeZone::createEnumeration(status));
    std::set<std::string> names;
    while (const icu::UnicodeString* zone = zones ? zones->snext(status) : nullptr) {
      names.insert(WindowsNameOf(*zone));
    }
    names.erase("");
    return std::vector(names.begin(), names.end());
  }();
  return kNames;
}

Zone ZoneSpelt(std::string_view name) {
  UErrorCode status = U_ZERO_ERROR;
  icu::UnicodeString id;
  icu::TimeZone::getIDForWindowsID(icu::UnicodeString::fromUTF8(name), nullptr, id, status);
  return id.length() == 0 ? nullptr : Zone(icu::TimeZone::createTimeZone(id));
}

Result<Zone> FindZone(std::string_view name) {
  if (Zone zone = ZoneSpelt(name)) return zone;
  for (const std::string& known : WindowsNames()) {
    if (EqualsIgnoringCase(known, name)) return FindZone(known);
  }
  const std::string translated = WindowsNameOf(icu::UnicodeString::fromUTF8(name));
  return BadValue(fmt::format("there is no Windows time zone {}", Quote(name)),
                  translated.empty() ? Suggest(name, WindowsNames())
                                     : fmt::format("Windows calls it {}.", Quote(translated)));
}

int SecondsAheadOfUtc(const Zone& zone, const Timestamp& time, bool is_local) {
  UErrorCode status = U_ZERO_ERROR;
  std::int32_t standard = 0;
  std::int32_t daylight = 0;
  zone->getOffset(static_cast<UDate>(time.clock.ToMoment().seconds) * 1000,
                  static_cast<UBool>(is_local), standard, daylight, status);
  return (standard + daylight) / 1000;
}

}  // namespace

Result<Timestamp> FromUtc(const Timestamp& utc, std::string_view zone_name) {
  const int ahead = SecondsAheadOfUtc(HAUL_TRY(FindZone(zone_name)), utc, /*is_local=*/false);
  Timestamp local = HAUL_TRY(utc.Plus(ahead, Timestamp::Unit::kSecond));
  local.is_utc = EqualsIgnoringCase(zone_name, "UTC");
  return local;
}

Result<Timestamp> ToUtc(const Timestamp& local, std::string_view zone_name) {
  const Zone zone = HAUL_TRY(FindZone(zone_name));
  const int ahead = SecondsAheadOfUtc(zone, local, /*is_local=*/true);
  if (local.is_utc && ahead != 0) {
    return BadValue(
        fmt::format("the timestamp states its zone, so it is not local to {}", Quote(zone_name)),
        "Convert from 'UTC', or pass a timestamp with no Z or offset.");
  }
  Timestamp utc = HAUL_TRY(local.Plus(-ahead, Timestamp::Unit::kSecond));
  if (SecondsAheadOfUtc(zone, utc, /*is_local=*/false) != ahead) {
    return BadValue(fmt::format("the clocks of {} skip this time", Quote(zone_name)));
  }
  utc.is_utc = true;
  return utc;
}

}  // namespace haul
