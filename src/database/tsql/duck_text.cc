#include "database/tsql/duck_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ranges>
#include <vector>

#include "database/dialect.h"

namespace haul::tsql {

std::string DuckName(std::string_view name) { return Dialect().Quoted(name); }

std::string DuckText(std::string_view text) {
  if (!text.contains('\0')) return Dialect().Literal(text);
  // A statement ends at its first NUL.
  std::vector<std::string> parts;
  for (const auto part : std::views::split(text, '\0')) {
    parts.push_back(DuckText(std::string_view(part)));
  }
  return fmt::format("concat({})", fmt::join(parts, ", chr(0), "));
}

std::string DuckTable(std::string_view schema, std::string_view name) {
  if (schema.empty()) return "temp.main." + DuckName(name);
  return fmt::format("{}.{}.{}", DuckName(kAttachedName), DuckName(schema), DuckName(name));
}

}  // namespace haul::tsql
