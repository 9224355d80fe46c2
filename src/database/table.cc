#include "database/table.h"

#include <algorithm>

#include <utility>

#include "base/text.h"

namespace haul {
namespace {

/// Takes one part of a name, and its dot, off `rest`.
std::string TakePart(std::string_view& rest) {
  rest = Trim(rest);
  std::string part;
  if (!rest.empty() && std::string_view("[\"`").contains(rest[0])) {
    const char close = rest[0] == '[' ? ']' : rest[0];
    std::size_t at = 1;
    for (; at < rest.size(); part += rest[at++]) {
      if (rest[at] != close) continue;
      if (!rest.substr(++at).starts_with(close)) break;
    }
    rest.remove_prefix(at);
  }
  const std::string_view bare = rest.substr(0, rest.find('.'));
  rest.remove_prefix(std::min(rest.size(), bare.size() + 1));
  return part.append(Trim(bare));
}

}  // namespace

SqlName SqlName::Parse(std::string_view text) {
  SqlName parsed;
  while (!text.empty()) {
    if (!parsed.catalog.empty()) parsed.catalog += '.';
    parsed.catalog += std::exchange(parsed.schema, std::exchange(parsed.name, TakePart(text)));
  }
  return parsed;
}

std::string SqlName::Plain() const {
  return (catalog.empty() ? "" : catalog + '.') + (schema.empty() ? "" : schema + '.') + name;
}

Schema SchemaOf(const SqlColumns& columns) {
  Schema schema;
  for (const SqlColumn& column : columns)
    schema.push_back({.name = column.name, .type = column.type});
  return schema;
}

}  // namespace haul
