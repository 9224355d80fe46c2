#pragma once

// UTF-8 by code points, which are what a data flow counts.

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

namespace haul::flow {

constexpr bool StartsCharacter(char byte) { return (byte & 0xC0) != 0x80; }

inline std::int64_t CountCharacters(std::string_view text) {
  return std::ranges::count_if(text, StartsCharacter);
}

/// The first `count` characters, or all, or none.
inline std::string_view FirstCharacters(std::string_view text, std::int64_t count) {
  if (count >= std::ssize(text)) return text;
  std::size_t end = 0;
  while (end < text.size() && (!StartsCharacter(text[end]) || count-- > 0)) ++end;
  return text.substr(0, end);
}

inline std::string_view AfterCharacters(std::string_view text, std::int64_t count) {
  return text.substr(FirstCharacters(text, count).size());
}

/// Takes the first character off `text`.
inline std::string_view TakeCharacter(std::string_view& text) {
  const std::string_view first = FirstCharacters(text, 1);
  text.remove_prefix(first.size());
  return first;
}

}  // namespace haul::flow
