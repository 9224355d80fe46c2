#include "format/delimited/text_reader.h"

#include <fmt/format.h>
#include <simdutf.h>

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "format/batch_rows.h"
#include "format/delimited/preamble.h"
#include "format/delimited/row_faults.h"
#include "format/delimited/row_start.h"
#include "format/delimited/text_cursor.h"

namespace haul::delimited {
namespace {

// A window, its tokens and one batch should fit in a core's cache together.
constexpr std::size_t kWindowBytes = 64 << 10;
constexpr std::size_t kBatchFields = 3 << 10;

constexpr std::size_t kTypicalFieldBytes = 12;

/// A wrong guess can make any text look like one endless field. Rather than hold it all, give up.
constexpr std::size_t kLongestGuessedRow = 8 << 20;
constexpr std::int64_t kNowhere = -1;

class TextSliceReader final : public SliceReader {
 public:
  TextSliceReader(const ByteContent& file, const Dialect& dialect, const Preamble& preamble,
                  const Slice& slice, std::vector<ColumnRequest> requests)
      : file_(file),
        dialect_(dialect),
        preamble_(preamble),
        slice_(slice),
        requests_(std::move(requests)),
        buffers_(requests_.size()),
        width_(preamble.schema.size()),
        batch_rows_(BatchRows(width_, kBatchFields)) {}

  Result<bool> Next(Batch& batch, std::vector<BadRow>& bad_rows) override {
    if (!cursor_) HAUL_TRY(Begin());
    if (next_row_ == tokens_.rows.size() && !HAUL_TRY(NextWindow())) return false;
    ChooseRows(bad_rows);
    batch.rows = firsts_.size();
    batch.columns.resize(requests_.size());
    unescaped_end_ = unescaped_.Resize(cursor_->window().text.size());
    for (std::size_t i = 0; i < requests_.size(); ++i) {
      batch.columns[i] = dialect_.null_value.empty() ? Gather<true>(requests_[i], buffers_[i])
                                                     : Gather<false>(requests_[i], buffers_[i]);
    }
    return true;
  }

  RowOrigin Locate(std::size_t row) override {
    return OriginOf({.first = firsts_[row], .fields = CountPresent(firsts_[row])});
  }

  [[nodiscard]] std::string Heading() const override { return preamble_.text; }

  [[nodiscard]] ReadProgress Progress() const override {
    if (!cursor_) return {.begin = begin_};
    const std::int64_t end = cursor_->position();
    return {.begin = begin_,
            .end = end,
            .lines = cursor_->lines(),
            .bytes = end - (is_first() ? 0 : begin_),
            .oddities = oddities_};
  }

 private:
  [[nodiscard]] bool is_first() const {
    return slice_.is_exact && slice_.begin == std::ssize(preamble_.text);
  }

  Result<> Begin() {
    if (is_first() && preamble_.contradiction) return Fail(*preamble_.contradiction);
    file_.WillRead(slice_.begin, slice_.end - slice_.begin);
    begin_ = slice_.is_exact ? slice_.begin
                             : HAUL_TRY(GuessRowStart(file_, dialect_, width_, slice_.begin));
    cursor_ =
        std::make_unique<TextCursor>(file_, dialect_, begin_, is_first() ? preamble_.lines : 0);
    return {};
  }

  /// Tokenises the next rows, if the slice has any more.
  Result<bool> NextWindow() {
    cursor_->Advance(std::exchange(tokens_.consumed, 0));
    tokens_.rows.Clear();
    next_row_ = 0;
    const auto left = static_cast<std::size_t>(std::max(0L, slice_.end - cursor_->position()));
    // Even past its end, a slice takes the blank lines before the next one's first row.
    for (std::size_t size = std::min(window_bytes_, left + 1024); tokens_.consumed == 0;
         size = std::min(size * 2, kMaxRowBytes)) {
      HAUL_TRY(cursor_->Fill(size));
      const Window& window = cursor_->window();
      if (cursor_->held().empty() || (left == 0 && dialect_.RowEndAt(cursor_->held()) == 0)) {
        return false;
      }
      if (!ScanQuickly(window, dialect_, tokens_)) ScanPlainly(window, dialect_, width_, tokens_);
      if (tokens_.consumed > 0) break;
      if (!slice_.is_exact && size >= kLongestGuessedRow) begin_ = kNowhere;
      if (begin_ == kNowhere || size == kMaxRowBytes || window.is_last) return Fail(RowTooLong());
    }
    scanned_starts_ = tokens_.starts.size();
    DropRowsFrom(left);
    const std::string_view text = cursor_->held().substr(0, tokens_.consumed);
    is_utf8_ = simdutf::validate_utf8(text.data(), text.size());
    if (width_ == 1) CountBlankLines();
    return true;
  }

  void DropRowsFrom(std::size_t offset) {
    const auto start_of = [&](const Tokens::Row& row) { return tokens_.StartOf(row.first); };
    const Tokens::Row* beyond = std::ranges::lower_bound(tokens_.rows, offset, {}, start_of);
    if (beyond != tokens_.rows.end()) tokens_.consumed = start_of(*beyond);
    tokens_.rows.SetEnd(beyond);
  }

  /// Counts those before a row only: many files end in a blank line that is no value.
  void CountBlankLines() {
    const std::string_view text = cursor_->window().text;
    std::size_t at = 0;
    const auto count_up_to = [&](std::size_t end) {
      for (; at < end; at = dialect_.NextLine(text, at)) ++trailing_blanks_;
    };
    for (const Tokens::Row& row : tokens_.rows) {
      count_up_to(tokens_.StartOf(row.first));
      oddities_.blank_lines += std::exchange(trailing_blanks_, 0);
      at = dialect_.NextLine(text, tokens_.EndOf(row, dialect_));
    }
    count_up_to(tokens_.consumed);
    if (tokens_.consumed < cursor_->held().size()) {
      oddities_.blank_lines += std::exchange(trailing_blanks_, 0);
    }
  }

  void ChooseRows(std::vector<BadRow>& bad_rows) {
    const std::size_t end = std::min(next_row_ + batch_rows_, tokens_.rows.size());
    tokens_.starts.Resize(scanned_starts_);
    firsts_.Clear();
    std::uint32_t* first = firsts_.Room(end - next_row_);
    for (const Tokens::Row row : std::span(tokens_.rows).first(end).subspan(next_row_)) {
      if (dialect_.skips_empty_rows && IsEmpty(row)) continue;
      if (row.fields == width_ && is_utf8_) [[likely]] {
        *first++ = row.first;
      } else if (std::optional<Error> fault = FaultOf(row)) {
        bad_rows.push_back({.origin = OriginOf(row), .error = *std::move(fault)});
      } else {
        *first++ = row.fields < width_ ? Pad(row) : row.first;
      }
    }
    firsts_.SetEnd(first);
    next_row_ = end;
  }

  [[nodiscard]] bool IsEmpty(const Tokens::Row& row) const {
    return !row.is_broken() &&
           std::ranges::all_of(
               std::views::iota(row.first, row.first + row.fields), [&](auto entry) {
                 return Trim(tokens_.ValueAt(entry, cursor_->window().text, dialect_)).empty();
               });
  }

  [[nodiscard]] std::optional<Error> FaultOf(const Tokens::Row& row) const {
    const std::size_t end = tokens_.EndOf(row, dialect_);
    const std::string_view text =
        cursor_->window().text.substr(0, end).substr(tokens_.StartOf(row.first));
    if (!is_utf8_ && !simdutf::validate_utf8(text.data(), text.size())) return NotUtf8(text);
    if (row.is_broken()) return BrokenQuote(row.fields, text, dialect_);
    if (row.fields > width_) return TooManyFields(row.fields, width_, text);
    if (row.fields < width_ && cursor_->IsCutOffAt(end)) return CutOff(row.fields, width_, text);
    if (row.fields < width_ && !dialect_.pads_short_rows) {
      return TooFewFields(row.fields, width_, text);
    }
    return std::nullopt;
  }

  /// Gives a short row new starts, with the fields that it lacks.
  std::uint32_t Pad(const Tokens::Row& row) {
    ++oddities_.short_rows;
    Array<std::uint32_t>& starts = tokens_.starts;
    const auto first = static_cast<std::uint32_t>(starts.size());
    std::uint32_t* to = starts.Room(width_ + 1);
    to = std::copy_n(&starts[row.first], row.fields, to);
    starts.SetEnd(
        std::fill_n(to, width_ + 1 - row.fields,
                    (starts[row.first + row.fields] & Tokens::kOffset) | Tokens::kMissing));
    return first;
  }

  [[nodiscard]] std::uint32_t CountPresent(std::uint32_t first) const {
    std::uint32_t fields = 0;
    while (fields < width_ && (tokens_.starts[first + fields] & Tokens::kMissing) == 0) ++fields;
    return fields;
  }

  RowOrigin OriginOf(const Tokens::Row& row) {
    const std::size_t start = tokens_.StartOf(row.first);
    const std::size_t end = dialect_.NextLine(cursor_->window().text, tokens_.EndOf(row, dialect_));
    RowOrigin origin{.line = cursor_->LinesBefore(start),
                     .text = std::string(cursor_->held().substr(start, end - start))};
    if (row.is_broken()) {
      AppendCsvField(origin.text.substr(0, tokens_.EndOf(row, dialect_) - start), origin.values);
      return origin;
    }
    for (std::uint32_t i = 0; i < row.fields; ++i) {
      if (i > 0) origin.values += ',';
      AppendCsvField(tokens_.ValueAt(row.first + i, cursor_->window().text, dialect_),
                     origin.values);
    }
    return origin;
  }

  template <bool EmptyIsNull>
  [[gnu::noinline]] Column Gather(const ColumnRequest& request, ColumnBuffer& buffer) {
    const char* const text = cursor_->window().text.data();
    const std::uint32_t* const starts = tokens_.starts.data() + request.index;
    const std::size_t gap = dialect_.delimiter.size();
    const int quote = dialect_.quote ? *dialect_.quote : INT_MIN;
    auto* const values = buffer.Start<std::string_view>(firsts_.size());
    std::uint8_t* present = buffer.present.Resize(firsts_.size());
    const std::span<const std::uint32_t> firsts = firsts_;
    std::size_t count = 0;
    // Most columns have no quotes and no NULLs, and take half the work until the first one.
    for (; EmptyIsNull && count < firsts.size(); ++count) {
      const std::uint32_t* const field = starts + firsts[count];
      const std::size_t size = field[1] - field[0] - gap;
      if ((field[0] | field[1]) > Tokens::kOffset || size == 0 || text[field[0]] == quote) break;
      values[count] = {text + field[0], size};
    }
    present = std::fill_n(present, count, 1);
    for (const std::uint32_t first : firsts.subspan(count)) {
      const std::uint32_t start = starts[first];
      if (start > Tokens::kOffset) [[unlikely]] {
        count += * present++ = GatherFlagged(starts + first, values[count]) ? 1 : 0;
        continue;
      }
      const std::size_t quotes = text[start] == quote ? 1 : 0;
      const std::string_view value(
          text + start + quotes, (starts[first + 1] & Tokens::kOffset) - start - gap - 2 * quotes);
      // A number, since a Boolean tempts the compiler into a branch that NULLs would defeat.
      const std::size_t is_value =
          EmptyIsNull ? std::min(value.size(), 1UZ)
                      : static_cast<std::size_t>(!dialect_.MeansNull(value) ||
                                                 (quotes != 0 && !request.is_typed));
      values[count] = value;
      *present++ = static_cast<std::uint8_t>(is_value);
      count += is_value;
    }
    return buffer.View(count);
  }

  [[gnu::noinline]] bool GatherFlagged(const std::uint32_t* start, std::string_view& value) {
    if ((start[0] & Tokens::kMissing) != 0) return false;
    const std::size_t quotes = dialect_.quote ? 1 : 0;
    const char* const text = cursor_->window().text.data();
    const std::string_view field(
        text + (start[0] & Tokens::kOffset) + quotes,
        text + (start[1] & Tokens::kOffset) - dialect_.delimiter.size() - quotes);
    const char* begin = unescaped_end_;
    unescaped_end_ = Unescape(field, dialect_, unescaped_end_);
    value = {begin, unescaped_end_};
    return true;
  }

  const ByteContent& file_;
  const Dialect& dialect_;
  const Preamble& preamble_;
  const Slice slice_;
  const std::vector<ColumnRequest> requests_;
  std::vector<ColumnBuffer> buffers_;
  const std::size_t width_;
  const std::size_t batch_rows_;
  const std::size_t window_bytes_ =
      std::clamp(width_ * batch_rows_ * kTypicalFieldBytes, kWindowBytes, 64 * kWindowBytes);

  std::int64_t begin_ = kNowhere;
  std::unique_ptr<TextCursor> cursor_;
  Tokens tokens_;
  std::size_t scanned_starts_ = 0;  // Those after them belong to the padded rows of one batch.
  bool is_utf8_ = true;
  std::size_t next_row_ = 0;
  Array<std::uint32_t> firsts_;  // Of the rows in the batch.
  Buffer unescaped_;
  char* unescaped_end_ = nullptr;
  Oddities oddities_;
  std::int64_t trailing_blanks_ = 0;
};

class TextFile final : public RowFile {
 public:
  TextFile(SharedContent file, Dialect dialect, Preamble preamble)
      : file_(std::move(file)), dialect_(std::move(dialect)), preamble_(std::move(preamble)) {}

  [[nodiscard]] const Schema& schema() const override { return preamble_.schema; }
  [[nodiscard]] std::int64_t size() const override { return file_->extent().bytes; }

  [[nodiscard]] std::vector<std::string> Warnings() const override { return preamble_.warnings; }

  [[nodiscard]] std::vector<Slice> Split(std::int64_t bytes) const override {
    return SplitText(*file_, std::ssize(preamble_.text), bytes);
  }

  [[nodiscard]] std::unique_ptr<SliceReader> Read(
      const Slice& slice, const std::vector<ColumnRequest>& columns) const override {
    return std::make_unique<TextSliceReader>(*file_, dialect_, preamble_, slice, columns);
  }

 private:
  SharedContent file_;
  Dialect dialect_;
  Preamble preamble_;
};

class TextReader final : public ReadFormat {
 public:
  explicit TextReader(Dialect dialect) : dialect_(std::move(dialect)) {}

  [[nodiscard]] Result<std::shared_ptr<const RowFile>> OpenContent(
      SharedContent file, const Schema* /*known*/) const override {
    Preamble preamble = HAUL_TRY(Preamble::Read(*file, dialect_));
    return std::make_shared<TextFile>(std::move(file), dialect_, std::move(preamble));
  }

  [[nodiscard]] std::string_view place_name() const override { return "line"; }

  [[nodiscard]] std::string Signature() const override {
    return fmt::format("DelimitedText {:?} {:?} {:?} {:?} {:?} {} {} {}", dialect_.delimiter,
                       dialect_.row_delimiter, dialect_.quote.value_or('\0'),
                       dialect_.escape.value_or('\0'), dialect_.null_value, dialect_.has_header,
                       dialect_.skip_lines, dialect_.skips_empty_rows);
  }

 private:
  Dialect dialect_;
};

}  // namespace

std::shared_ptr<const ReadFormat> NewTextReader(Dialect dialect) {
  return std::make_shared<TextReader>(std::move(dialect));
}

}  // namespace haul::delimited
