// Letter case, accents, and the likeness of words.

#include <unicode/locid.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "flow/functions/characters.h"
#include "flow/functions/table.h"

namespace haul::flow {
namespace {

using enum FlowType::Kind;
using icu::UnicodeString;
using Text = std::string_view;

/// By Unicode's full rules, so that ß becomes SS.
template <bool IsUpper>
std::string ChangeCase(Text text) {
  if (std::ranges::all_of(text, [](char c) { return (c & 0x80) == 0; })) {
    std::string changed(text);
    for (char& c : changed) c = IsUpper ? ToUpper(c) : ToLower(c);
    return changed;
  }
  UnicodeString wide = UnicodeString::fromUTF8(text);
  const icu::Locale& root = icu::Locale::getRoot();
  return (IsUpper ? wide.toUpper(root) : wide.toLower(root)).toUTF8String<std::string>();
}

std::string InitCap(Text text) {
  UnicodeString wide = UnicodeString::fromUTF8(ChangeCase<false>(text));
  for (std::int32_t i = 0; i < wide.length(); ++i) {
    if (i > 0 && wide[i - 1] != u' ') continue;
    wide.setCharAt(i, static_cast<char16_t>(u_totitle(wide[i])));
  }
  return wide.toUTF8String<std::string>();
}

Result<std::string> Normalize(Text text) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* form = icu::Normalizer2::getNFDInstance(status);
  if (form == nullptr) return Mistake("this system's ICU cannot normalize", {}, Fault::kInternal);
  return form->normalize(UnicodeString::fromUTF8(text), status).toUTF8String<std::string>();
}

std::string Soundex(Text text) {
  if (text.empty() || !IsLetter(text.front())) return std::string(text);
  // A vowel (0) parts two consonants of one code; H and W (7) do not.
  const auto code_of = [](char c) {
    constexpr Text kCodes = "01230127022455012623017202";
    return IsLetter(c) ? kCodes[static_cast<std::size_t>(ToUpper(c) - 'A')] : '0';
  };
  std::string sound(1, ToUpper(text.front()));
  char last = code_of(text.front());
  for (const char c : text.substr(1)) {
    const char code = code_of(c);
    if (code == '7') continue;
    if (code != '0' && code != last) sound += code;
    last = code;
  }
  sound.resize(4, '0');
  return sound;
}

/// DuckDB's counts bytes.
std::int32_t Levenshtein(Text from, Text to) {
  std::vector<std::int32_t> row(static_cast<std::size_t>(CountCharacters(to)) + 1);
  std::ranges::iota(row, 0);
  while (!from.empty()) {
    const Text letter = TakeCharacter(from);
    std::int32_t diagonal = row[0]++;
    Text rest = to;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::int32_t replace = diagonal + (TakeCharacter(rest) == letter ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replace, row[j - 1] + 1, row[j] + 1}));
    }
  }
  return row.back();
}

}  // namespace

void AddWords(FunctionTable& table) {
  table.AddNative("upper", "string", ChangeCase<true>);
  table.AddNative("lower", "string", ChangeCase<false>);
  table.AddNative("initCap", "string", InitCap);
  table.AddNative("normalize", "string", Normalize);
  table.AddNative("soundex", "string", Soundex);
  table.AddNative("levenshtein", "string, string", Levenshtein);
  table.AddSql("jaroWinkler", "string, string", kDouble, "jaro_winkler_similarity({0}, {1})");
}

}  // namespace haul::flow
