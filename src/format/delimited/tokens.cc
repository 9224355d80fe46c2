#include "format/delimited/tokens.h"

namespace haul::delimited {

std::string Tokens::ValueAt(std::size_t entry, std::string_view text,
                            const Dialect& dialect) const {
  std::string_view field =
      text.substr(0, StartOf(entry + 1) - dialect.delimiter.size()).substr(StartOf(entry));
  if (dialect.quote && field.starts_with(*dialect.quote)) field = field.substr(1, field.size() - 2);
  if ((starts[entry] & kEscaped) == 0) return std::string(field);
  Buffer value;
  char* start = value.Room(field.size());
  return {start, Unescape(View(BufferOf(field)), dialect, start)};
}

}  // namespace haul::delimited
