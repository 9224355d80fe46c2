#include "types/convert.h"

#include <fmt/format.h>

#include <bit>
#include <charconv>
#include <cmath>
#include <deque>

#include "base/testing.h"
#include "types/calendar.h"
#include "types/numeral.h"
#include "types/time_text.h"

namespace haul {
namespace {

constexpr int kTrials = 20'000;

Type Decimal(int precision, int scale) {
  return {.kind = Kind::kDecimal, .precision = precision, .scale = scale};
}

TextStyle Style(const std::string& culture, const std::string& format = "",
                Kind kind = Kind::kDateTime) {
  TextStyle style{.culture = Culture::Named(culture)};
  if (!format.empty()) {
    style.pattern =
        std::make_shared<TimePattern>(Must(TimePattern::Compile(format, kind, style.culture)));
  }
  return style;
}

using Outcome = std::pair<Verdict, std::string>;

/// Takes text through `types`, and gives the result as text in the default style.
Outcome Convert(const std::string& text, const std::vector<Type>& types,
                const TextStyle& style = {}) {
  // Digits follow the text, so that a kernel which reads past its end is found out.
  const Buffer padded = BufferOf(text + "1234567890123456789");
  const std::string_view value = View(padded).substr(0, text.size());
  Column column{.data = &value, .count = 1};
  std::deque<ColumnBuffer> buffers;
  Verdict verdict = Verdict::kExact;
  Type from;
  for (const Type& to : types) {
    for (const Kernel& kernel :
         FindConversion(std::exchange(from, to), to, style).value_or(std::vector<Kernel>())) {
      std::vector<Flaw> flaws;
      kernel(column, buffers.emplace_back(), flaws);
      column = buffers.back().View(1);
      if (!flaws.empty()) verdict = std::max(verdict, flaws[0].verdict);
    }
  }
  return {verdict, verdict > Verdict::kLossy
                       ? ""
                       : std::string(ValueText(from, column, 0, buffers.emplace_back()))};
}

Outcome Exact(const std::string& text) { return {Verdict::kExact, text}; }
Outcome Lossy(const std::string& text) { return {Verdict::kLossy, text}; }
Outcome Refused(Verdict verdict) { return {verdict, ""}; }

std::string NumberLike(Dice& dice) {
  return dice.Text(1, {"-"}) + dice.Text(20, {"0", "1", "2", "5", "7", "9", "9", "9", "00", "."}) +
         dice.Text(dice.Below(8) / 7, {"x", " ", "e2", ":", "/"});
}

TEST(Convert, IntegerKernelAgreesWithTheStandardLibrary) {
  Dice dice(1);
  for (int i = 0; i < kTrials; ++i) {
    const std::string text = NumberLike(dice);
    const std::string_view trimmed = Trim(text);
    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(trimmed.begin(), trimmed.end(), value);
    const bool is_integer = error == std::errc() && end == trimmed.end();
    ASSERT_EQ(Convert(text, {{.kind = Kind::kInt64}}).second,
              is_integer ? std::to_string(value) : "")
        << text;
  }
}

TEST(Convert, DecimalKernelsAgreeWithPlainDigits) {
  Dice dice(2);
  for (int i = 0; i < kTrials; ++i) {
    const std::string text = NumberLike(dice);
    const auto precision = static_cast<int>(1 + dice.Below(45));
    const auto scale = static_cast<int>(dice.Below(static_cast<std::size_t>(precision) + 1));
    Numeral plain;
    Outcome expected = {plain.Parse(text, *Culture::Default()), ""};
    if (expected.first == Verdict::kExact) expected.first = plain.Rescale(precision, scale);
    std::array<char, 100> digits{};
    if (expected.first <= Verdict::kLossy) {
      expected.second.assign(digits.data(), plain.WritePlain(digits.data()));
    }
    ASSERT_EQ(Convert(text, {Decimal(precision, scale)}), expected)
        << text << ' ' << precision << ' ' << scale;
  }
}

TEST(Convert, DoublesReadBackEqual) {
  Dice dice(3);
  for (int i = 0; i < kTrials; ++i) {
    const double value = i % 2 == 0 ? std::bit_cast<double>(dice.Bits())
                                    : static_cast<double>(dice.Bits() >> dice.Below(64)) / 1e9;
    if (std::isnan(value)) continue;
    const std::string text =
        Convert(fmt::format("{:.17g}", value), {{.kind = Kind::kDouble}}).second;
    ASSERT_EQ(std::strtod(text.c_str(), nullptr), value) << text;
  }
}

TEST(Convert, IsoKernelAgreesWithTheGeneralParser) {
  Dice dice(4);
  for (int i = 0; i < kTrials; ++i) {
    std::string text = fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{}", dice.Below(10'000),
                                   dice.Below(14), dice.Below(33), dice.Below(25), dice.Below(61),
                                   dice.Below(61), dice.Below(10'000'000));
    if (i % 4 == 0) text[dice.Below(text.size())] = "0:-/ T"[dice.Below(6)];
    if (i % 3 == 0) text.resize(dice.Below(text.size()));
    Moment moment;
    const bool is_valid = ParseDateTime(text, *Culture::Default(), moment) == Verdict::kExact;
    const auto [verdict, written] =
        Convert(text, {{.kind = Kind::kDateTimeOffset}, {.kind = Kind::kDateTime}});
    ASSERT_EQ(verdict <= Verdict::kLossy, is_valid) << text;
    ASSERT_TRUE(!is_valid || written.starts_with(PlainTimestamp(moment))) << text;
  }
}

TEST(Convert, DatesAgreeWithTheStandardCalendar) {
  using namespace std::chrono;
  for (sys_days day = year(1) / 1 / 1; day < sys_days(year(10'000) / 1 / 1); day += days(173)) {
    const year_month_day date(day);
    const std::string text =
        fmt::format("{:04}-{:02}-{:02}", static_cast<int>(date.year()),
                    static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()));
    ASSERT_EQ(Convert(text, {{.kind = Kind::kDate}}), Exact(text));
  }
}

TEST(Convert, NumbersSayWhatTheyLose) {
  EXPECT_EQ(Convert("7.25", {Decimal(5, 2), {.kind = Kind::kInt32}}), Lossy("7"));
  EXPECT_EQ(Convert("1.2e3", {Decimal(6, 1)}), Exact("1200.0"));
  EXPECT_EQ(Convert("2147483648", {{.kind = Kind::kInt32}}), Refused(Verdict::kOutOfRange));
  EXPECT_EQ(Convert("18446744073709551615", {{.kind = Kind::kUInt64}}),
            Exact("18446744073709551615"));
  EXPECT_EQ(Convert("9007199254740993", {{.kind = Kind::kInt64}, {.kind = Kind::kDouble}}).first,
            Verdict::kLossy);
  EXPECT_EQ(Convert("0.00001", {{.kind = Kind::kDouble}}), Exact("1E-05"));
}

TEST(Convert, DigitGroupsFollowTheCulture) {
  EXPECT_EQ(Convert("1,234.5", {Decimal(9, 2)}), Exact("1234.50"));
  EXPECT_EQ(Convert("1,5", {Decimal(9, 2)}), Refused(Verdict::kDigitGroups));
  EXPECT_EQ(Convert("1.234,5", {Decimal(9, 2)}, Style("de-DE")), Exact("1234.50"));
  EXPECT_EQ(Convert("1 234,5", {{.kind = Kind::kDouble}}, Style("fr-FR")), Exact("1234.5"));
  EXPECT_EQ(Convert("12,34,567", {Decimal(9, 0)}, Style("en-IN")), Exact("1234567"));
}

TEST(Convert, DatesFollowFormatAndCulture) {
  const Type date = {.kind = Kind::kDate};
  EXPECT_EQ(Convert("03/04/2025", {date}), Exact("2025-03-04"));
  EXPECT_EQ(Convert("13/04/2025", {date}), Refused(Verdict::kDayFirst));
  EXPECT_EQ(Convert("03/04/2025", {date}, Style("en-GB")), Exact("2025-04-03"));
  EXPECT_EQ(Convert("3. März 2025", {date}, Style("de-DE", "d. MMMM yyyy")), Exact("2025-03-03"));
  EXPECT_EQ(Convert("2025-04-03 10:00:00", {date}), Lossy("2025-04-03"));
  EXPECT_EQ(Convert("2025-04-03T01:00:00+02:00", {{.kind = Kind::kDateTime}}),
            Lossy("2025-04-02 23:00:00.0000000"));
  EXPECT_EQ(Convert("-1.02:03:04.5", {{.kind = Kind::kTimeSpan}}), Exact("-1.02:03:04.5000000"));
}

TEST(Convert, GuidsKeepTheirByteOrder) {
  EXPECT_EQ(Convert("{0A1B2C3D-4E5F-6071-8293-A4B5C6D7E8F9}", {{.kind = Kind::kGuid}}),
            Exact("0a1b2c3d-4e5f-6071-8293-a4b5c6d7e8f9"));
  EXPECT_EQ(Convert("0a1b2c3d-4e5f-6071-8293-a4b5c6d7e8fg", {{.kind = Kind::kGuid}}),
            Refused(Verdict::kMalformed));
  EXPECT_FALSE(FindConversion({.kind = Kind::kGuid}, {.kind = Kind::kInt64}, {}));
}

}  // namespace
}  // namespace haul
