#pragma once

#include <array>
#include <string_view>

#include "format/reader.h"

namespace haul {

/// Spells the numbers and Booleans of a loose column so that its parser takes them for what they
/// are. Else `1.500` in a JSON file would be fifteen hundred under a German culture.
class LooseSpelling {
 public:
  explicit LooseSpelling(const ColumnRequest& request)
      : wants_number_(Type{.kind = request.parsed_as}.is_number()),
        mark_(wants_number_ && request.style.culture->decimal_mark != "."
                  ? request.style.culture->decimal_mark
                  : "") {}

  [[nodiscard]] bool wants_number() const { return wants_number_; }

  /// `number` has a point for its decimal mark.
  [[nodiscard]] std::string_view OfNumber(std::string_view number, Arena& arena) const {
    const std::size_t point = mark_.empty() ? std::string_view::npos : number.find('.');
    if (point == std::string_view::npos) return number;
    char* const start = arena.Allocate(number.size() + mark_.size());
    char* to = std::ranges::copy(mark_, CopyPadded(number.substr(0, point), start)).out;
    return {start, CopyPadded(number.substr(point + 1), to)};
  }

  /// `word` is true or false, in any case.
  [[nodiscard]] std::string_view OfBoolean(std::string_view word) const {
    static constexpr std::array<char, kPadding> kDigits = {"10"};
    return wants_number_ ? std::string_view(&kDigits[word.size() - 4], 1) : word;
  }

 private:
  bool wants_number_;
  std::string mark_;  // Empty if a point will do.
};

}  // namespace haul
