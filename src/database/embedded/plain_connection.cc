#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "database/embedded/embedded_connection.h"
#include "database/embedded/loader.h"
#include "database/embedded/plain_table.h"
#include "database/embedded/script_results.h"
#include "database/tsql/duck_text.h"

namespace haul::embedded {
namespace {

using tsql::DuckName;
using tsql::DuckText;
using tsql::Token;
using Tokens = std::span<const Token>;

// After a table's name, this makes its transaction take its turn to write.
constexpr std::string_view kLockHint = "/* haul: lock */";

bool IsAny(const Token& token, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](std::string_view word) { return token.Is(word); });
}

bool HasAny(Tokens tokens, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(tokens, [&](const Token& token) { return IsAny(token, words); });
}

Error NoProcedures(const SqlName& name) {
  return {.fault = Fault::kUnsupported,
          .code = "SqlOperationFailed",
          .message = fmt::format("the local stand-in for this database cannot run the procedure {}",
                                 Quote(name.Plain())),
          .remedy = "Stand a SQL file in for it, under \"procedures\" in the bindings."};
}

std::string LiteralOf(const Parameter& parameter) {
  std::string text = parameter.value ? DuckText(*parameter.value) : "NULL";
  if (parameter.kind == Kind::kString) return text;
  if (parameter.kind == Kind::kBytes) return fmt::format("from_base64({})", text);
  if (parameter.kind == Kind::kDecimal) {
    const std::string digits = parameter.value.value_or("");
    const std::size_t scale = digits.contains('.') ? digits.size() - digits.find('.') - 1 : 0;
    return fmt::format("CAST({} AS DECIMAL(38, {}))", text, scale);
  }
  if (parameter.kind == Kind::kDateTimeOffset) {
    return fmt::format(R"(CAST(regexp_replace({}, ' ([-+])', '\1') AS TIMESTAMPTZ))", text);
  }
  const auto type = PlainDialect().types.find(parameter.kind);
  return type == PlainDialect().types.end() ? text
                                            : fmt::format("CAST({} AS {})", text, type->second);
}

/// Writes statements as they were, but for MySQL's quotes and the values of parameters.
class Respeller {
 public:
  Respeller(const Parameters& parameters, tsql::Quoting quoting)
      : parameters_(parameters), quoting_(quoting) {}

  std::string operator()(Tokens tokens) {
    std::string sql;
    const char* end = tokens[0].source.data();
    for (const Token& token : tokens) {
      const std::string_view blank(end, token.source.data());
      sql += quoting_ == tsql::Quoting::kStandard || blank.empty() ? blank : " ";
      sql += Spelling(token);
      end = token.source.data() + token.source.size();
    }
    return sql;
  }

 private:
  std::string Spelling(const Token& token) {
    if (const Parameter* parameter = ParameterAt(token)) return LiteralOf(*parameter);
    if (token.form == Token::Form::kName) return DuckName(token.text);
    return token.is_text() ? DuckText(token.text) : std::string(token.source);
  }

  /// `@name`, `$1` or `?`.
  const Parameter* ParameterAt(const Token& token) {
    if (token.Is("?") && next_ < parameters_.size()) return &parameters_[next_++];
    for (const auto& [i, parameter] : std::views::enumerate(parameters_)) {
      if (EqualsIgnoringCase(token.source, '@' + parameter.name) ||
          token.Is(fmt::format("${}", i + 1))) {
        return &parameter;
      }
    }
    return nullptr;
  }

  const Parameters& parameters_;
  tsql::Quoting quoting_;
  std::size_t next_ = 0;
};

class Plain final : public EmbeddedConnection {
 public:
  using EmbeddedConnection::EmbeddedConnection;

  [[nodiscard]] const Dialect& dialect() const override { return PlainDialect(); }

  Result<std::unique_ptr<Results>> Run(const std::string& sql) override {
    if (sql.contains(kLockHint)) HAUL_TRY(NextCall().TakeTurn());
    return RunAll(sql, {}, tsql::Quoting::kStandard);
  }

  Result<std::unique_ptr<Results>> RunScript(const std::string& sql,
                                             const Parameters& parameters) override {
    if (std::ranges::any_of(parameters, &Parameter::is_output)) {
      return Fail({.fault = Fault::kUnsupported,
                   .code = "SqlOperationFailed",
                   .message = "the local stand-in for this database has no output parameters"});
    }
    const Engine engine = session().file().engine;
    return RunAll(sql, parameters,
                  engine == Engine::kMySql ? tsql::Quoting::kMySql : tsql::Quoting::kStandard);
  }

  Result<std::unique_ptr<Results>> Call(const SqlName& procedure,
                                        const Parameters& /*parameters*/) override {
    return Fail(NoProcedures(procedure));
  }

  Result<std::optional<SqlTable>> Describe(const SqlName& table) override {
    const std::optional<PlainTable> found = HAUL_TRY(FindPlainTable(NextCall(), table));
    return found ? std::optional(found->described) : std::nullopt;
  }

  Result<std::unique_ptr<Loader>> Load(const LoadTarget& target) override {
    if (target.procedure != nullptr) return Fail(NoProcedures(target.procedure->name));
    return StartLoad(NextCall(), [&] { return Plan(target); });
  }

 private:
  Result<std::unique_ptr<Results>> RunAll(const std::string& sql, const Parameters& parameters,
                                          tsql::Quoting quoting) {
    const std::vector<Token> tokens = HAUL_TRY(Tokenise(sql, quoting));
    std::vector<Tokens> statements;
    for (auto start = tokens.begin(); start != tokens.end();) {
      const auto end =
          std::find_if(start, tokens.end() - 1, [](const Token& t) { return t.Is(";"); });
      if (end != start) statements.emplace_back(start, end);
      start = end + 1;
    }
    auto results = std::make_unique<ScriptResults>(NextCall());
    Respeller respell(parameters, quoting);
    for (const Tokens& statement : statements) {
      HAUL_TRY(RunOne(statement, respell(statement), &statement == &statements.back(), *results));
    }
    return results;
  }

  Result<> RunOne(Tokens tokens, const std::string& sql, bool is_last, ScriptResults& results) {
    if (IsAny(tokens[0], {"begin", "start"})) return session().Begin();
    if (IsAny(tokens[0], {"commit", "end"})) return session().Commit();
    if (IsAny(tokens[0], {"rollback", "abort"}) && tokens.size() <= 2) return Rollback();
    const bool is_query =
        IsAny(tokens[0],
              {"select", "from", "values", "table", "show", "describe", "explain", "("}) ||
        (tokens[0].Is("with") && !HasAny(tokens, {"insert", "update", "delete", "merge"}));
    if (is_query && is_last) return results.Stream(sql);
    if (is_query) return results.Keep(sql).transform([](std::int64_t /*rows*/) {});
    const Tokens head = tokens.first(std::min(tokens.size(), 5UZ));
    const bool is_creation = tokens[0].Is("create");
    return session().Change(
        is_creation && HasAny(head.first(head.size() / 2), {"temp", "temporary"}),
        [&]() -> Result<> {
          if (is_creation && HasAny(head, {"table"}))
            return CreatePlainTable(session(), tokens, sql);
          const std::int64_t rows =
              HAUL_TRY(HasAny(tokens, {"returning"}) ? results.Keep(sql) : session().Execute(sql));
          results.aftermath_so_far().rows_affected += rows;
          return {};
        });
  }

  Result<LoadPlan> Plan(const LoadTarget& target) {
    const std::optional<PlainTable> table = HAUL_TRY(FindPlainTable(session(), target.table));
    if (!table) return Fail(SqlError("", "there is no table " + Quote(target.table.Plain())));
    const auto names = std::views::transform([](const SqlColumn& c) { return DuckName(c.name); });
    return LoadPlan{.columns = target.columns,
                    .insert = fmt::format(
                        "INSERT INTO {} ({}) FROM {}", tsql::DuckTable(table->schema, table->name),
                        fmt::join(target.columns | names, ", "), DuckName(kGivenRows))};
  }
};

}  // namespace

std::unique_ptr<EmbeddedConnection> PlainConnection(std::unique_ptr<Session> session) {
  return std::make_unique<Plain>(std::move(session));
}

const Dialect& PlainDialect() {
  static const Dialect kDialect{.family = "duckdb",
                                .types = {{Kind::kBoolean, "BOOLEAN"},
                                          {Kind::kSByte, "TINYINT"},
                                          {Kind::kByte, "UTINYINT"},
                                          {Kind::kInt16, "SMALLINT"},
                                          {Kind::kUInt16, "USMALLINT"},
                                          {Kind::kInt32, "INTEGER"},
                                          {Kind::kUInt32, "UINTEGER"},
                                          {Kind::kInt64, "BIGINT"},
                                          {Kind::kUInt64, "UBIGINT"},
                                          {Kind::kSingle, "FLOAT"},
                                          {Kind::kDouble, "DOUBLE"},
                                          {Kind::kDecimal, "DECIMAL({precision},{scale})"},
                                          {Kind::kString, "VARCHAR"},
                                          {Kind::kBytes, "BLOB"},
                                          {Kind::kGuid, "UUID"},
                                          {Kind::kDate, "DATE"},
                                          {Kind::kTime, "TIME"},
                                          {Kind::kDateTime, "TIMESTAMP"},
                                          {Kind::kDateTimeOffset, "TIMESTAMPTZ"},
                                          {Kind::kTimeSpan, "INTERVAL"}},
                                .open_decimal = "DECIMAL(38,18)",
                                .savepoint = "",
                                .undo_savepoint = "",
                                .release_savepoint = "",
                                .stable_read_hint = kLockHint};
  return kDialect;
}

}  // namespace haul::embedded
