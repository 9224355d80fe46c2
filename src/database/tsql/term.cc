#include "database/tsql/term.h"

#include <fmt/format.h>

#include <array>

#include <utility>

#include "base/text.h"
#include "database/tsql/duck_text.h"

namespace haul::tsql {
namespace {

template <typename Spell>
std::string Substitute(std::string_view pattern, Spell spell) {
  std::string sql;
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    if (pattern[i] == '$' && i + 1 < pattern.size() && IsDigit(pattern[i + 1])) {
      sql += spell(static_cast<std::size_t>(pattern[++i] - '0'));
    } else {
      sql += pattern[i];
    }
  }
  return sql;
}

bool MayRepeat(const std::string& sql) {
  constexpr std::size_t kShort = 160;
  return sql.size() <= kShort && !sql.contains("uuid()") && !sql.contains("random()");
}

}  // namespace

Term Constant(const std::optional<std::string>& text, const DataType& type) {
  if (text && type.is_text()) return {.sql = DuckText(*text), .type = type, .constant = text};
  return Typed(text ? DuckText(*text) : "NULL", type);
}

std::string Fill(std::string_view pattern, std::span<const std::string> arguments) {
  std::array<bool, 10> is_used{};
  bool must_bind = false;
  std::string sql = Substitute(pattern, [&](std::size_t i) {
    must_bind |= std::exchange(is_used.at(i), true) && !MayRepeat(arguments[i]);
    return must_bind ? "" : arguments[i];
  });
  if (!must_bind) return sql;
  // A lambda is the only way to name a value inside an expression.
  std::string members;
  for (std::size_t i = 0; i < arguments.size(); ++i)
    members += fmt::format("a{}: {}, ", i, arguments[i]);
  return fmt::format(
      "list_transform([{{{}}}], lambda v: {})[1]", members,
      Substitute(pattern, [](std::size_t i) { return fmt::format("(v['a{}'])", i); }));
}

Term Typed(std::string_view sql, const DataType& type) {
  return {.sql = fmt::format("CAST({} AS {})", sql, type.Stored()), .type = type};
}

std::string Comparable(const Term& term) {
  if (term.type.base == Base::kDateTimeOffset)
    return fmt::format("struct_extract({}, 'utc')", term.sql);
  if (!term.type.is_text() || (term.constant && !term.constant->ends_with(' ')))
    return Collated(term);
  return Collated({.sql = fmt::format("rtrim({}, ' ')", term.sql), .type = term.type});
}

std::string Collated(const Term& term) {
  if (term.type.casing == Casing::kDefault) return term.sql;
  return fmt::format("({} COLLATE {})", term.sql,
                     term.type.casing == Casing::kExact ? "\"binary\"" : "nocase");
}

std::string Failure(int number, std::string_view message) {
  return fmt::format("error('Msg {}: ' || {})", number, message);
}

}  // namespace haul::tsql
