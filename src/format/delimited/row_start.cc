#include "format/delimited/row_start.h"

#include <algorithm>

#include "format/delimited/text_cursor.h"

namespace haul::delimited {
namespace {

constexpr std::size_t kSmallSample = 32 << 10;
constexpr std::size_t kLargeSample = 4 << 20;
constexpr std::size_t kRowsTried = 2;

std::size_t NextCandidate(std::string_view text, const Dialect& dialect, std::size_t from) {
  from = dialect.NextLine(text, from);
  while (const std::size_t blank = dialect.RowEndAt(text.substr(from))) from += blank;
  return from;
}

}  // namespace

Result<std::int64_t> GuessRowStart(const ByteContent& file, const Dialect& dialect,
                                   std::size_t width, std::int64_t position) {
  // A row starts at `position` itself if a row end stands just before it.
  const std::int64_t from = std::max(0L, position - std::ssize(dialect.written_row_end()));
  TextCursor cursor(file, dialect, from, 0);
  Tokens tokens;
  std::size_t first = 0;
  for (const std::size_t sample : {kSmallSample, kLargeSample}) {
    HAUL_TRY(cursor.Fill(sample));
    const auto [text, is_last] = cursor.window();
    first = NextCandidate(text, dialect, 0);
    while (first < text.size() && std::cmp_less(first, position - from)) {
      first = NextCandidate(text, dialect, first);
    }
    std::size_t effort = 0;
    for (std::size_t at = first; at < text.size() && effort < 4 * sample;
         at = NextCandidate(text, dialect, at)) {
      ScanPlainly({.text = text.substr(at), .is_last = is_last}, dialect, width, tokens,
                  kRowsTried);
      if (tokens.rows.empty()) {
        effort += text.size() - at;
      } else if (tokens.rows[0].fields == width &&
                 std::ranges::none_of(tokens.rows, &Tokens::Row::is_broken)) {
        return from + static_cast<std::int64_t>(at);
      } else {
        effort += tokens.consumed;
      }
    }
    if (is_last) break;
  }
  return from + static_cast<std::int64_t>(std::min(first, cursor.held().size()));
}

}  // namespace haul::delimited
