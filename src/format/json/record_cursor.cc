#include "format/json/record_cursor.h"

#include <fmt/format.h>

#include "base/text.h"
#include "format/delimited/simd.h"
#include "format/reader.h"
#include "store/encoding.h"

namespace haul::json {
namespace {

using Text = std::string_view;

constexpr std::size_t kWindowBytes = 128 << 10;
constexpr std::size_t kSampleBytes = 256 << 10;
constexpr std::size_t kNowhere = Text::npos;

std::size_t PassSpace(Text text, std::size_t at) {
  const auto is_space = [](char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; };
  while (at < text.size() && is_space(text[at])) ++at;
  return at;
}

/// The position of the quote that closes the string at `at`, or of a line end that breaks it.
std::size_t EndOfString(Text text, std::size_t at) {
  for (++at; at < text.size() && text[at] != '"' && text[at] != '\n'; ++at) {
    if (text[at] == '\\') ++at;
  }
  return at;
}

/// The size of the value with which `text` starts, going by its brackets and quotes alone.
/// With `has_lines`, a line that starts an object ends it. kNowhere if `text` ends first.
std::size_t SizeOfValue(Text text, bool has_lines) {
  if (!Text("{[\"").contains(text[0])) return text.find_first_of(" \t\r\n,]{[", 1);
  std::size_t depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '"') at = EndOfString(text, at);
    if (at >= text.size()) break;
    const char c = text[at];
    if (c == '\n' && has_lines && text.substr(at + 1).starts_with('{')) return at;
    if (c == '{' || c == '[') ++depth;
    if (c == '}' || c == ']') --depth;
    if (depth == 0) return at + 1;
  }
  return kNowhere;
}

/// Whether the objects that follow one another from the start of `text` go on to its end, as
/// those of an inner array would not.
bool RunsOn(Text text) {
  for (std::size_t at = 0; at < text.size(); at = PassSpace(text, at + 1)) {
    const std::size_t size = SizeOfValue(text.substr(at), false);
    if (size == kNowhere) break;
    at = PassSpace(text, at + size);
    if (at < text.size() && text[at] != ',') return PassSpace(text, at + 1) == text.size();
  }
  return true;
}

/// What was seen last, at the top level of a file of arrays.
enum class After : std::uint8_t { kRecord, kComma, kOpening, kClosing };

/// Nothing if `c` cannot stand there.
std::optional<After> Step(After after, char c) {
  if (c == ']' && (after == After::kRecord || after == After::kOpening)) return After::kClosing;
  if (c == ',' && after == After::kRecord) return After::kComma;
  if (c == '[' && after == After::kClosing) return After::kOpening;
  if (c == ']' || c == ',' || after == After::kRecord || after == After::kClosing) {
    return std::nullopt;
  }
  return After::kRecord;
}

std::unexpected<Error> Malformed(std::string message) {
  return Fail(BadData("JsonInvalidDataFormat", std::move(message)));
}

std::unexpected<Error> CutOff() {
  return Fail(BadData("JsonInvalidDataFormat", "the file ends inside an object or array",
                      "It may have been cut off."));
}

}  // namespace

Result<Arrangement> Arrangement::Of(const ByteContent& text) {
  Buffer sample;
  std::ignore = HAUL_TRY(text.AppendTo(sample, 0, kSampleBytes));
  Text start = View(sample);
  Consume(start, kByteOrderMark);
  start.remove_prefix(PassSpace(start, 0));
  if (!start.empty() && start[0] != '{' && start[0] != '[') {
    return Fail(BadData("JsonInvalidDataFormat",
                        fmt::format("the file starts with {}, and not with an object or array",
                                    Quote(start.substr(0, 20))),
                        "Check the dataset's type, compression and encodingName."));
  }
  Arrangement arrangement;
  arrangement.is_array = Consume(start, "[");
  start.remove_prefix(PassSpace(start, 0));
  const std::size_t second_line = PassSpace(start, std::min(start.find('\n'), start.size()));
  arrangement.has_lines = !arrangement.is_array && second_line < start.size() &&
                          start[second_line] == '{' && start[second_line - 1] == '\n' &&
                          start[start.find_last_not_of(" \t\r\n", second_line - 1)] != '[';
  if (start.starts_with('{') && start.contains('"')) {
    arrangement.opening = start.substr(0, EndOfString(start, start.find('"')) + 1);
  }
  return arrangement;
}

Result<std::optional<std::int64_t>> Arrangement::GuessStart(const ByteContent& text,
                                                            std::int64_t position) const {
  constexpr std::size_t kLookAhead = 16 << 10;
  Buffer sample;
  std::ignore = HAUL_TRY(text.AppendTo(sample, position - 1, kSampleBytes));
  const Text seen = View(sample);
  if (!is_array) {
    const std::size_t line_end = seen.find("\n{");
    if (line_end != kNowhere) return position + static_cast<std::int64_t>(line_end);
  }
  for (std::size_t at = 0; !opening.empty() && (at = seen.find(opening, at + 1)) != kNowhere;) {
    const std::size_t before = seen.find_last_not_of(" \t\r\n", at - 1);
    const bool follows_one = before == kNowhere || seen[before] == (is_array ? ',' : '}');
    if (follows_one && (!is_array || RunsOn(seen.substr(at, kLookAhead)))) {
      return position - 1 + static_cast<std::int64_t>(at);
    }
  }
  return std::nullopt;
}

Result<bool> RecordCursor::Refill() {
  while (true) {
    LinesBefore(buffer_.data() + at_);
    const std::size_t kept = buffer_.size() - at_;
    if (kept >= longest_) {
      return Malformed(fmt::format("the record does not end within {} MiB", longest_ >> 20));
    }
    if (at_ > 0) std::memmove(buffer_.data(), buffer_.data() + at_, kept);
    offset_ += static_cast<std::int64_t>(std::exchange(at_, 0));
    counted_ = 0;
    buffer_.Resize(kept);
    // Doubling keeps the work on a large record in proportion to its size.
    if (const std::size_t more = std::max(kWindowBytes, kept); is_stuck_ || kept == 0) {
      has_ended_ = HAUL_TRY(text_.AppendTo(buffer_, offset_ + std::ssize(buffer_), more)) < more;
    }
    is_stuck_ = false;
    if (has_begun_ || offset_ > 0) return !buffer_.empty();
    const std::size_t mark = View(buffer_).starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
    const std::optional<std::size_t> first = HAUL_TRY(PassSeparator(mark, true));
    has_begun_ = first.has_value();
    is_stuck_ = !first;
    at_ = first.value_or(0);
    if (first) return at_ < buffer_.size();
  }
}

Result<std::optional<RecordCursor::Record>> RecordCursor::Next(Picker& picker,
                                                               std::vector<Text>& values) {
  const Text rest = View(buffer_).substr(at_);
  is_stuck_ = true;
  if (rest.empty()) return std::nullopt;
  // Most files have a record on each line, whose end is far quicker to find than its last bracket.
  Record record{.text = tries_lines_ ? RestOfLine() : Text()};
  if (record.text.empty() || picker.Pick(record.text, values)) {
    std::size_t size = SizeOfValue(rest, arrangement_.has_lines);
    if (size == kNowhere && !has_ended_) return std::nullopt;
    if (size == kNowhere && !arrangement_.has_lines) return CutOff();
    record.text = rest.substr(0, size);
    record.fault = picker.Pick(record.text, values);
    if (!arrangement_.has_lines) {
      tries_lines_ = !record.text.contains('\n') && rest.substr(size, 3).contains('\n');
    } else if (record.fault || record.text[0] != '{') {
      size = rest.find('\n');
      if (size == kNowhere && !has_ended_) return std::nullopt;
      record.text = rest.substr(0, size);
      record.fault = picker.Pick(Trim(record.text), values);
    }
  }
  const std::optional<std::size_t> next = HAUL_TRY(PassSeparator(at_ + record.text.size(), false));
  if (!next) return std::nullopt;
  at_ = *next;
  is_stuck_ = false;
  return record;
}

/// Without the comma that an array may have there. Empty unless it could be one object.
Text RecordCursor::RestOfLine() const {
  const Text rest = View(buffer_).substr(at_);
  const std::size_t end = rest.find('\n');
  Text line = rest.substr(0, end);
  if (line.ends_with('\r')) line.remove_suffix(1);
  if (line.ends_with(',')) line.remove_suffix(1);
  return end != kNowhere && line.starts_with('{') && line.ends_with('}') ? line : Text();
}

Result<std::optional<std::size_t>> RecordCursor::PassSeparator(std::size_t end,
                                                               bool is_first) const {
  const Text text = View(buffer_);
  After after = is_first ? After::kClosing : After::kRecord;
  for (std::size_t at = PassSpace(text, end);; at = PassSpace(text, at + 1)) {
    if (at == text.size() && !has_ended_) return std::nullopt;
    if (!arrangement_.is_array) return at;
    if (at == text.size()) return after == After::kClosing ? Result<std::size_t>(at) : CutOff();
    const std::optional<After> next = Step(after, text[at]);
    if (!next) {
      return Malformed(fmt::format("{} is out of place {} the array", Quote(text.substr(at, 20)),
                                   after == After::kClosing ? "after" : "in"));
    }
    if (*next == After::kRecord) return at;
    after = *next;
  }
}

std::int64_t RecordCursor::LinesBefore(const char* text) {
  const auto offset = static_cast<std::size_t>(text - buffer_.data());
  const auto [from, to] = std::minmax(counted_, offset);
  const std::int64_t between =
      from == to ? 0 : delimited::CountLineEnds(View(buffer_).substr(from, to - from));
  lines_ += offset < counted_ ? -between : between;
  counted_ = offset;
  return lines_;
}

}  // namespace haul::json
