#include "flow/functions/java/regex.h"

#include <fmt/format.h>
#include <unicode/regex.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.h"
#include "flow/functions/java/locale.h"

namespace haul::flow::java {
namespace {

constexpr std::int32_t kMostSteps = 20'000;  // Of about 10,000 operations each.

struct AsciiClass {
  std::string_view name;
  std::string_view members;
};

// In Java these are ASCII's, and in ICU Unicode's. With a capital letter, each is its opposite.
constexpr auto kAsciiClasses = std::to_array<AsciiClass>({
    {.name = "d", .members = "0-9"},
    {.name = "w", .members = "a-zA-Z_0-9"},
    {.name = "s", .members = R"(\x20\t-\r)"},
    {.name = "p{Lower}", .members = "a-z"},
    {.name = "p{Upper}", .members = "A-Z"},
    {.name = "p{Alpha}", .members = "a-zA-Z"},
    {.name = "p{Digit}", .members = "0-9"},
    {.name = "p{Alnum}", .members = "a-zA-Z0-9"},
    {.name = "p{Punct}", .members = R"(\x21-\x2f\x3a-\x40\x5b-\x60\x7b-\x7e)"},
    {.name = "p{Graph}", .members = R"(\x21-\x7e)"},
    {.name = "p{Print}", .members = R"(\x20-\x7e)"},
    {.name = "p{Blank}", .members = R"(\x20\t)"},
    {.name = "p{Cntrl}", .members = R"(\x00-\x1f\x7f)"},
    {.name = "p{XDigit}", .members = "0-9a-fA-F"},
    {.name = "p{Space}", .members = R"(\x20\t-\r)"},
});

/// Takes what follows a backslash, and gives the escape as ICU must have it.
std::string TakeEscape(std::string_view& rest, bool is_in_class) {
  for (const auto& [name, members] : kAsciiClasses) {
    if (ToLower(rest.front()) != name.front() || !rest.substr(1).starts_with(name.substr(1)))
      continue;
    const bool is_opposite = rest.front() != name.front();
    rest.remove_prefix(name.size());
    // To ICU, a dash after a class would subtract the next.
    const bool has_dash = is_in_class && Consume(rest, "-");
    return fmt::format("[{}{}]{}", is_opposite ? "^" : "", members, has_dash ? "\\-" : "");
  }
  const std::size_t end = rest.starts_with('Q') ? rest.find("\\E") : 1;
  const std::string_view escape = rest.substr(0, end);
  rest.remove_prefix(escape.size());
  if (escape.starts_with('Q'))
    return fmt::format("\\{}{}", escape, Consume(rest, "\\E") ? "\\E" : "");
  return fmt::format("\\{}", escape);
}

std::string ForIcu(std::string_view rest) {
  std::string pattern;
  int classes = 0;
  while (!rest.empty()) {
    const char c = rest.front();
    rest.remove_prefix(1);
    if (c == '\\' && !rest.empty()) {
      pattern += TakeEscape(rest, classes > 0);
      continue;
    }
    if (c == ':' && classes > 0) pattern += '\\';  // Java has no [:alpha:].
    if (c == '[') ++classes;
    if (c == ']' && classes > 0) --classes;
    pattern += c;
  }
  return pattern;
}

std::string Utf8(const icu::UnicodeString& text) { return text.toUTF8String<std::string>(); }

}  // namespace

class Regex::Search {
 public:
  Search(std::string_view pattern, UErrorCode& status)
      : pattern_(pattern), matcher_(icu::UnicodeString::fromUTF8(ForIcu(pattern)), 0, status) {
    matcher_.setTimeLimit(kMostSteps, status);
  }

  [[nodiscard]] const icu::UnicodeString& text() const { return text_; }

  /// What `use` makes of a matcher on `text`, unless ICU fails.
  template <typename Use>
  auto On(std::string_view text, Use use)
      -> Result<std::invoke_result_t<Use, icu::RegexMatcher&, UErrorCode&>> {
    text_ = icu::UnicodeString::fromUTF8(text);
    UErrorCode status = U_ZERO_ERROR;
    auto found = use(matcher_.reset(text_), status);
    if (U_SUCCESS(status) != 0) return found;
    if (status != U_REGEX_TIME_OUT && status != U_REGEX_STACK_OVERFLOW) {
      return BadArgument(
          fmt::format("the replacement names a group that {} lacks", Quote(pattern_)),
          "Write a plain dollar sign as \\$.");
    }
    return Fail(
        {.fault = Fault::kBadData,
         .message = fmt::format("the regular expression {} backtracks too much on a text of {}",
                                Quote(pattern_), Count(std::ssize(text), "byte")),
         .remedy = "Avoid a repetition inside another."});
  }

 private:
  std::string pattern_;
  icu::UnicodeString text_;
  icu::RegexMatcher matcher_;
};

Result<Regex> Regex::Compile(std::string_view pattern) {
  UErrorCode status = U_ZERO_ERROR;
  Regex regex;
  regex.search_ = std::make_shared<Search>(pattern, status);
  if (U_SUCCESS(status) != 0) return regex;
  std::string cause = ToLower(u_errorName(status));
  std::ranges::replace(cause, '_', ' ');
  return BadArgument(fmt::format("{} is not a regular expression: {}", Quote(pattern),
                                 cause.substr(cause.starts_with("u regex ") ? 8 : 2)));
}

Result<bool> Regex::Matches(std::string_view text) {
  return search_->On(text,
                     [](auto& matcher, auto& status) { return matcher.matches(status) != 0; });
}

Result<bool> Regex::Occurs(std::string_view text) {
  return search_->On(text, [](auto& matcher, auto& status) { return matcher.find(status) != 0; });
}

Result<std::optional<Regex::Texts>> Regex::Groups(std::string_view text) {
  return search_->On(text, [](auto& matcher, auto& status) -> std::optional<Texts> {
    if (matcher.matches(status) == 0) return std::nullopt;
    Texts groups;
    for (int i = 0; i <= matcher.groupCount(); ++i)
      groups.push_back(Utf8(matcher.group(i, status)));
    return groups;
  });
}

Result<std::string> Regex::Extract(std::string_view text, int group) {
  return search_->On(text, [&](auto& matcher, auto& status) {
    const bool is_found = group >= 0 && group <= matcher.groupCount() && matcher.find(status) != 0;
    return is_found ? Utf8(matcher.group(group, status)) : "";
  });
}

Result<std::string> Regex::ReplaceAll(std::string_view text, std::string_view replacement) {
  return search_->On(text, [&](auto& matcher, auto& status) {
    const icu::UnicodeString wanted = icu::UnicodeString::fromUTF8(replacement);
    icu::UnicodeString replaced;
    while (matcher.find(status) != 0) matcher.appendReplacement(replaced, wanted, status);
    return Utf8(matcher.appendTail(replaced));
  });
}

Result<Regex::Texts> Regex::Split(std::string_view text) {
  return search_->On(text, [&](auto& matcher, auto& status) {
    Texts parts;
    std::int32_t start = 0;
    while (matcher.find(status) != 0) {
      if (matcher.end(status) == 0) continue;
      parts.push_back(Utf8(search_->text().tempSubStringBetween(start, matcher.start(status))));
      start = matcher.end(status);
    }
    parts.push_back(Utf8(search_->text().tempSubString(start)));
    return parts;
  });
}

}  // namespace haul::flow::java
