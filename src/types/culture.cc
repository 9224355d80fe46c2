#include "types/culture.h"

#include <unicode/dcfmtsym.h>
#include <unicode/decimfmt.h>
#include <unicode/dtfmtsym.h>
#include <unicode/locid.h>
#include <unicode/smpdtfmt.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <span>

#include "base/text.h"

namespace haul {
namespace {

Culture EnglishUnitedStates() {
  Culture culture{
      .name = "en-US",
      .decimal_mark = ".",
      .group_mark = ",",
      .date_separator = "/",
      .time_separator = ":",
      .short_date_pattern = "M/d/yyyy",
      .months = {"January", "February", "March", "April", "May", "June", "July", "August",
                 "September", "October", "November", "December"},
      .days = {"Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"},
      .half_days = {"AM", "PM"}};
  const auto shorten = [](const std::string& name) { return name.substr(0, 3); };
  culture.months_after_day = culture.months;
  std::ranges::transform(culture.months, culture.short_months.begin(), shorten);
  std::ranges::transform(culture.days, culture.short_days.begin(), shorten);
  return culture;
}

std::string Utf8(const icu::UnicodeString& text) { return text.toUTF8String<std::string>(); }

void CopyNames(const icu::UnicodeString* names, std::span<std::string> to, std::size_t first = 0) {
  std::ranges::transform(std::span(names, first + to.size()).subspan(first), to.begin(), Utf8);
}

bool IsKnown(const icu::Locale& locale) {
  std::int32_t count = 0;
  const icu::Locale* known = icu::Locale::getAvailableLocales(count);
  return std::ranges::any_of(
      std::span(known, static_cast<std::size_t>(count)), [&](const icu::Locale& other) {
        return std::string_view(other.getLanguage()) == locale.getLanguage() &&
               (*locale.getCountry() == '\0' ||
                std::string_view(other.getCountry()) == locale.getCountry());
      });
}

void ReadNumberStyle(const icu::Locale& locale, Culture& culture, UErrorCode& status) {
  const std::unique_ptr<icu::NumberFormat> format(
      icu::NumberFormat::createInstance(locale, status));
  const auto* decimal = dynamic_cast<const icu::DecimalFormat*>(format.get());
  if (decimal == nullptr) return;
  const icu::DecimalFormatSymbols& symbols = *decimal->getDecimalFormatSymbols();
  culture.decimal_mark =
      Utf8(symbols.getSymbol(icu::DecimalFormatSymbols::kDecimalSeparatorSymbol));
  culture.group_mark = Utf8(symbols.getSymbol(icu::DecimalFormatSymbols::kGroupingSeparatorSymbol));
  if (decimal->getSecondaryGroupingSize() == 2) culture.higher_group_size = 2;
}

void ReadDateStyle(const icu::Locale& locale, Culture& culture) {
  const std::unique_ptr<icu::DateFormat> format(
      icu::DateFormat::createDateInstance(icu::DateFormat::kShort, locale));
  const auto* simple = dynamic_cast<const icu::SimpleDateFormat*>(format.get());
  if (simple == nullptr) return;

  icu::UnicodeString icu_pattern;
  simple->toPattern(icu_pattern).findAndReplace("yy", "y").findAndReplace("y", "yyyy");
  const std::string& pattern = culture.short_date_pattern = Utf8(icu_pattern);
  const std::size_t first_field = pattern.find_first_of("dMy");
  if (pattern[first_field] == 'd') culture.date_order = Culture::DateOrder::kDayFirst;
  if (pattern[first_field] == 'y') culture.date_order = Culture::DateOrder::kYearFirst;
  const std::size_t separator = pattern.find_first_not_of("dMy", first_field);
  culture.date_separator =
      pattern.substr(separator, pattern.find_first_of("dMy", separator) - separator);

  using Symbols = icu::DateFormatSymbols;
  const Symbols& symbols = *simple->getDateFormatSymbols();
  std::int32_t count = 0;
  CopyNames(symbols.getMonths(count, Symbols::STANDALONE, Symbols::WIDE), culture.months);
  CopyNames(symbols.getMonths(count, Symbols::FORMAT, Symbols::WIDE), culture.months_after_day);
  CopyNames(symbols.getMonths(count, Symbols::STANDALONE, Symbols::ABBREVIATED),
            culture.short_months);
  CopyNames(symbols.getWeekdays(count), culture.days, 1);  // ICU counts weekdays from 1.
  CopyNames(symbols.getShortWeekdays(count), culture.short_days, 1);
  CopyNames(symbols.getAmPmStrings(count), culture.half_days);
  icu::UnicodeString time_separator;
  culture.time_separator = Utf8(symbols.getTimeSeparatorString(time_separator));
}

std::shared_ptr<const Culture> LoadCulture(const std::string& name) {
  Culture culture = EnglishUnitedStates();
  if (name == "en-us") return std::make_shared<const Culture>(culture);
  UErrorCode status = U_ZERO_ERROR;
  icu::Locale locale = icu::Locale::forLanguageTag(name, status);
  if (U_FAILURE(status) != 0 || !IsKnown(locale)) return nullptr;
  culture.name = locale.toLanguageTag<std::string>(status);
  locale.setKeywordValue("calendar", "gregorian", status);
  locale.setKeywordValue("numbers", "latn", status);
  ReadNumberStyle(locale, culture, status);
  ReadDateStyle(locale, culture);
  return U_FAILURE(status) != 0 ? nullptr : std::make_shared<const Culture>(culture);
}

}  // namespace

const std::shared_ptr<const Culture>& Culture::Default() {
  static const auto kDefault = [] {
    Culture culture = EnglishUnitedStates();
    culture.is_default = true;
    return std::make_shared<const Culture>(culture);
  }();
  return kDefault;
}

std::shared_ptr<const Culture> Culture::Named(std::string_view name) {
  static std::mutex mutex;
  static std::map<std::string, std::shared_ptr<const Culture>> loaded;
  const std::scoped_lock lock(mutex);
  const auto [entry, is_new] = loaded.try_emplace(ToLower(name));
  if (is_new) entry->second = LoadCulture(entry->first);
  return entry->second;
}

}  // namespace haul
