#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <ranges>

#include "expr/evaluate.h"
#include "expr/functions.h"
#include "expr/utf16.h"

namespace haul {
namespace {

/// The text of each of `values`, with `delimiter` between them.
Result<Value> JoinTexts(std::ranges::input_range auto&& values, std::string_view delimiter) {
  std::string joined;
  std::string_view before;
  for (const Json& value : values) {
    const std::string text = ToText(value);
    HAUL_TRY(CheckTextSize(joined.size() + before.size() + text.size()));
    joined.append(std::exchange(before, delimiter)).append(text);
  }
  return Share(std::move(joined));
}

Result<Value> Concat(const Call& call) {
  const auto pointee = [](const Value& value) -> const Json& { return *value; };
  return JoinTexts(call.arguments() | std::views::transform(pointee), "");
}

Result<Value> Join(const Call& call) {
  const std::span<const Json> elements = HAUL_TRY(call.Elements(0));
  return JoinTexts(elements, HAUL_TRY(call.Text(1)));
}

Result<Value> Substring(const Call& call) {
  const std::string_view text = HAUL_TRY(call.Text(0));
  const std::int64_t length = Utf16Length(text);
  const std::int64_t start = HAUL_TRY(call.Integer(1));
  if (start < 0 || start > length) {
    return call.Refuse(
        fmt::format("cannot start at {} in a string of {}", start, Count(length, "character")));
  }
  const std::int64_t count = call.size() > 2 ? HAUL_TRY(call.Integer(2)) : length - start;
  if (count < 0 || count > length - start) {
    return call.Refuse(fmt::format("cannot take {} from position {} of a string of {}",
                                   Count(count, "character"), start, length));
  }
  return Share(Utf16Slice(text, start, start + count));
}

Result<Value> Slice(const Call& call) {
  const std::string_view text = HAUL_TRY(call.Text(0));
  const std::int64_t length = Utf16Length(text);
  const std::int64_t start = HAUL_TRY(call.Integer(1));
  const std::int64_t end = call.size() > 2 ? HAUL_TRY(call.Integer(2)) : length;
  return Share(Utf16Slice(text, start < 0 ? length + start : start, end < 0 ? length + end : end));
}

/// Calls `visit` with each piece between delimiters. There is at least one.
void ForEachPiece(std::string_view text, std::string_view delimiter, const auto& visit) {
  while (!delimiter.empty()) {
    const std::size_t end = text.find(delimiter);
    if (end == std::string_view::npos) break;
    visit(text.substr(0, end));
    text.remove_prefix(end + delimiter.size());
  }
  visit(text);
}

std::size_t CountPieces(std::string_view text, std::string_view delimiter) {
  std::size_t count = 0;
  ForEachPiece(text, delimiter, [&](std::string_view /*piece*/) { ++count; });
  return count;
}

Result<Value> Replace(const Call& call) {
  const std::string_view text = HAUL_TRY(call.Text(0));
  const std::string_view old_text = HAUL_TRY(call.Text(1));
  const std::string_view new_text = HAUL_TRY(call.Text(2));
  if (old_text.empty()) return call.Refuse("cannot look for an empty string");
  const std::size_t count = CountPieces(text, old_text) - 1;
  HAUL_TRY(CheckTextSize(text.size() - count * old_text.size() + count * new_text.size()));
  std::string replaced;
  std::string_view before;
  ForEachPiece(text, old_text, [&](std::string_view piece) {
    replaced.append(std::exchange(before, new_text)).append(piece);
  });
  return Share(std::move(replaced));
}

Result<Value> Split(const Call& call) {
  const std::string_view text = HAUL_TRY(call.Text(0));
  const std::string_view delimiter = HAUL_TRY(call.Text(1));
  HAUL_TRY(StructureMeter().AddScalars(CountPieces(text, delimiter), text.size()));
  Json::array_t pieces;
  ForEachPiece(text, delimiter, [&](std::string_view piece) { pieces.emplace_back(piece); });
  return Share(std::move(pieces));
}

Json PositionIn(std::string_view text, std::size_t offset) {
  return offset == std::string_view::npos ? -1 : Utf16Length(text.substr(0, offset));
}

using Text = std::string_view;
Json IndexOf(Text text, Text sought) { return PositionIn(text, text.find(sought)); }
Json LastIndexOf(Text text, Text sought) { return PositionIn(text, text.rfind(sought)); }
Json StartsWith(Text text, Text sought) { return text.starts_with(sought); }
Json EndsWith(Text text, Text sought) { return text.ends_with(sought); }

template <Json (*Search)(Text, Text)>
Result<Value> IgnoringCase(const Call& call) {
  const std::string text = InvariantUpper(HAUL_TRY(call.Text(0)));
  return Share(Search(text, InvariantUpper(HAUL_TRY(call.Text(1)))));
}

template <std::string (*Rewrite)(Text)>
Result<Value> Rewritten(const Call& call) {
  return Share(Rewrite(HAUL_TRY(call.Text(0))));
}

/// .NET's `{0x00000000,0x0000,0x0000,{0x00,...}}`.
std::string AsHexStruct(Text digits) {
  std::vector<Text> bytes;
  for (std::size_t at = 16; at < digits.size(); at += 2) bytes.push_back(digits.substr(at, 2));
  return fmt::format("{{0x{},0x{},0x{},{{0x{}}}}}", digits.substr(0, 8), digits.substr(8, 4),
                     digits.substr(12, 4), fmt::join(bytes, ",0x"));
}

Result<Value> Guid(const Call& call) {
  const Text written = HAUL_TRY(call.TextOr(0, "D"));
  const std::string format = ToLower(written);
  std::string guid = NewGuid();
  if (format == "d" || format.empty()) return Share(guid);
  if (format == "b") return Share('{' + guid + '}');
  if (format == "p") return Share('(' + guid + ')');
  std::erase(guid, '-');
  if (format == "n") return Share(guid);
  if (format == "x") return Share(AsHexStruct(guid));
  return call.Refuse(fmt::format("has no format {}", Quote(written)), "Use D, N, B, P or X.");
}

}  // namespace

std::span<const Function> StringFunctions() {
  static constexpr auto kFunctions = std::to_array<Function>({
      {"concat", 1, Function::kAnyNumber, Concat, Function::Role::kJoinsText},
      {"endsWith", 2, 2, IgnoringCase<EndsWith>},
      {"guid", 0, 1, Guid, Function::Role::kRandom},
      {"indexOf", 2, 2, IgnoringCase<IndexOf>},
      {"join", 2, 2, Join},
      {"lastIndexOf", 2, 2, IgnoringCase<LastIndexOf>},
      {"replace", 3, 3, Replace},
      {"slice", 2, 3, Slice},
      {"split", 2, 2, Split},
      {"startsWith", 2, 2, IgnoringCase<StartsWith>},
      {"substring", 2, 3, Substring},
      {"toLower", 1, 1, Rewritten<InvariantLower>},
      {"toUpper", 1, 1, Rewritten<InvariantUpper>},
      {"trim", 1, 1, Rewritten<TrimWhiteSpace>},
  });
  return kFunctions;
}

}  // namespace haul
