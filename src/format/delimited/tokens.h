#pragma once

#include <cstdint>
#include <string_view>

#include "base/buffer.h"
#include "format/delimited/dialect.h"

namespace haul::delimited {

/// Where the rows and fields of a window of text are.
///
/// A row of n fields has n + 1 starts, and a field ends one delimiter before the next start.
struct Tokens {
  static constexpr std::uint32_t kEscaped = 1U << 31;  ///< On a start: the field holds escapes.
  static constexpr std::uint32_t kMissing = 1U << 30;  ///< On a start: a short row lacks the field.
  static constexpr std::uint32_t kOffset = kMissing - 1;

  /// In place of a row's count of fields. Such a row has two starts, as if it were one field.
  static constexpr std::uint32_t kTextAfterQuote = UINT32_MAX;
  static constexpr std::uint32_t kUnclosedQuote = UINT32_MAX - 1;

  struct Row {
    std::uint32_t first;  ///< Its first entry in `starts`.
    std::uint32_t fields;

    [[nodiscard]] bool is_broken() const { return fields >= kUnclosedQuote; }
  };

  Array<std::uint32_t> starts;
  Array<Row> rows;           ///< Without blank lines.
  std::size_t consumed = 0;  ///< What follows is part of a row that ends in a later window.

  [[nodiscard]] std::size_t StartOf(std::size_t entry) const { return starts[entry] & kOffset; }

  /// The value of the field that starts at `entry`, the slow way.
  [[nodiscard]] std::string ValueAt(std::size_t entry, std::string_view text,
                                    const Dialect& dialect) const;

  /// Where a row's text ends, before its row end.
  [[nodiscard]] std::size_t EndOf(const Row& row, const Dialect& dialect) const {
    return StartOf(row.first + (row.is_broken() ? 1 : row.fields)) - dialect.delimiter.size();
  }
};

/// Padded text that starts at a row's start and stops after a row end, perhaps a quoted one.
struct Window {
  std::string_view text;
  bool is_last = false;  ///< No quote that is still open will close.
};

/// Tokenises any text, a byte at a time, and stops after `most_rows`.
///
/// A broken quote spoils its own line, and those after it that have under `width` fields.
void ScanPlainly(const Window& window, const Dialect& dialect, std::size_t width, Tokens& tokens,
                 std::size_t most_rows = SIZE_MAX);

/// The same tokens, 64 bytes at a time. False if it takes ScanPlainly(): for delimiters of several
/// bytes, and for quotes anywhere but around whole fields.
bool ScanQuickly(const Window& window, const Dialect& dialect, Tokens& tokens);

/// Writes the value of a kEscaped field, given without its outer quotes. Both are padded.
char* Unescape(std::string_view field, const Dialect& dialect, char* to);

}  // namespace haul::delimited
