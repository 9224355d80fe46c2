// Text becomes bit masks, one bit a byte and 64 at a time; the rest is arithmetic on the masks.

#include "format/delimited/simd.h"

#include <bit>

#include "format/delimited/tokens.h"

// Highway includes this file again for each kind of processor.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "format/delimited/simd.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace haul::delimited::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using Mask = std::uint64_t;
constexpr std::size_t kBlock = 64;
constexpr hn::CappedTag<std::uint8_t, kBlock> kBytes;

template <typename... Char>
HWY_INLINE Mask Find(const char* block, Char... wanted) {
  Mask found = 0;
  for (std::size_t i = 0; i < kBlock; i += hn::Lanes(kBytes)) {
    const auto bytes = hn::LoadU(kBytes, reinterpret_cast<const std::uint8_t*>(block) + i);
    found |= (hn::BitsFromMask(kBytes,
                               hn::Eq(bytes, hn::Set(kBytes, static_cast<std::uint8_t>(wanted)))) |
              ...)
             << i;
  }
  return found;
}

HWY_INLINE Mask FirstBits(std::size_t count) {
  return count >= kBlock ? ~Mask{0} : (Mask{1} << count) - 1;
}

/// Moves each bit to the next byte, across blocks.
HWY_INLINE Mask Following(Mask bits, Mask& carry) {
  return bits << 1 | std::exchange(carry, bits >> 63);
}

/// Each bit becomes the parity of itself and all before it.
HWY_INLINE Mask RunningParity(Mask bits) {
  bits ^= bits << 1;
  bits ^= bits << 2;
  bits ^= bits << 4;
  bits ^= bits << 8;
  bits ^= bits << 16;
  return bits ^ bits << 32;
}

/// The bytes that follow an escape character which is not itself escaped.
HWY_INLINE Mask Escaped(Mask escapes, Mask& carry) {
  constexpr Mask kEven = 0x5555555555555555;
  escapes &= ~carry;
  const Mask run_starts = escapes & ~(escapes << 1);
  // Adding a run's first bit to it clears the run, which picks out those that start on even bits.
  const Mask even_runs = escapes & ~(escapes + (run_starts & kEven));
  return Following((even_runs & kEven) | (escapes & ~even_runs & ~kEven), carry);
}

/// Writes `base` plus the position of each bit, and up to 16 entries of rubbish.
HWY_INLINE void WritePositions(Mask bits, std::uint32_t base, std::uint32_t* to) {
  const int count = std::popcount(bits);
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3_DL
  constexpr hn::FixedTag<std::uint32_t, 16> kWords;
  auto positions = hn::Compress(
      hn::Iota(kBytes, 0), hn::LoadMaskBits(kBytes, reinterpret_cast<const std::uint8_t*>(&bits)));
  for (int done = 0;; done += 16) {
    const auto next = hn::PromoteTo(kWords, hn::LowerHalf(hn::LowerHalf(positions)));
    hn::StoreU(hn::Add(next, hn::Set(kWords, base)), kWords, to + done);
    if (done + 16 >= count) return;
    positions = hn::SlideDownBlocks<1>(kBytes, positions);
  }
#else
  for (int done = 0;; done += 12) {
#pragma GCC unroll 12
    for (int i = 0; i < 12; ++i, bits &= bits - 1) {
      to[done + i] = base + static_cast<std::uint32_t>(std::countr_zero(bits));
    }
    if (done + 12 >= count) return;
  }
#endif
}

struct Block {
  Mask row_ends = 0;    // Both bytes of a CR LF.
  Mask separators = 0;  // Row ends and delimiters.
  Mask escapes = 0;
  Mask misplaced = 0;  // Quotes that neither open nor close a whole field.
};

/// Finds the structure of one block after another.
class Classifier {
 public:
  explicit Classifier(const Dialect& dialect)
      : delimiter_(dialect.delimiter[0]),
        quote_(dialect.quote),
        escape_(dialect.distinct_escape()),
        other_row_end_(dialect.has_lines() ? std::nullopt
                                           : std::optional(dialect.row_delimiter[0])),
        lone_cr_(dialect.takes_lone_cr() ? ~Mask{0} : 0),
        lone_lf_(dialect.takes_lone_lf() ? ~Mask{0} : 0) {}

  [[nodiscard]] bool in_quotes() const { return inside_ != 0; }

  HWY_INLINE Block Next(const char* text, Mask valid) {
    Block block{.row_ends = RowEnds(text) & valid};
    Mask delimiters = Find(text, delimiter_) & valid;
    Mask quotes = quote_ ? Find(text, *quote_) & valid : 0;
    if (escape_) {
      const Mask escapes = Find(text, *escape_) & valid;
      Mask& escapable = quote_ ? quotes : delimiters;
      block.escapes = Escaped(escapes, after_escape_) & (escapes | escapable);
      escapable &= ~block.escapes;
    }
    const Mask inside = RunningParity(quotes) ^ inside_;
    inside_ = 0 - (inside >> 63);
    block.row_ends &= ~inside;
    block.separators = (delimiters & ~inside) | block.row_ends;

    // A doubled quote is a closing quote and then an opening one.
    const Mask opening = quotes & inside;
    const Mask after_closing = Following(quotes & ~inside, after_closing_);
    const Mask after_separator = Following(block.separators, after_separator_);
    block.misplaced = (opening & ~(after_separator | after_closing)) |
                      (after_closing & ~(block.separators | opening) & valid);
    if (quote_) block.escapes = (block.escapes & inside) | (opening & after_closing);
    return block;
  }

 private:
  HWY_INLINE Mask RowEnds(const char* text) {
    if (other_row_end_) return Find(text, *other_row_end_);
    if ((lone_cr_ & lone_lf_) != 0) return Find(text, '\r', '\n');
    const Mask cr = Find(text, '\r');
    const Mask lf = Find(text, '\n');
    return (cr & (lone_cr_ | Find(text + 1, '\n'))) | (lf & (lone_lf_ | Following(cr, after_cr_)));
  }

  char delimiter_;
  std::optional<char> quote_;
  std::optional<char> escape_;
  std::optional<char> other_row_end_;
  Mask lone_cr_;
  Mask lone_lf_;
  Mask inside_ = 0;
  Mask after_escape_ = 0;
  Mask after_closing_ = 0;
  Mask after_separator_ = 1;
  Mask after_cr_ = 0;
};

/// Turns rows that hold only the entry at which they end into real ones, without the blank.
HWY_INLINE void CompleteRows(Tokens& tokens) {
  Tokens::Row* kept = tokens.rows.begin();
  std::uint32_t first = 0;
  for (const Tokens::Row& row : tokens.rows) {
    const std::uint32_t next = row.first;
    *kept = {.first = first, .fields = next - first};
    kept += tokens.StartOf(next) - tokens.StartOf(first) > 1 ? 1 : 0;
    first = next;
  }
  tokens.rows.SetEnd(kept);
  tokens.consumed = tokens.StartOf(first);
}

bool Scan(const Window& window, const Dialect& dialect, Tokens& tokens) {
  const std::string_view text = window.text;
  Classifier classifier(dialect);
  // Room for the worst case costs nothing: pages that are never written are never mapped.
  std::uint32_t* const starts = tokens.starts.Resize(text.size() + kBlock);
  Tokens::Row* row = tokens.rows.Resize(text.size() + kBlock);
  starts[0] = 0;
  std::uint32_t field = 0;  // The entry of the field in which the block starts.
  Mask misplaced = 0;
  for (std::size_t at = 0; at < text.size(); at += kBlock) {
    const Block block = classifier.Next(text.data() + at, FirstBits(text.size() - at));
    const auto field_at_first = [&](Mask bits) HWY_ATTR {
      return field +
             static_cast<std::uint32_t>(std::popcount(block.separators & (bits ^ (bits - 1))));
    };
    misplaced |= block.misplaced;
    WritePositions(block.separators, static_cast<std::uint32_t>(at + 1), starts + field + 1);
    for (Mask bits = block.escapes; bits != 0; bits &= bits - 1) {
      starts[field_at_first(bits)] |= Tokens::kEscaped;
    }

    // Two rows are written whether or not there are any, which spares a branch on most blocks.
    const Mask second = block.row_ends & (block.row_ends - 1);
    row[0].first = field_at_first(block.row_ends);
    row[1].first = field_at_first(second);
    std::size_t further = 2;
    for (Mask bits = second & (second - 1); bits != 0; bits &= bits - 1) {
      row[further++].first = field_at_first(bits);
    }
    row += std::popcount(block.row_ends);
    field += static_cast<std::uint32_t>(std::popcount(block.separators));
  }
  tokens.starts.Resize(field + 1);
  tokens.rows.SetEnd(row);
  CompleteRows(tokens);
  return misplaced == 0 && !(window.is_last && classifier.in_quotes());
}

std::int64_t CountEnds(std::string_view text) {
  std::int64_t count = 0;
  Mask after_cr = 0;
  for (std::size_t at = 0; at < text.size(); at += kBlock) {
    const Mask cr = Find(text.data() + at, '\r');
    const Mask lf = Find(text.data() + at, '\n');
    count += std::popcount((cr | (lf & ~Following(cr, after_cr))) & FirstBits(text.size() - at));
  }
  return count;
}

HWY_INLINE bool HoldsAny(std::string_view text, const SpecialBytes& bytes) {
  Mask found = 0;
  std::size_t at = 0;
  do {
    found = Find(text.data() + at, bytes[0], bytes[1], bytes[2], bytes[3], bytes[4], bytes[5]) &
            FirstBits(text.size() - at);
    at += kBlock;
  } while (at < text.size() && found == 0);
  return found != 0;
}

void FindAny(std::span<const std::string_view> values, const SpecialBytes& special,
             Array<std::uint32_t>& found) {
  const SpecialBytes bytes = special;  // A copy, which no store can alias.
  found.Clear();
  if (values.empty()) return;
  // Values that lie side by side, as those of a conversion do, take one search for all.
  const char* end = values[0].data();
  std::size_t adjacent = 0;
  for (; adjacent < values.size() && values[adjacent].data() == end; ++adjacent) {
    end += values[adjacent].size();
  }
  if (adjacent == values.size() && !HoldsAny({values[0].data(), end}, bytes)) return;

  std::uint32_t* to = found.Room(values.size());
  for (std::uint32_t i = 0; i < values.size(); ++i) {
    *to = i;
    to += HoldsAny(values[i], bytes) ? 1 : 0;
  }
  found.SetEnd(to);
}

/// Copies `text`, but leaves each `a` or `b` to `handle(from, to)`, which advances both.
template <typename Handle>
HWY_INLINE char* CopyAround(std::string_view text, char a, char b, char* to, Handle handle) {
  const char* from = text.data();
  for (const char* const end = from + text.size(); from < end;) {
    const auto left = static_cast<std::size_t>(end - from);
    const auto plain =
        static_cast<std::size_t>(std::countr_zero(Find(from, a, b) | ~FirstBits(left)));
    std::memcpy(to, from, kBlock);
    from += plain;
    to += plain;
    if (plain < kBlock && from < end) handle(from, to);
  }
  return to;
}

char* RemoveEscapes(std::string_view field, const Dialect& dialect, char* start) {
  const char escapable = dialect.escapable();
  const char escape = dialect.escape.value_or(escapable);
  const char* const last = field.data() + field.size() - 1;
  return CopyAround(field, escape, dialect.quote.value_or(escape), start,
                    [&](const char*& from, char*& to) {
                      if (from < last && (from[1] == escapable || from[1] == from[0])) ++from;
                      *to++ = *from++;
                    });
}

char* AddEscapes(std::string_view value, char escape, char escapable, char* start) {
  return CopyAround(value, escape, escapable, start, [&](const char*& from, char*& to) {
    *to++ = escape;
    *to++ = *from++;
  });
}

}  // namespace
}  // namespace haul::delimited::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace haul::delimited {

HWY_EXPORT(Scan);
HWY_EXPORT(CountEnds);
HWY_EXPORT(FindAny);
HWY_EXPORT(RemoveEscapes);
HWY_EXPORT(AddEscapes);

bool ScanQuickly(const Window& window, const Dialect& dialect, Tokens& tokens) {
  if (dialect.delimiter.size() > 1 || (!dialect.has_lines() && dialect.row_delimiter.size() > 1)) {
    return false;
  }
  return HWY_DYNAMIC_DISPATCH(Scan)(window, dialect, tokens);
}

char* Unescape(std::string_view field, const Dialect& dialect, char* to) {
  return HWY_DYNAMIC_DISPATCH(RemoveEscapes)(field, dialect, to);
}

char* Escape(std::string_view value, char escape, char escapable, char* to) {
  return HWY_DYNAMIC_DISPATCH(AddEscapes)(value, escape, escapable, to);
}

std::int64_t CountLineEnds(std::string_view text) { return HWY_DYNAMIC_DISPATCH(CountEnds)(text); }

void FindSpecial(std::span<const std::string_view> values, const SpecialBytes& bytes,
                 Array<std::uint32_t>& found) {
  HWY_DYNAMIC_DISPATCH(FindAny)(values, bytes, found);
}

}  // namespace haul::delimited
#endif
