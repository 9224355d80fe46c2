#include "types/json_text.h"

#include <fmt/format.h>
#include <simdutf.h>

#include <array>
#include <charconv>

#include "base/text.h"

namespace haul {
namespace {

constexpr std::string_view kEscapeLetters = "\"\\bfnrt/";
constexpr std::string_view kEscaped = "\"\\\b\f\n\r\t/";

bool NeedsEscape(char c) { return static_cast<unsigned char>(c) < ' ' || c == '"' || c == '\\'; }

/// Takes one `\uXXXX` off the front of `text`, or the two of a surrogate pair.
char* UnescapeCodePoint(std::string_view& text, char* to) {
  std::array<char16_t, 2> units{};
  std::size_t count = 0;
  while (count == 0 || (count == 1 && units[0] >> 10 == 0xD800 >> 10)) {
    std::uint16_t unit = 0;
    if (!Consume(text, "\\u") || text.size() < 4 ||
        std::from_chars(text.data(), text.data() + 4, unit, 16).ptr != text.data() + 4) {
      return nullptr;
    }
    text.remove_prefix(4);
    units.at(count++) = unit;
  }
  const std::size_t size = simdutf::convert_utf16_to_utf8(units.data(), count, to);
  return size == 0 ? nullptr : to + size;
}

}  // namespace

char* WriteJsonString(std::string_view text, char* to) {
  *to++ = '"';
  for (const char c : text) {
    if (!NeedsEscape(c)) [[likely]] {
      *to++ = c;
    } else if (const std::size_t letter = kEscaped.find(c); letter != std::string_view::npos) {
      to = Put(Put(to, '\\'), kEscapeLetters[letter]);
    } else {
      to = fmt::format_to(to, "\\u{:04x}", static_cast<int>(c));
    }
  }
  return Put(to, '"');
}

void AppendJsonString(std::string_view text, std::string& json) {
  const std::size_t before = json.size();
  json.resize_and_overwrite(before + LongestJsonString(text.size()),
                            [&](char* data, std::size_t /*room*/) {
                              return WriteJsonString(text, data + before) - data;
                            });
}

char* UnescapeJson(std::string_view escaped, char* to) {
  while (to != nullptr) {
    const std::string_view plain = escaped.substr(0, escaped.find('\\'));
    to = std::ranges::copy(plain, to).out;
    escaped.remove_prefix(plain.size());
    if (escaped.empty()) break;
    const std::size_t letter = kEscapeLetters.find(escaped.size() > 1 ? escaped[1] : 'u');
    if (letter == std::string_view::npos) {
      to = UnescapeCodePoint(escaped, to);
    } else {
      *to++ = kEscaped[letter];
      escaped.remove_prefix(2);
    }
  }
  return to;
}

Kernel JsonUnquoter() {
  return EachText(0, [](std::string_view json, char*& to) {
    char* end = json.starts_with('"') ? UnescapeJson(json.substr(1, json.size() - 2), to)
                                      : std::ranges::copy(json, to).out;
    if (end == nullptr) return Verdict::kMalformed;
    to = end;
    return Verdict::kExact;
  });
}

}  // namespace haul
