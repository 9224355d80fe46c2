#include "base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <random>
#include <utility>
#include <vector>

namespace haul {
namespace {

constexpr std::size_t kLongestQuote = 120;

std::size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::ranges::iota(row, 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 0; j < b.size(); ++j) {
      const std::size_t replace = diagonal + (ToLower(letter) == ToLower(b[j]) ? 0 : 1);
      diagonal = std::exchange(row[j + 1], std::min({replace, row[j] + 1, row[j + 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::string ToLower(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = ToLower(c);
  return lower;
}

bool EqualsIgnoringCase(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, [](char x, char y) { return ToLower(x) == ToLower(y); });
}

std::string_view Trim(std::string_view text) {
  constexpr std::string_view kBlanks = " \t\r\n";
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(kBlanks)));
  return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

std::string Quote(std::string_view text) {
  if (text.size() <= kLongestQuote) return fmt::format("{:?}", text);
  std::size_t cut = kLongestQuote;
  while (cut > kLongestQuote - 3 && (text[cut] & 0xC0) == 0x80) --cut;
  return fmt::format("{:?}...", text.substr(0, cut));
}

void AppendCsvField(std::string_view text, std::string& line) {
  const std::size_t start = line.size();
  line.resize_and_overwrite(start + 2 * text.size() + 2, [&](char* begin, std::size_t /*room*/) {
    char* to = begin + start;
    *to++ = '"';
    for (const char c : text) {
      *to = '"';
      to += c == '"' ? 1 : 0;
      *to++ = c;
    }
    *to++ = '"';
    return to - begin;
  });
}

std::string Suggest(std::string_view name, std::span<const std::string> candidates) {
  if (candidates.empty()) return "There are none.";
  const auto distance = [&](std::string_view candidate) {
    return EditDistance(name.substr(0, kLongestQuote), candidate.substr(0, kLongestQuote));
  };
  const std::string& nearest = *std::ranges::min_element(candidates, {}, distance);
  if (distance(nearest) <= std::min(name.size() / 2, 2 + name.size() / 8)) {
    return fmt::format("Did you mean {}?", Quote(nearest));
  }
  constexpr std::size_t kMostListed = 12;
  std::string list;
  for (const std::string& candidate : candidates.first(std::min(candidates.size(), kMostListed))) {
    list += (list.empty() ? "" : ", ") + Quote(candidate);
  }
  return fmt::format("There {} {}{}.", candidates.size() == 1 ? "is only" : "are", list,
                     candidates.size() > kMostListed ? " and more" : "");
}

std::string Count(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", fmt::group_digits(count), noun, count == 1 ? "" : "s");
}

std::string ByteSize(double bytes) {
  if (bytes < 1000) return fmt::format("{:.0f} B", bytes);
  for (const char* unit : {"kB", "MB", "GB"}) {
    bytes /= 1000;
    if (bytes < 1000) return fmt::format("{:.1f} {}", bytes, unit);
  }
  return fmt::format("{:.1f} TB", bytes / 1000);
}

std::string NewGuid() {
  thread_local std::random_device source;
  const std::array<unsigned, 4> bits = {source(), source(), source(), source()};
  return fmt::format("{:08x}-{:04x}-4{:03x}-{:04x}-{:04x}{:08x}", bits[0], bits[1] >> 16,
                     bits[1] & 0xFFF, (bits[2] >> 18) | 0x8000, bits[2] & 0xFFFF, bits[3]);
}

}  // namespace haul
