#include <fmt/compile.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "types/digits.h"
#include "types/number_text.h"

namespace haul {
namespace {

constexpr std::size_t kLongestNumber = 48;

template <typename Unsigned, typename Signed>
Unsigned WriteSign(Signed value, char*& to) {
  const auto mask = -static_cast<Unsigned>(value < 0);
  *to = '-';
  to += value < 0;
  return (static_cast<Unsigned>(value) ^ mask) - mask;
}

template <typename Unsigned, typename Signed>
Kernel DecimalWriter(std::size_t scale, char mark) {
  if (scale == 0) {
    return EachToText<Signed>(kLongestNumber, [](Signed value, char* to) {
      const auto magnitude = WriteSign<Unsigned>(value, to);
      return WriteDigits(magnitude, 1, to);
    });
  }
  return EachToText<Signed>(kLongestNumber, [scale, mark](Signed value, char* to) {
    const auto magnitude = WriteSign<Unsigned>(value, to);
    if (magnitude < 100'000'000 && scale < 8) {  // The digits never leave their register.
      const std::uint64_t word = SplitDigits(static_cast<std::uint64_t>(magnitude));
      const int zeros = std::countr_zero(word | (1ULL << (56 - 8 * scale))) & ~7;
      Put(to, (word | kEightZeros) >> zeros);
      to += 8 - static_cast<std::size_t>(zeros) / 8 - scale;
      *to++ = mark;
      Put(to, (word | kEightZeros) >> (64 - 8 * scale));
      return to + scale;
    }
    const auto unit = static_cast<Unsigned>(kPowersOfTen[scale]);
    to = WriteDigits(magnitude / unit, 1, to);
    *to++ = mark;
    return WriteDigits(magnitude % unit, scale, to);
  });
}

/// .NET's general format: an exponent below 1E-04, and from 1E+15 (1E+07 for a Single).
template <typename Float>
char* WriteFloat(Float value, char* to) {
  constexpr Float kLargestPlain = sizeof(Float) == 4 ? 1e7 : 1e15;
  const Float size = std::abs(value);
  if ((size >= static_cast<Float>(1e-4) && size < kLargestPlain) || size == 0) {
    std::array<char, kLongestNumber> text{};
    const char* end = fmt::format_to(text.data(), FMT_COMPILE("{}"), value);
    Put(to, text);
    return to + (end - text.data());
  }
  if (std::isnan(value)) return std::ranges::copy(std::string_view("NaN"), to).out;
  if (std::isinf(value)) {
    return std::ranges::copy(std::string_view(value < 0 ? "-Infinity" : "Infinity"), to).out;
  }
  char* end = std::to_chars(to, to + kLongestNumber, value, std::chars_format::scientific).ptr;
  std::replace(to, end, 'e', 'E');
  return end;
}

template <typename Float>
Kernel FloatWriter(char mark) {
  return EachToText<double>(kLongestNumber, [mark](double value, char* to) {
    char* end = WriteFloat(static_cast<Float>(value), to);
    if (mark != '.') std::replace(to, end, '.', mark);
    return end;
  });
}

}  // namespace

Kernel NumberWriter(const Type& from, const Culture& culture) {
  const char mark = culture.decimal_mark == "," ? ',' : '.';
  const auto scale = static_cast<std::size_t>(from.scale);
  if (from.kind == Kind::kSingle) return FloatWriter<float>(mark);
  if (from.kind == Kind::kDouble) return FloatWriter<double>(mark);
  if (from.kind == Kind::kUInt64) {
    return EachToText<std::uint64_t>(
        kLongestNumber, [](std::uint64_t value, char* to) { return WriteDigits(value, 1, to); });
  }
  switch (from.storage()) {
    case Storage::kInt64:
      return DecimalWriter<std::uint64_t, std::int64_t>(scale, mark);
    case Storage::kInt128:
      return DecimalWriter<UInt128, Int128>(scale, mark);
    default:
      return EachText(0, [mark](std::string_view digits, char*& to) {
        to = std::ranges::replace_copy(digits, to, '.', mark).out;
        return Verdict::kExact;
      });
  }
}

Kernel BooleanWriter(bool as_number) {
  if (as_number) return DecimalWriter<std::uint64_t, std::int64_t>(0, '.');
  return EachValue<std::int64_t, std::string_view>([](std::int64_t value, std::string_view& text) {
    static constexpr std::array<char, kPadding> kWords = {"FalseTrue"};
    const auto is_true = static_cast<std::size_t>(value);
    text = {kWords.data() + 5 * is_true, 5 - is_true};
    return Verdict::kExact;
  });
}

}  // namespace haul
