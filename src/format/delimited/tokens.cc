#include "format/delimited/tokens.h"

namespace haul::delimited {

std::string Tokens::ValueAt(std::size_t entry, std::string_view text,
                            const Dialect& dialect) const {
  std::string_view field =
      text.substr(0, StartOf(entry + 1) - dialect.delimiter.size()).substr(StartOf(entry));
  if (dialect.quote && field.starts_with(*dialect.quote)) field = field.substr(1, field.size() - 2);
  std::string value(field);
  if ((starts[entry] & kEscaped) != 0) {
    value.resize(static_cast<std::size_t>(Unescape(field, dialect, value.data()) - value.data()));
  }
  return value;
}

char* Unescape(std::string_view field, const Dialect& dialect, char* to) {
  const char escapable = dialect.escapable();
  const char escape = dialect.escape.value_or(escapable);
  for (std::size_t i = 0; i < field.size(); ++i) {
    const char c = field[i];
    if ((c == escape || c == dialect.quote) && i + 1 < field.size() &&
        (field[i + 1] == escapable || field[i + 1] == c)) {
      ++i;
    }
    *to++ = field[i];
  }
  return to;
}

}  // namespace haul::delimited
