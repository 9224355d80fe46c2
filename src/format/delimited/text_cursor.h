#pragma once

#include <cstdint>
#include <string_view>

#include "format/delimited/tokens.h"
#include "store/content.h"

namespace haul::delimited {

/// Moves through a file a window at a time, and counts its lines.
class TextCursor {
 public:
  /// `lines` come before `position`.
  TextCursor(const ByteContent& file, const Dialect& dialect, std::int64_t position,
             std::int64_t lines);

  /// Reads until `size` bytes follow the position, or the file ends. The window has those up to
  /// their last row end; the file's last row gets one if it has none.
  Result<> Fill(std::size_t size);

  /// Drops the start of the window, which is then empty until the next Fill().
  void Advance(std::size_t size);

  [[nodiscard]] const Window& window() const { return window_; }
  [[nodiscard]] std::int64_t position() const { return position_; }

  /// The file's own bytes from the position, as far as they have been read.
  [[nodiscard]] std::string_view held() const { return {buffer_.data() + start_, size_}; }

  /// Whether the file ends here in the window, without a row end.
  [[nodiscard]] bool IsCutOffAt(std::size_t offset) const {
    return window_.is_last && offset >= size_;
  }

  /// How many lines come before a row that starts here in the window.
  std::int64_t LinesBefore(std::size_t offset);
  [[nodiscard]] std::int64_t lines() const { return lines_; }

 private:
  [[nodiscard]] std::int64_t CountLines(std::size_t from, std::size_t to) const;

  const ByteContent& file_;
  const Dialect& dialect_;
  Buffer buffer_;
  std::size_t start_ = 0;
  std::size_t size_ = 0;
  bool has_ended_ = false;
  Window window_;
  std::int64_t position_;
  std::int64_t lines_;       // Before `counted_`.
  std::size_t counted_ = 0;  // In the window.
};

/// The error for a row that does not end within kMaxRowBytes.
Error RowTooLong();

}  // namespace haul::delimited
