#include "database/postgres/script.h"

#include <fmt/format.h>

#include "base/text.h"
#include "database/lexer.h"

namespace haul {
namespace {

const Parameter* Named(const Lexeme& word, const Parameters& parameters) {
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    if (word.Is({'@' + parameters[i].name, fmt::format("${}", i + 1)})) return &parameters[i];
  }
  return nullptr;
}

}  // namespace

const Dialect& PostgresDialect() {
  // Where the server cannot seek to a page, each run would scan the whole table.
  constexpr Dialect::Pages kPages = {.count = R"(
SELECT pg_relation_size(c.oid) / current_setting('block_size')::int
FROM pg_class c JOIN pg_am a ON a.oid = c.relam
WHERE c.oid = to_regclass({table}) AND c.relkind = 'r' AND a.amname = 'heap'
  AND NOT c.relhassubclass AND has_table_privilege(c.oid, 'SELECT')
  AND current_setting('server_version_num')::int >= 140000
  AND current_setting('enable_tidscan')::bool)",
                                     .from = "ctid >= '({page},0)'",
                                     .hold =
                                         "LOCK TABLE {table} IN ACCESS SHARE MODE NOWAIT;"
                                         "SET LOCAL idle_in_transaction_session_timeout = 0"};
  static const Dialect kDialect = {.family = "postgres",
                                   .types = {{Kind::kBoolean, "boolean"},
                                             {Kind::kInt16, "smallint"},
                                             {Kind::kInt32, "integer"},
                                             {Kind::kInt64, "bigint"},
                                             {Kind::kSingle, "real"},
                                             {Kind::kDouble, "double precision"},
                                             {Kind::kDecimal, "numeric({precision},{scale})"},
                                             {Kind::kString, "text"},
                                             {Kind::kBytes, "bytea"},
                                             {Kind::kGuid, "uuid"},
                                             {Kind::kDate, "date"},
                                             {Kind::kTime, "time"},
                                             {Kind::kDateTime, "timestamp"},
                                             {Kind::kDateTimeOffset, "timestamptz"},
                                             {Kind::kTimeSpan, "interval"}},
                                   .open_decimal = "numeric",
                                   .most_digits = kMaxPrecision,
                                   .analyze = "ANALYZE {table}",
                                   .identity_clause = "OVERRIDING SYSTEM VALUE",
                                   .lock_table = "LOCK TABLE {table} IN EXCLUSIVE MODE",
                                   .pages = kPages};
  return kDialect;
}

std::string Placeholder(const Parameter& parameter, std::size_t number) {
  const std::map<Kind, std::string_view>& types = PostgresDialect().types;
  // Text takes whatever type its place asks for, as a literal does.
  if (parameter.kind == Kind::kString || !types.contains(parameter.kind))
    return fmt::format("${}", number);
  const std::string_view type = types.at(parameter.kind);
  return fmt::format("${}::{}", number, type.substr(0, type.find('(')));
}

std::vector<PgStatement> SplitScript(std::string_view text, const Parameters& parameters) {
  std::vector<PgStatement> statements(1);
  const char* copied = nullptr;  // How far the text is in the last statement.
  int depth = 0;                 // Of parentheses, and of the blocks in a routine's body.
  bool has_body = false;
  for (const Lexeme& lexeme : Lex(text, PostgresDialect())) {
    PgStatement& statement = statements.back();
    if (depth == 0 && lexeme.Is({";"})) {
      if (!statement.sql.empty()) statements.emplace_back();
      has_body = false;
      continue;
    }
    if (lexeme.Is({"ATOMIC"}) && ToLower(statement.sql).ends_with("begin")) {
      has_body = true;
      ++depth;
    }
    if (lexeme.Is({"("}) || (has_body && lexeme.Is({"CASE"}))) ++depth;
    if (lexeme.Is({")"}) || (has_body && lexeme.Is({"END"}))) --depth;
    if (!statement.sql.empty()) statement.sql.append(copied, lexeme.text.data());
    copied = lexeme.text.data() + lexeme.text.size();
    const bool is_word = lexeme.sort == Lexeme::Sort::kWord;
    if (const Parameter* parameter = is_word ? Named(lexeme, parameters) : nullptr) {
      statement.parameters.push_back(*parameter);
      statement.sql += Placeholder(*parameter, statement.parameters.size());
    } else {
      statement.sql += lexeme.text;
    }
  }
  if (statements.back().sql.empty()) statements.pop_back();
  return statements;
}

}  // namespace haul
