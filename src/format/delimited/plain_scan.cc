#include <array>

#include "format/delimited/tokens.h"

namespace haul::delimited {
namespace {

class PlainScanner {
 public:
  PlainScanner(const Window& window, const Dialect& dialect, std::size_t width, Tokens& tokens)
      : text_(window.text),
        is_last_(window.is_last),
        dialect_(dialect),
        escape_(dialect.distinct_escape()),
        width_(width),
        tokens_(tokens) {
    for (const char c : {dialect.delimiter[0], dialect.written_row_end()[0], '\r', '\n',
                         dialect.escape.value_or('\n')}) {
      may_end_field_.at(static_cast<std::uint8_t>(c)) = true;
    }
  }

  void Scan(std::size_t most_rows) {
    tokens_.starts.Clear();
    tokens_.rows.Clear();
    do {
      while (const std::size_t blank = dialect_.RowEndAt(text_.substr(at_))) at_ += blank;
      tokens_.consumed = at_;
    } while (at_ < text_.size() && tokens_.rows.size() < most_rows && ScanRow());
  }

 private:
  /// False if the row does not end in this window.
  bool ScanRow() {
    const auto first = static_cast<std::uint32_t>(tokens_.starts.size());
    for (std::uint32_t fields = 1; at_ < text_.size(); ++fields) {
      const std::size_t start = at_;
      has_escape_ = false;
      if (text_[at_] != dialect_.quote) {
        SkipBare();
      } else if (!SkipQuoted()) {
        return is_last_ && AddBroken(first, start, Tokens::kUnclosedQuote);
      }
      if (AtDelimiter()) {
        AddStart(start, has_escape_);
        at_ += dialect_.delimiter.size();
      } else if (const std::size_t row_end = dialect_.RowEndAt(text_.substr(at_))) {
        AddStart(start, has_escape_);
        EndRow(first, fields, at_, at_ + row_end);
        return true;
      } else {
        return at_ < text_.size() && AddBroken(first, start, Tokens::kTextAfterQuote);
      }
    }
    return false;
  }

  void SkipBare() {
    for (; at_ < text_.size(); ++at_) {
      if (!may_end_field_[static_cast<std::uint8_t>(text_[at_])]) continue;
      if (!dialect_.quote && SkipEscape()) continue;
      if (AtDelimiter() || dialect_.RowEndAt(text_.substr(at_)) != 0) return;
    }
  }

  bool SkipQuoted() {
    const char quote = text_[at_];
    for (++at_; at_ < text_.size(); ++at_) {
      if (SkipEscape() || text_[at_] != quote) continue;
      ++at_;
      if (at_ == text_.size() || text_[at_] != quote) return true;
      has_escape_ = true;
    }
    return false;
  }

  /// Moves from an escape character to the one that it protects.
  bool SkipEscape() {
    if (text_[at_] != escape_ || at_ + 1 == text_.size() ||
        (text_[at_ + 1] != escape_ && text_[at_ + 1] != dialect_.escapable())) {
      return false;
    }
    has_escape_ = true;
    ++at_;
    return true;
  }

  /// Ends the row with the line of its broken quote, so that the quote swallows no good rows. Lines
  /// up to the next quote that are too short to be rows are likely the rest of its field.
  bool AddBroken(std::uint32_t first, std::size_t quote, std::uint32_t flaw) {
    std::size_t next = dialect_.NextLine(text_, quote);
    while (next <= at_ && next < text_.size()) {
      const std::size_t after = dialect_.NextLine(text_, next);
      if (CountFields(text_.substr(next, after - next)) >= width_) break;
      next = after;
    }
    std::size_t end = next - 1;
    while (dialect_.RowEndAt(text_.substr(end - 1)) == next - end + 1 ||
           dialect_.RowEndAt(text_.substr(end)) == 0) {
      --end;
    }
    tokens_.starts.Resize(first);
    AddStart(tokens_.consumed, false);
    EndRow(first, flaw, end, next);
    return true;
  }

  [[nodiscard]] std::size_t CountFields(std::string_view line) const {
    std::size_t fields = 1;
    for (std::size_t at = 0; (at = line.find(dialect_.delimiter, at)) != std::string_view::npos;
         ++fields) {
      at += dialect_.delimiter.size();
    }
    return fields;
  }

  void EndRow(std::uint32_t first, std::uint32_t fields, std::size_t end, std::size_t next) {
    AddStart(end + dialect_.delimiter.size(), false);
    tokens_.rows.Push({.first = first, .fields = fields});
    at_ = next;
  }

  void AddStart(std::size_t offset, bool has_escape) {
    tokens_.starts.Push(static_cast<std::uint32_t>(offset) | (has_escape ? Tokens::kEscaped : 0));
  }

  [[nodiscard]] bool AtDelimiter() const {
    const std::string& delimiter = dialect_.delimiter;
    if (text_.size() - at_ < delimiter.size()) return false;
    for (std::size_t i = 0; i < delimiter.size(); ++i) {
      if (text_[at_ + i] != delimiter[i]) return false;
    }
    return true;
  }

  std::string_view text_;
  bool is_last_;
  const Dialect& dialect_;
  std::optional<char> escape_;
  std::size_t width_;
  Tokens& tokens_;
  std::array<bool, 256> may_end_field_{};
  std::size_t at_ = 0;
  bool has_escape_ = false;
};

}  // namespace

void ScanPlainly(const Window& window, const Dialect& dialect, std::size_t width, Tokens& tokens,
                 std::size_t most_rows) {
  PlainScanner(window, dialect, width, tokens).Scan(most_rows);
}

}  // namespace haul::delimited
