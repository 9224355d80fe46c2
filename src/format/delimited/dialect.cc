#include "format/delimited/dialect.h"

namespace haul::delimited {

std::size_t Dialect::NextLine(std::string_view text, std::size_t from) const {
  const char first = written_row_end()[0];
  for (; from < text.size(); ++from) {
    if (text[from] != first && text[from] != '\n' && text[from] != '\r') continue;
    if (const std::size_t size = RowEndAt(text.substr(from))) return from + size;
  }
  return text.size();
}

std::size_t Dialect::LastLine(std::string_view text) const {
  const auto after = [&](std::string_view row_end) {
    const std::size_t at = text.rfind(row_end);
    return at == std::string_view::npos ? 0 : at + row_end.size();
  };
  if (!has_lines()) return after(row_delimiter);
  if (text.ends_with('\r')) text.remove_suffix(1);
  const std::size_t end = after(takes_lone_lf() ? "\n" : "\r\n");
  text.remove_prefix(end);
  return takes_lone_cr() ? end + after("\r") : end;
}

}  // namespace haul::delimited
