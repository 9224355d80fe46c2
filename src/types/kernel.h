#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "types/column.h"

namespace haul {

/// How the conversion of one value went.
enum class Verdict : std::uint8_t {
  kExact,
  kLossy,  ///< There is a result, but it lost digits, a time of day or an offset.
  kMalformed,
  kOutOfRange,
  kDigitGroups,  ///< Such as `1,5` in en-US.
  kDayFirst,     ///< A date that only reads day-first, where no format or culture says so.
  kTooLong,      ///< For its column in a database.
};

struct Flaw {
  std::size_t index;  ///< Among the column's present values.
  Verdict verdict;
};

/// Converts a column's present values into `out`. One that fails gets a Flaw and a harmless value.
using Kernel = std::function<void(const Column& in, ColumnBuffer& out, std::vector<Flaw>& flaws)>;

/// A kernel from `Verdict convert(In, Out&)`.
template <typename In, typename Out, typename Convert>
Kernel EachValue(Convert convert) {
  return [convert = std::move(convert)](const Column& in, ColumnBuffer& out,
                                        std::vector<Flaw>& flaws) {
    Out* result = out.Start<Out>(in.count);
    const std::span<const In> values = in.values<In>();
    for (std::size_t i = 0; i < values.size(); ++i) {
      const Verdict verdict = convert(values[i], result[i]);
      if (verdict != Verdict::kExact) [[unlikely]] {
        if (verdict != Verdict::kLossy) result[i] = Out{};
        flaws.push_back({.index = i, .verdict = verdict});
      }
    }
  };
}

/// A kernel from `char* write(In, char* to)`, which writes at most `longest` bytes.
template <typename In, typename Write>
Kernel EachToText(std::size_t longest, Write write) {
  return [longest, write = std::move(write)](const Column& in, ColumnBuffer& out,
                                             std::vector<Flaw>& /*flaws*/) {
    auto* result = out.Start<std::string_view>(in.count);
    char* to = out.text.Allocate(in.count * longest);
    for (const In& value : in.values<In>()) {
      char* end = write(value, to);
      *result++ = {to, end};
      to = end;
    }
  };
}

/// A kernel from `Verdict rewrite(std::string_view, char*& to)`, which advances `to` by at most
/// twice the text's size plus `extra`.
template <typename Rewrite>
Kernel EachText(std::size_t extra, Rewrite rewrite) {
  return [extra, rewrite = std::move(rewrite)](const Column& in, ColumnBuffer& out,
                                               std::vector<Flaw>& flaws) {
    const std::span<const std::string_view> texts = in.values<std::string_view>();
    std::size_t room = 0;
    for (const std::string_view text : texts) room += 2 * text.size() + extra;
    auto* result = out.Start<std::string_view>(in.count);
    char* to = out.text.Allocate(room);
    for (std::size_t i = 0; i < texts.size(); ++i) {
      const char* start = to;
      const Verdict verdict = rewrite(texts[i], to);
      result[i] = {start, to};
      if (verdict != Verdict::kExact) flaws.push_back({.index = i, .verdict = verdict});
    }
  };
}

}  // namespace haul
