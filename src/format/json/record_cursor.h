#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "format/json/picker.h"
#include "store/content.h"

namespace haul::json {

inline constexpr std::size_t kMaxRecordBytes = 1 << 30;

/// How a file arranges its records, as its start shows.
struct Arrangement {
  static Result<Arrangement> Of(const ByteContent& text);

  /// Where a record seems to start, at or shortly after `position`.
  [[nodiscard]] Result<std::optional<std::int64_t>> GuessStart(const ByteContent& text,
                                                               std::int64_t position) const;

  bool is_array = false;   ///< They are the elements of an array, or of several.
  bool has_lines = false;  ///< Each has a line of its own, so a broken one ends with that.
  std::string opening;     ///< The first one, up to the end of its first key.
};

/// Moves through the records of a file. Between two of them it stands at the next one's start.
class RecordCursor {
 public:
  struct Record {
    std::string_view text;
    std::optional<std::string_view> fault;
  };

  /// It starts at a record, or at 0. `longest` is the size past which a record is an error.
  RecordCursor(const ByteContent& text, const Arrangement& arrangement, std::int64_t position,
               std::size_t longest)
      : text_(text), arrangement_(arrangement), longest_(longest), offset_(position) {}

  /// Reads on, which ends the life of all records so far. False at the end of the file.
  Result<bool> Refill();

  /// Picks the values of the next record, unless that takes a Refill().
  Result<std::optional<Record>> Next(Picker& picker, std::vector<std::string_view>& values);

  [[nodiscard]] std::int64_t position() const { return offset_ + static_cast<std::int64_t>(at_); }

  /// How many lines lie between the cursor's start and a text that it holds.
  std::int64_t LinesBefore(const char* text);
  std::int64_t lines() { return LinesBefore(buffer_.data() + at_); }

  [[nodiscard]] std::size_t held_bytes() const { return buffer_.size(); }

 private:
  /// Where the record after `end` starts, or nothing if more must be read to tell.
  [[nodiscard]] Result<std::optional<std::size_t>> PassSeparator(std::size_t end,
                                                                 bool is_first) const;
  [[nodiscard]] std::string_view RestOfLine() const;

  const ByteContent& text_;
  const Arrangement& arrangement_;
  const std::size_t longest_;
  Buffer buffer_;
  std::int64_t offset_;  // Of the buffer.
  std::size_t at_ = 0;
  bool has_ended_ = false;
  bool has_begun_ = false;
  bool is_stuck_ = true;  // What the buffer holds is not enough for the next record.
  bool tries_lines_ = true;
  std::int64_t lines_ = 0;  // Before `counted_`.
  std::size_t counted_ = 0;
};

}  // namespace haul::json
