#include "format/delimited/text_cursor.h"

#include <fmt/format.h>

#include "base/text.h"
#include "format/delimited/simd.h"

namespace haul::delimited {

TextCursor::TextCursor(const ByteContent& file, const Dialect& dialect, std::int64_t position,
                       std::int64_t lines)
    : file_(file), dialect_(dialect), position_(position), lines_(lines) {
  buffer_.Room(0);
}

Result<> TextCursor::Fill(std::size_t size) {
  const std::string_view row_end = dialect_.written_row_end();
  std::memmove(buffer_.data(), buffer_.data() + start_, size_);
  start_ = 0;
  buffer_.Resize(size_);
  if (size > size_ && !has_ended_) {
    size_ += HAUL_TRY(file_.AppendTo(buffer_, position_ + std::ssize(buffer_), size - size_));
    has_ended_ = size_ < size;
  }
  buffer_.Room(row_end.size());

  const std::string_view text = held();
  window_ = {.text = text.substr(0, dialect_.LastLine(text)), .is_last = has_ended_};
  if (window_.is_last && window_.text.size() < size_) {
    std::ranges::copy(row_end, buffer_.data() + size_);
    window_.text = {buffer_.data(), size_ + row_end.size()};
  }
  return {};
}

void TextCursor::Advance(std::size_t size) {
  size = std::min(size, size_);
  LinesBefore(size);
  counted_ = 0;
  start_ += size;
  size_ -= size;
  position_ += static_cast<std::int64_t>(size);
  window_ = {};
}

std::int64_t TextCursor::LinesBefore(std::size_t offset) {
  lines_ += offset < counted_ ? -CountLines(offset, counted_) : CountLines(counted_, offset);
  counted_ = offset;
  return lines_;
}

std::int64_t TextCursor::CountLines(std::size_t from, std::size_t to) const {
  const std::string_view text = held().substr(from, to - from);
  if (dialect_.has_lines()) return CountLineEnds(text);
  std::int64_t lines = 0;
  for (std::size_t at = 0; at < text.size(); at = dialect_.NextLine(text, at)) ++lines;
  return lines;
}

Error RowTooLong() {
  return {.fault = Fault::kBadData,
          .code = "DelimitedTextIncorrectRowDelimiter",
          .message = fmt::format("the row does not end within {}", ByteSize(kMaxRowBytes)),
          .remedy = "Look for a quote that is never closed, and check rowDelimiter."};
}

}  // namespace haul::delimited
