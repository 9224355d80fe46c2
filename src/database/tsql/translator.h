#pragma once

#include <list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "database/tsql/surroundings.h"
#include "database/tsql/syntax.h"

namespace haul::tsql {

struct NamedTerm {
  std::string name;
  Term term;
};

/// A source in FROM, as expressions see it.
struct Binding {
  std::string name;
  std::string schema;
  std::vector<NamedTerm> columns;
  bool is_open = false;  ///< In a check: it may have any other column.

  /// If each of its rows is one of a table's. Then `row_id` is the SQL that tells which.
  const Object* table = nullptr;
  std::string row_id;
  bool is_derived = false;
};

struct Scope {
  std::vector<Binding> bindings;
  const Scope* outer = nullptr;
};

/// A translated query. In `sql` its columns are called c1, c2 and so on, which their terms say too.
struct Rows {
  std::string sql;
  std::vector<NamedTerm> columns;
  bool is_open = false;
  const Object* table = nullptr;  ///< If it has one more column, `id`, with that table's row ids.
};

/// Turns the expressions and queries of one statement into DuckDB's SQL. It knows the type of each
/// value, as that is what SQL Server's results depend on. It resolves all names itself.
class Translator {
 public:
  explicit Translator(const Surroundings& surroundings) : surroundings_(surroundings) {}

  Result<Term> Value(const Expression& value, const Scope& scope = {});
  Result<std::string> Condition(const Expression& condition, const Scope& scope = {});
  Result<Rows> Translate(const Query& query, const Scope* outer = nullptr);

  /// Adds to `scope`, and returns what follows FROM.
  Result<std::string> From(std::span<const Source> sources, Scope& scope);
  Result<std::string> BindTable(const Object& table, const std::string& name, Scope& scope);
  Result<std::string> BindRows(const Rows& rows, const Source& source, Scope& scope);

  /// Makes these queries known for the rest of the statement. Those of a DELETE keep their row ids.
  Result<> With(std::span<const Source> queries, bool keeps_row_ids = false);

  /// ` LIMIT n`, or nothing.
  Result<std::string> Limit(const std::optional<Expression>& count, const Scope& scope);

  /// Of a table, a view or a table variable. Null in a check.
  Result<const Object*> FindObject(const SqlName& name);

  [[nodiscard]] const Surroundings& surroundings() const { return surroundings_; }
  [[nodiscard]] bool is_check() const { return surroundings_.catalog == nullptr; }

  /// Whether a hint has asked to keep writers out.
  [[nodiscard]] bool locks() const { return locks_; }

 private:
  struct NamedQuery {
    std::string name;
    Rows rows;
    bool is_used = false;
  };

  /// Bounds the depth of recursion and the size of the SQL, which views can multiply.
  template <typename Make>
  auto Guarded(Make make) -> decltype(make());
  [[nodiscard]] Result<> CheckLimits(std::size_t size) const;

  // translate_expression.cc
  Result<Term> Unguarded(const Expression& value, const Scope& scope);
  Result<std::vector<Term>> Values(std::span<const Expression> values, const Scope& scope);
  Result<Term> VariableNamed(const std::string& name);
  Result<Term> Arithmetic(const Expression& chain, const Scope& scope);
  Result<Term> Case(const Expression& choice, const Scope& scope);
  Result<Term> Conversion(const Expression& cast, const Scope& scope);
  Result<Term> Call(const Expression& call, const Scope& scope);
  Result<Term> Subquery(const Query& query, const Scope& scope);
  Result<std::string> Over(const Window& window, const Scope& scope);
  Result<std::string> In(const Expression& test, const Scope& scope);

  // translate_query.cc
  Result<Rows> TranslateOne(const Select& select, const Query& query, const Scope* outer);
  Result<Rows> TranslateMany(const Query& query, const Scope* outer);
  Result<Rows> TranslateValues(const Query& query, const Scope* outer);
  Result<Rows> TranslateNamed(const Source& named);
  Result<> AddItem(const SelectItem& item, const Scope& scope, Rows& rows);
  Result<std::string> GroupBy(const Select& select, const Scope& scope);
  Result<std::string> OrderBy(std::span<const Ordering> orderings, const Scope& scope,
                              std::span<const NamedTerm> results = {});
  Result<std::string> Paging(const Query& query, const Scope& scope);

  // translate_source.cc
  Result<std::string> BindSource(const Source& source, Scope& scope);
  Result<std::string> BindNamed(const Source& source, Scope& scope);
  Result<Rows> TranslateApart(const Query& query);
  Result<Rows> SystemRows(const SqlName& name);
  Result<Rows> FunctionRows(const Source& source, const Scope& scope);

  const Surroundings& surroundings_;
  std::list<NamedQuery> named_;
  std::string database_;  // The first that the statement has named.
  int aliases_ = 0;
  int depth_ = 0;
  bool keeps_row_ids_ = false;
  bool has_aggregated_ = false;
  bool locks_ = false;
};

template <typename Make>
auto Translator::Guarded(Make make) -> decltype(make()) {
  HAUL_TRY(CheckLimits(0));
  ++depth_;
  auto made = make();
  --depth_;
  if (made) HAUL_TRY(CheckLimits(made->sql.size()));
  return made;
}

/// `SELECT a AS c1, b AS c2`, without the keyword. Turns the terms into those names.
std::string Project(std::vector<NamedTerm>& columns);

}  // namespace haul::tsql
