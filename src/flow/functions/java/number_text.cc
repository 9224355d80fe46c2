#include "flow/functions/java/number_text.h"

#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "base/text.h"

namespace haul::flow::java {
namespace {

/// from_chars takes no plus.
std::string_view WithoutPlus(std::string_view text) {
  return text.starts_with('+') && !text.starts_with("+-") ? text.substr(1) : text;
}

}  // namespace

std::string_view TrimControls(std::string_view text) {
  const auto is_blank = [](char c) { return static_cast<unsigned char>(c) <= ' ' || c == '\x7f'; };
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::optional<bool> ParseBoolean(std::string_view text) {
  const auto is_it = [word = TrimControls(text)](std::string_view known) {
    return EqualsIgnoringCase(word, known);
  };
  if (std::ranges::any_of(std::array{"true", "t", "yes", "y", "1"}, is_it)) return true;
  if (std::ranges::any_of(std::array{"false", "f", "no", "n", "0"}, is_it)) return false;
  return std::nullopt;
}

std::optional<std::int64_t> ParseLong(std::string_view text) {
  text = WithoutPlus(TrimControls(text));
  std::int64_t number = 0;
  const auto [end, error] = fast_float::from_chars(text.data(), text.data() + text.size(), number);
  if (error == std::errc::result_out_of_range) return std::nullopt;
  std::string_view rest = text.substr(static_cast<std::size_t>(end - text.data()));
  if (error == std::errc() && rest.empty()) return number;
  if (error != std::errc()) Consume(rest, "-");
  if (!Consume(rest, ".") || !std::ranges::all_of(rest, IsDigit)) return std::nullopt;
  return number;
}

template <typename Floating>
std::optional<Floating> ParseFloating(std::string_view text) {
  text = WithoutPlus(TrimControls(text));
  Floating number = 0;
  const auto [end, error] = fast_float::from_chars(text.data(), text.data() + text.size(), number);
  if (error == std::errc::invalid_argument || text.ends_with(')')) return std::nullopt;
  const std::string_view rest = text.substr(static_cast<std::size_t>(end - text.data()));
  // Java reads its own literals, such as 1.5f.
  const bool is_suffix = rest.size() == 1 && std::string_view("dDfF").contains(rest);
  return rest.empty() || is_suffix ? std::optional(number) : std::nullopt;
}

template <typename Floating>
ShortestDigits ShortestDigits::Of(Floating number) {
  std::array<char, 32> buffer{};
  const char* end = std::to_chars(buffer.data(), buffer.data() + buffer.size(), std::abs(number),
                                  std::chars_format::scientific)
                        .ptr;
  const std::string_view text(buffer.data(), end);
  const std::size_t mark = text.find('e');
  ShortestDigits shortest{.digits = std::string(text.substr(0, mark))};
  if (mark > 1) shortest.digits.erase(1, 1);
  std::from_chars(WithoutPlus(text.substr(mark + 1)).data(), end, shortest.exponent);
  return shortest;
}

template <typename Floating>
std::string FloatingText(Floating number) {
  if (std::isnan(number)) return "NaN";
  const std::string sign = std::signbit(number) ? "-" : "";
  if (std::isinf(number)) return sign + "Infinity";
  auto [digits, exponent] = ShortestDigits::Of(number);
  const bool is_plain = exponent >= -3 && exponent < 7;
  if (is_plain && exponent < 0) digits.insert(0, static_cast<std::size_t>(-exponent), '0');
  const std::size_t whole = is_plain && exponent > 0 ? static_cast<std::size_t>(exponent) + 1 : 1;
  digits.resize(std::max(digits.size(), whole + 1), '0');
  digits.insert(whole, ".");
  return is_plain ? sign + digits : fmt::format("{}{}E{}", sign, digits, exponent);
}

template std::optional<float> ParseFloating(std::string_view);
template std::optional<double> ParseFloating(std::string_view);
template std::string FloatingText(float);
template std::string FloatingText(double);
template ShortestDigits ShortestDigits::Of(double);

}  // namespace haul::flow::java
