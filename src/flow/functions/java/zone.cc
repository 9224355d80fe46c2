#include "flow/functions/java/zone.h"

#include <fmt/format.h>
#include <unicode/basictz.h>

#include <optional>
#include <string>

#include "base/text.h"
#include "flow/functions/java/locale.h"
#include "flow/functions/java/time_text.h"

namespace haul::flow::java {
namespace {

using std::chrono::milliseconds;

UDate ToIcu(Instant time) {
  return static_cast<UDate>(std::chrono::floor<milliseconds>(time).time_since_epoch().count());
}

std::optional<std::chrono::minutes> FixedOffset(std::string_view name) {
  const bool is_named = name == "Z"
                            ? Consume(name, "Z")
                            : Consume(name, "UTC") || Consume(name, "GMT") || Consume(name, "UT");
  if (is_named && name.empty()) return std::chrono::minutes(0);
  const std::optional<std::chrono::minutes> offset = TakeOffset(name);
  return name.empty() ? offset : std::nullopt;
}

std::unexpected<Error> NoSuchZone(std::string_view name) {
  UErrorCode status = U_ZERO_ERROR;
  icu::UnicodeString id;
  icu::TimeZone::getIDForWindowsID(icu::UnicodeString::fromUTF8(name), nullptr, id, status);
  return BadArgument(fmt::format("there is no time zone {}", Quote(name)),
                     id.length() == 0
                         ? "Write one like 'UTC', 'Asia/Seoul' or 'GMT+2'."
                         : fmt::format("Data flows call it '{}'.", id.toUTF8String<std::string>()));
}

}  // namespace

struct Zone::Rules {
  std::unique_ptr<const icu::BasicTimeZone> zone;
};

Result<Zone> Zone::Compile(std::string_view name) {
  Zone zone;
  if (const std::optional<std::chrono::minutes> offset = FixedOffset(name)) {
    zone.offset_ = *offset;
    return zone;
  }
  const auto rules = std::make_shared<Rules>();
  rules->zone.reset(dynamic_cast<icu::BasicTimeZone*>(
      icu::TimeZone::createTimeZone(icu::UnicodeString::fromUTF8(name))));
  if (!rules->zone || *rules->zone == icu::TimeZone::getUnknown()) return NoSuchZone(name);
  zone.rules_ = rules;
  return zone;
}

Instant Zone::FromUtc(Instant utc) const {
  if (!rules_) return utc + offset_;
  UErrorCode status = U_ZERO_ERROR;
  std::int32_t standard = 0;
  std::int32_t daylight = 0;
  rules_->zone->getOffset(ToIcu(utc), /*local=*/0, standard, daylight, status);
  return utc + milliseconds(standard + daylight);
}

Instant Zone::ToUtc(Instant local) const {
  if (!rules_) return local - offset_;
  UErrorCode status = U_ZERO_ERROR;
  std::int32_t standard = 0;
  std::int32_t daylight = 0;
  rules_->zone->getOffsetFromLocal(ToIcu(local), UCAL_TZ_LOCAL_FORMER, UCAL_TZ_LOCAL_FORMER,
                                   standard, daylight, status);
  return local - milliseconds(standard + daylight);
}

}  // namespace haul::flow::java
