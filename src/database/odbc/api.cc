#include "database/odbc/api.h"

#include <simdutf.h>

#include "types/utf8.h"

namespace haul::odbc {

std::u16string Utf16Of(std::string_view text) {
  const std::string valid = ValidUtf8(std::string(text));
  std::u16string wide(valid.size(), u'\0');
  wide.resize(simdutf::convert_valid_utf8_to_utf16(valid.data(), valid.size(), wide.data()));
  return wide;
}

void AssignUtf8(std::u16string_view text, std::string& utf8) {
  utf8.resize_and_overwrite(3 * text.size(), [&](char* to, std::size_t /*room*/) {
    const std::size_t size = simdutf::convert_utf16_to_utf8(text.data(), text.size(), to);
    if (size > 0 || text.empty()) return size;
    std::u16string mended(text.size(), u'\0');
    simdutf::to_well_formed_utf16(text.data(), text.size(), mended.data());
    return simdutf::convert_valid_utf16_to_utf8(mended.data(), mended.size(), to);
  });
}

std::string TextIn(std::u16string_view buffer) {
  std::string utf8;
  AssignUtf8(buffer.substr(0, buffer.find(u'\0')), utf8);
  return utf8;
}

}  // namespace haul::odbc
