#include "types/binary_text.h"

#include <fmt/format.h>
#include <simdutf.h>

#include <array>

#include "base/text.h"

namespace haul {
namespace {

using Text = std::string_view;

constexpr std::size_t kGuidBytes = 16;
constexpr std::size_t kGuidTextSize = 36;
constexpr Text kHexDigits = "0123456789abcdef";

// Where the two digits of each byte stand in a GUID with hyphens.
constexpr std::array<std::uint8_t, kGuidBytes> kGuidPlaces = {0,  2,  4,  6,  9,  11, 14, 16,
                                                              19, 21, 24, 26, 28, 30, 32, 34};

constexpr auto kHexValues = [] {
  std::array<std::uint8_t, 256> values{};
  for (std::size_t c = 0; c < values.size(); ++c) {
    values[c] = static_cast<std::uint8_t>(kHexDigits.find(ToLower(static_cast<char>(c))));
  }
  return values;
}();

bool ReadGuid(Text text, char* bytes) {
  if (text.size() != kGuidTextSize) text = Trim(text);
  if ((text.starts_with('{') && text.ends_with('}')) ||
      (text.starts_with('(') && text.ends_with(')'))) {
    text = text.substr(1, text.size() - 2);
  }
  const bool has_hyphens = text.size() == kGuidTextSize && text[8] == '-' && text[13] == '-' &&
                           text[18] == '-' && text[23] == '-';
  if (!has_hyphens && text.size() != 2 * kGuidBytes) return false;
  unsigned all_digits = 0;
  for (std::size_t i = 0; i < kGuidBytes; ++i) {
    const std::size_t place = has_hyphens ? kGuidPlaces[i] : 2 * i;
    const unsigned high = kHexValues[static_cast<std::uint8_t>(text[place])];
    const unsigned low = kHexValues[static_cast<std::uint8_t>(text[place + 1])];
    all_digits |= high | low;
    bytes[i] = static_cast<char>(high << 4 | low);
  }
  return all_digits < 16;
}

}  // namespace

Kernel Base64Parser() {
  return EachText(0, [](Text text, char*& to) {
    const simdutf::result decoded = simdutf::base64_to_binary(
        text.data(), text.size(), to, simdutf::base64_default, simdutf::strict);
    if (decoded.is_err()) return Verdict::kMalformed;
    to += decoded.count;
    return Verdict::kExact;
  });
}

Kernel Base64Writer() {
  return EachText(4, [](Text bytes, char*& to) {
    to += simdutf::binary_to_base64(bytes.data(), bytes.size(), to);
    return Verdict::kExact;
  });
}

Kernel GuidParser() {
  return EachText(kGuidBytes, [](Text text, char*& to) {
    const bool is_guid = ReadGuid(text, to);
    to += kGuidBytes;
    return is_guid ? Verdict::kExact : Verdict::kMalformed;
  });
}

Kernel GuidWriter() {
  return EachToText<Text>(kGuidTextSize, [](Text bytes, char* to) {
    std::fill_n(to, kGuidTextSize, '-');
    for (std::size_t i = 0; i < kGuidBytes; ++i) {
      const auto byte = static_cast<std::uint8_t>(bytes[i]);
      to[kGuidPlaces[i]] = kHexDigits[byte >> 4];
      to[kGuidPlaces[i] + 1] = kHexDigits[byte & 15];
    }
    return to + kGuidTextSize;
  });
}

Kernel IntervalWriter() {
  return EachToText<Text>(40, [](Text bytes, char* to) {
    const auto [months, days, millis] = Load<std::array<std::uint32_t, 3>>(bytes.data());
    return fmt::format_to(to, "P{}M{}DT{}.{:03}S", months, days, millis / 1000, millis % 1000);
  });
}

}  // namespace haul
