#include "expr/utf16.h"

#include <simdutf.h>
#include <unicode/uchar.h>
#include <unicode/unistr.h>

#include <algorithm>

namespace haul {
namespace {

icu::UnicodeString Widen(std::string_view text) { return icu::UnicodeString::fromUTF8(text); }

std::string Narrow(const icu::UnicodeString& text) { return text.toUTF8String<std::string>(); }

std::string MapCase(std::string_view text, UChar32 (*map)(UChar32)) {
  const icu::UnicodeString wide = Widen(text);
  icu::UnicodeString mapped;
  for (std::int32_t i = 0; i < wide.length(); i = wide.moveIndex32(i, 1)) {
    const UChar32 character = wide.char32At(i);
    const bool is_turkish_i = character == UChar32{u'İ'} || character == UChar32{u'ı'};
    mapped.append(is_turkish_i ? character : map(character));
  }
  return Narrow(mapped);
}

}  // namespace

std::int64_t Utf16Length(std::string_view text) {
  return static_cast<std::int64_t>(simdutf::utf16_length_from_utf8(text.data(), text.size()));
}

std::string Utf16Slice(std::string_view text, std::int64_t start, std::int64_t end) {
  const std::int64_t length = Utf16Length(text);
  start = std::clamp<std::int64_t>(start, 0, length);
  end = std::clamp(end, start, length);
  if (length == std::ssize(text)) return std::string(text.substr(start, end - start));
  return Narrow(Widen(text).tempSubStringBetween(static_cast<std::int32_t>(start),
                                                 static_cast<std::int32_t>(end)));
}

std::strong_ordering CompareOrdinally(std::string_view a, std::string_view b) {
  return Widen(a).compare(Widen(b)) <=> 0;
}

std::string InvariantLower(std::string_view text) { return MapCase(text, u_tolower); }

std::string InvariantUpper(std::string_view text) { return MapCase(text, u_toupper); }

std::string TrimWhiteSpace(std::string_view text) {
  const icu::UnicodeString wide = Widen(text);
  std::int32_t start = 0;
  std::int32_t end = wide.length();
  while (start < end && u_isUWhiteSpace(wide[start]) != 0) ++start;
  while (start < end && u_isUWhiteSpace(wide[end - 1]) != 0) --end;
  return Narrow(wide.tempSubStringBetween(start, end));
}

}  // namespace haul
