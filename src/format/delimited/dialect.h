#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace haul::delimited {

/// The longest row, and so the longest field, as in ADF.
inline constexpr std::size_t kMaxRowBytes = 100'000'000;

/// How a file spells its rows. The defaults are ADF's.
struct Dialect {
  std::string delimiter = ",";
  std::string row_delimiter;  ///< If empty: any line end is read, and CR LF is written.
  std::optional<char> quote = '"';
  std::optional<char> escape = '\\';
  std::string null_value;
  std::vector<std::string> other_null_values;  ///< Read as NULL too, beside a `null_value`.
  bool has_header = false;
  std::int64_t skip_lines = 0;
  bool skips_empty_rows = false;  ///< Those whose fields are all blank, such as `,,`.
  bool pads_short_rows = true;    ///< If not, they are bad rows.

  /// Whether rows end in line ends. CR LF then ends a row whichever of them is named.
  [[nodiscard]] bool has_lines() const {
    return row_delimiter.empty() || row_delimiter == "\n" || row_delimiter == "\r" ||
           row_delimiter == "\r\n";
  }
  [[nodiscard]] bool takes_lone_cr() const {
    return row_delimiter.empty() || row_delimiter == "\r";
  }
  [[nodiscard]] bool takes_lone_lf() const {
    return row_delimiter.empty() || row_delimiter == "\n";
  }

  [[nodiscard]] bool MeansNull(std::string_view text) const {
    return text == null_value || std::ranges::contains(other_null_values, text);
  }

  /// The escape character, unless it is the quote, which doubles in any dialect.
  [[nodiscard]] std::optional<char> distinct_escape() const {
    return escape == quote ? std::nullopt : escape;
  }

  /// What the escape character protects, besides itself.
  [[nodiscard]] char escapable() const { return quote.value_or(delimiter[0]); }

  [[nodiscard]] std::string_view written_row_end() const {
    return row_delimiter.empty() ? std::string_view("\r\n") : row_delimiter;
  }

  /// The size of the row end with which `text` starts, or 0.
  [[nodiscard]] std::size_t RowEndAt(std::string_view text) const {
    if (!has_lines()) return text.starts_with(row_delimiter) ? row_delimiter.size() : 0;
    if (text.starts_with("\r\n")) return 2;
    return (text.starts_with('\r') && takes_lone_cr()) ||
                   (text.starts_with('\n') && takes_lone_lf())
               ? 1
               : 0;
  }

  /// The position after the first row end at or past `from`, heedless of quotes; else the size.
  [[nodiscard]] std::size_t NextLine(std::string_view text, std::size_t from) const;

  /// The position after the last row end in `text` that more text could not lengthen, or 0.
  [[nodiscard]] std::size_t LastLine(std::string_view text) const;
};

}  // namespace haul::delimited
