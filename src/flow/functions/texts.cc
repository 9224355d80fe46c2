// Joining, cutting and searching text.

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "flow/functions/characters.h"
#include "flow/functions/table.h"

namespace haul::flow {
namespace {

using enum FlowType::Kind;
using Text = std::string_view;

constexpr std::int32_t kLongestPadded = 1 << 20;

Result<Term> Concat(FunctionCall& call) {
  std::string known;
  for (const Term& part : call.arguments()) {
    if (!part.value || !part.value->is_string()) {
      return call.Yield({.kind = kString}, fmt::format("({})", JoinSql(call.arguments(), " || ")));
    }
    known += part.value->get<std::string>();
  }
  return Term::Text(std::move(known));
}

/// A negative position counts from the end, and 0 is taken for 1.
Text Substring(Text text, std::int32_t position, std::int32_t length) {
  const std::int64_t start =
      position < 0 ? CountCharacters(text) + position : std::max(position - 1, 0);
  return FirstCharacters(AfterCharacters(text, start), length + std::min<std::int64_t>(start, 0));
}

Text Right(Text text, std::int32_t count) {
  return AfterCharacters(text, CountCharacters(text) - count);
}

Text DropRight(Text text, std::int32_t count) {
  return FirstCharacters(text, CountCharacters(text) - count);
}

/// What is before the `count`th delimiter; with a negative count, after that from the end.
Text SubstringIndex(Text text, Text delimiter, std::int32_t count) {
  if (delimiter.empty() || count == 0) return {};
  std::size_t place = count > 0 ? text.find(delimiter) : text.rfind(delimiter);
  for (std::int32_t i = count; i > 1 && place != Text::npos; --i)
    place = text.find(delimiter, place + 1);
  for (std::int32_t i = count; i < -1 && place != Text::npos; ++i) {
    place = place == 0 ? Text::npos : text.rfind(delimiter, place - 1);
  }
  if (place == Text::npos) return text;
  return count > 0 ? text.substr(0, place) : text.substr(place + delimiter.size());
}

std::int32_t Locate(Text part, Text text, std::int32_t from) {
  if (from < 1 || part.empty()) return from < 1 ? 0 : 1;
  const std::size_t place = text.find(part, FirstCharacters(text, from - 1).size());
  return place == Text::npos
             ? 0
             : static_cast<std::int32_t>(CountCharacters(text.substr(0, place)) + 1);
}

Text TrimStart(Text text, Text characters) {
  for (Text rest = text; !rest.empty() && characters.contains(TakeCharacter(rest));) text = rest;
  return text;
}

Text TrimEnd(Text text, Text characters) {
  while (!text.empty()) {
    std::size_t last = text.size() - 1;
    while (last > 0 && !StartsCharacter(text[last])) --last;
    if (!characters.contains(text.substr(last))) break;
    text = text.substr(0, last);
  }
  return text;
}

template <bool AtStart>
Result<std::string> Pad(Text text, std::int32_t length, Text padding) {
  std::int64_t missing = length - CountCharacters(text);
  if (missing <= 0 || padding.empty()) return std::string(FirstCharacters(text, length));
  if (length > kLongestPadded) {
    return Mistake(
        fmt::format("text can be padded to at most {}", Count(kLongestPadded, "character")), {},
        Fault::kBadData);
  }
  std::string filler;
  for (const std::int64_t each = CountCharacters(padding); missing > 0; missing -= each) {
    filler += FirstCharacters(padding, missing);
  }
  return AtStart ? filler.append(text) : filler.insert(0, text);
}

std::string Reverse(Text text) {
  std::string reversed(text.size(), '\0');
  while (!text.empty()) {
    const Text character = TakeCharacter(text);
    character.copy(reversed.data() + text.size(), character.size());
  }
  return reversed;
}

std::vector<Text> Split(Text text, Text delimiter) {
  if (text.empty()) return {text};
  std::vector<Text> parts;
  if (delimiter.empty()) {
    while (!text.empty()) parts.push_back(TakeCharacter(text));
  }
  for (const auto part : std::views::split(text, delimiter)) parts.emplace_back(part);
  return parts;
}

}  // namespace

void AddTexts(FunctionTable& table) {
  table.Add("concat", "string...", Concat);
  table.Add("concatWS", "string, string...", [](FunctionCall& call) {
    return call.Yield({.kind = kString}, fmt::format("concat_ws({})", JoinSql(call.arguments())));
  });
  table.AddSql("length", "string", kInteger, "CAST(length({0}) AS INTEGER)");

  table.AddNative("substring", "string, integer, integer = 2147483647", Substring);
  table.AddNative("substringIndex", "string, string, integer", SubstringIndex);
  table.AddNative("left", "string, integer",
                  [](Text text, std::int32_t count) { return FirstCharacters(text, count); });
  table.AddNative("right", "string, integer", Right);
  table.AddNative("dropLeft", "string, integer",
                  [](Text text, std::int32_t count) { return AfterCharacters(text, count); });
  table.AddNative("dropRight", "string, integer", DropRight);
  table.AddNative("split", "string, string", Split);

  table.AddNative("ltrim", "string, string = ' '", TrimStart);
  table.AddNative("rtrim", "string, string = ' '", TrimEnd);
  table.AddNative("trim", "string, string = ' '",
                  [](Text text, Text set) { return TrimEnd(TrimStart(text, set), set); });
  table.AddNative("lpad", "string, integer, string", Pad<true>);
  table.AddNative("rpad", "string, integer, string", Pad<false>);
  table.AddNative("reverse", "string", Reverse);
  table.AddSql("replace", "string, string, string = ''", kString, "replace({0}, {1}, {2})");
  table.AddSql("translate", "string, string, string", kString, "translate({0}, {1}, {2})");

  table.AddSql("instr", "string, string", kInteger, "CAST(instr({0}, {1}) AS INTEGER)");
  table.AddNative("locate", "string, string, integer = 1", Locate);
  table.AddSql("startsWith", "string, string", kBoolean, "prefix({0}, {1})");
  table.AddSql("endsWith", "string, string", kBoolean, "suffix({0}, {1})");
  table.AddSql("like", "string, string", kBoolean, R"(({0} LIKE {1} ESCAPE '\'))");
}

}  // namespace haul::flow
