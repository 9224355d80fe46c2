// escape and unescape, by the rules of Apache Commons Text, whose formats ADF names.

#include <fmt/format.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "flow/functions/characters.h"
#include "flow/functions/table.h"

namespace haul::flow {
namespace {

using icu::UnicodeString;
using Text = std::string_view;

constexpr Text kControls = "\b\t\n\f\r";
constexpr Text kControlLetters = "btnfr";

constexpr auto kEntities = std::to_array<std::pair<char, Text>>(
    {{'"', "&quot;"}, {'&', "&amp;"}, {'<', "&lt;"}, {'>', "&gt;"}, {'\'', "&apos;"}});

/// `marked` are the printable characters that get a backslash.
std::string Backslash(Text text, Text marked) {
  const UnicodeString wide = UnicodeString::fromUTF8(text);
  std::string escaped;
  for (const char16_t unit : std::u16string_view(wide)) {
    const char c = unit < 0x80 ? static_cast<char>(unit) : '\0';
    if (const std::size_t control = kControls.find(c); control != Text::npos) {
      escaped += {'\\', kControlLetters[control]};
    } else if (c < ' ') {
      escaped += fmt::format("\\u{:04X}", static_cast<unsigned>(unit));
    } else {
      if (marked.contains(c)) escaped += '\\';
      escaped += c;
    }
  }
  return escaped;
}

/// The number that all of `digits` spells.
std::optional<std::int32_t> CodeIn(Text digits, int base) {
  std::int32_t code = 0;
  const auto [end, error] =
      std::from_chars(digits.data(), digits.data() + digits.size(), code, base);
  const bool is_whole = error == std::errc() && end == digits.data() + digits.size();
  return is_whole && code >= 0 && code <= 0x10FFFF ? std::optional(code) : std::nullopt;
}

std::string Unbackslash(Text text) {
  UnicodeString plain;  // An escape may be half of a character.
  while (!text.empty()) {
    const bool is_escape = Consume(text, "\\") && !text.empty();
    const Text character = TakeCharacter(text);
    const auto code = is_escape && character == "u" && text.size() >= 4
                          ? CodeIn(text.substr(0, 4), 16)
                          : std::nullopt;
    if (code) {
      plain.append(static_cast<char16_t>(*code));
      text.remove_prefix(4);
    } else if (is_escape && kControlLetters.contains(character)) {
      plain.append(static_cast<char16_t>(kControls[kControlLetters.find(character)]));
    } else {
      plain.append(UnicodeString::fromUTF8(character));
    }
  }
  return plain.toUTF8String<std::string>();
}

std::string EscapeXml(Text text) {
  std::string escaped;
  for (const char c : text) {
    const auto* entity = std::ranges::find(kEntities, c, &std::pair<char, Text>::first);
    escaped += entity == kEntities.end() ? Text(&c, 1) : entity->second;
  }
  return escaped;
}

/// Of an entity, from its `&` to its `;`.
std::optional<std::int32_t> CodeOf(Text entity) {
  const auto* named = std::ranges::find(kEntities, entity, &std::pair<char, Text>::second);
  if (named != kEntities.end()) return named->first;
  if (!Consume(entity, "&#") || !entity.ends_with(';')) return std::nullopt;
  entity.remove_suffix(1);
  const bool is_hex = Consume(entity, "x") || Consume(entity, "X");
  return CodeIn(entity, is_hex ? 16 : 10);
}

std::string UnescapeXml(Text text) {
  constexpr std::size_t kLongestEntity = 12;
  std::string plain;
  while (!text.empty()) {
    Text entity = text.substr(0, text.starts_with('&') ? kLongestEntity : 0);
    entity = entity.substr(0, entity.find(';') + 1);
    if (const std::optional<std::int32_t> code = CodeOf(entity)) {
      UnicodeString(*code).toUTF8String(plain);
      text.remove_prefix(entity.size());
    } else {
      plain += TakeCharacter(text);
    }
  }
  return plain;
}

template <bool Undoes>
Result<Term> Escape(FunctionCall& call) {
  const std::string format =
      ToLower(HAUL_TRY(call.Constant(1)).value_or("json").get<std::string>());
  call.arguments().pop_back();
  if (format == "xml") return call.Native(Undoes ? UnescapeXml : EscapeXml);
  if (format != "json" && format != "java" && format != "ecmascript") {
    return Mistake(fmt::format("haul cannot {} for {}", call.name(), Quote(format)),
                   "It has 'json', 'java', 'ecmascript' and 'xml'.", Fault::kUnsupported);
  }
  std::string marked = R"("\)";
  if (format != "java") marked += format == "json" ? "/" : "/'";
  call.arguments().push_back(Term::Text(marked));
  return call.Native(
      [](Text text, Text set) { return Undoes ? Unbackslash(text) : Backslash(text, set); });
}

}  // namespace

void AddEscapes(FunctionTable& table) {
  table.Add("escape", "string, string", Escape<false>);
  table.Add("unescape", "string, string", Escape<true>);
}

}  // namespace haul::flow
