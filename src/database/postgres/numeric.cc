#include "database/postgres/numeric.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <string>

#include "database/postgres/big_endian.h"
#include "types/digits.h"

namespace haul {
namespace {

constexpr int kBase = 10'000;
constexpr int kBaseDigits = 4;
constexpr int kNegative = 0x4000;
constexpr std::size_t kHeadSize = 8;

/// Its groups of four digits follow it. The first is worth kBase to the power of `weight`.
struct Head {
  static Head Of(const char* from) {
    return {.groups = LoadBig<std::uint16_t>(from),
            .weight = LoadBig<std::int16_t>(from + 2),
            .sign = LoadBig<std::uint16_t>(from + 4),
            .scale = LoadBig<std::uint16_t>(from + 6)};
  }

  char* Write(char* to) const {
    for (const int part : {groups, weight, sign, scale})
      to = PutBig(to, static_cast<std::uint16_t>(part));
    return to;
  }

  [[nodiscard]] bool is_finite() const { return sign == 0 || sign == kNegative; }

  /// The group at any index, in the value that it heads.
  [[nodiscard]] std::uint16_t Group(std::string_view value, int index) const {
    if (index < 0 || index >= groups) return 0;
    return LoadBig<std::uint16_t>(value.data() + kHeadSize + 2L * index);
  }

  int groups = 0;
  int weight = 0;
  int sign = 0;
  int scale = 0;
};

/// The server has rounded the value to the column's scale, and it fits the precision.
template <typename Unscaled>
Kernel UnscaledDecoder(int scale) {
  const auto in_last_group = static_cast<std::size_t>(scale % kBaseDigits);
  return EachValue<std::string_view, Unscaled>(
      [whole_groups = scale / kBaseDigits,
       factor = static_cast<Unscaled>(kPowersOfTen.at(in_last_group)),
       divisor = static_cast<unsigned>(kBase / kPowersOfTen.at(in_last_group))](
          std::string_view value, Unscaled& number) {
        const Head head = Head::Of(value.data());
        const int end = head.weight + 1 + whole_groups;
        number = 0;
        for (int i = 0; i < end; ++i) number = number * kBase + head.Group(value, i);
        number = number * factor + head.Group(value, end) / divisor;
        if (head.sign == kNegative) number = -number;
        return head.is_finite() ? Verdict::kExact : Verdict::kOutOfRange;
      });
}

template <typename Unscaled, typename Magnitude>
Kernel UnscaledEncoder(int scale) {
  constexpr std::size_t kMostGroups = 12;
  const auto in_last_group = static_cast<std::size_t>(scale % kBaseDigits);
  const auto last = static_cast<Magnitude>(kPowersOfTen.at(in_last_group));
  return EachToText<Unscaled>(kHeadSize + 2 * kMostGroups, [=](Unscaled number, char* to) {
    Magnitude rest = number < 0 ? -static_cast<Magnitude>(number) : static_cast<Magnitude>(number);
    std::array<std::uint16_t, kMostGroups> groups{};
    std::uint16_t* group = groups.data();
    *group++ = static_cast<std::uint16_t>(rest % last * (kBase / last));
    for (rest /= last; rest != 0; rest /= kBase)
      *group++ = static_cast<std::uint16_t>(rest % kBase);
    const auto count = static_cast<int>(group - groups.data());
    to = Head{.groups = count,
              .weight = count - 2 - scale / kBaseDigits,
              .sign = number < 0 ? kNegative : 0,
              .scale = scale}
             .Write(to);
    while (group != groups.data()) to = PutBig(to, *--group);
    return to;
  });
}

void DecodeDigits(const Column& in, ColumnBuffer& out, std::vector<Flaw>& flaws) {
  const std::span<const std::string_view> values = in.values<std::string_view>();
  std::size_t room = 0;
  for (const std::string_view value : values) {
    const Head head = Head::Of(value.data());
    room += static_cast<std::size_t>((std::max(head.weight, 0) + 3) * kBaseDigits + head.scale);
  }
  auto* texts = out.Start<std::string_view>(in.count);
  char* to = out.text.Allocate(room);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Head head = Head::Of(values[i].data());
    if (!head.is_finite()) flaws.push_back({.index = i, .verdict = Verdict::kOutOfRange});
    const char* start = to;
    if (head.sign == kNegative) *to++ = '-';
    to = WriteShortDigits(head.weight < 0 ? 0 : head.Group(values[i], 0), 1, to);
    for (int group = 1; group <= head.weight; ++group) {
      to = WriteFixedDigits(head.Group(values[i], group), kBaseDigits, to);
    }
    if (head.scale > 0) *to++ = '.';
    char* const end = to + head.scale;
    for (int group = head.weight + 1; to < end; ++group) {
      to = WriteFixedDigits(head.Group(values[i], group), kBaseDigits, to);
    }
    texts[i] = {start, to = end};
  }
}

Verdict EncodeDigits(std::string_view text, char*& to) {
  const bool is_negative = text.starts_with('-');
  text.remove_prefix(is_negative ? 1 : 0);
  const std::size_t whole = std::min(text.find('.'), text.size());
  const std::string_view fraction = text.substr(std::min(whole + 1, text.size()));
  const auto zeros = [](std::size_t digits) {
    return std::string((kBaseDigits - digits % kBaseDigits) % kBaseDigits, '0');
  };
  std::string digits = zeros(whole).append(text.substr(0, whole));
  const auto whole_groups = static_cast<int>(digits.size() / kBaseDigits);
  digits.append(fraction) += zeros(fraction.size());
  if (digits.size() > INT16_MAX) return Verdict::kOutOfRange;
  to = Head{.groups = static_cast<int>(digits.size() / kBaseDigits),
            .weight = whole_groups - 1,
            .sign = is_negative ? kNegative : 0,
            .scale = static_cast<int>(fraction.size())}
           .Write(to);
  for (std::size_t at = 0; at < digits.size(); at += kBaseDigits) {
    std::uint16_t group = 0;
    std::from_chars(digits.data() + at, digits.data() + at + kBaseDigits, group);
    to = PutBig(to, group);
  }
  return Verdict::kExact;
}

}  // namespace

Kernel NumericDecoder(const Type& to) {
  if (to.storage() == Storage::kText) return DecodeDigits;
  return to.storage() == Storage::kInt64 ? UnscaledDecoder<std::int64_t>(to.scale)
                                         : UnscaledDecoder<Int128>(to.scale);
}

Kernel NumericEncoder(const Type& from) {
  if (from.storage() == Storage::kText) return EachText(2 * kHeadSize, EncodeDigits);
  return from.storage() == Storage::kInt64
             ? UnscaledEncoder<std::int64_t, std::uint64_t>(from.scale)
             : UnscaledEncoder<Int128, UInt128>(from.scale);
}

}  // namespace haul
