#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace haul {

constexpr bool IsDigit(char c) { return c >= '0' && c <= '9'; }
constexpr bool IsLetter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
constexpr char ToLower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + 32) : c; }
constexpr char ToUpper(char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c - 32) : c; }

std::string ToLower(std::string_view text);

/// ADF matches keys, names and enumerations without regard to ASCII case.
bool EqualsIgnoringCase(std::string_view a, std::string_view b);

std::string_view Trim(std::string_view text);

/// Removes `prefix` from `text` if it is there.
inline bool Consume(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

/// A user's text for a message: in quotes, shortened, and safe to print on a terminal.
std::string Quote(std::string_view text);

/// Appends `text` as a quoted field of RFC 4180.
void AppendCsvField(std::string_view text, std::string& line);

/// `Did you mean "x"?` if a candidate is close to `name`, else a list of the candidates.
std::string Suggest(std::string_view name, std::span<const std::string> candidates);

/// "1 row", "1,200 rows".
std::string Count(std::int64_t count, std::string_view noun);

/// "812 B", "3.4 MB".
std::string ByteSize(double bytes);

/// A random GUID, in lower case with hyphens.
std::string NewGuid();

}  // namespace haul
