#include "types/utf8.h"

#include <simdutf.h>
#include <unicode/unistr.h>

namespace haul {

std::string ValidUtf8(std::string text) {
  if (simdutf::validate_utf8(text.data(), text.size())) return text;
  return icu::UnicodeString::fromUTF8(text).toUTF8String<std::string>();
}

}  // namespace haul
