#include "database/tsql/changes.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "database/tsql/duck_text.h"
#include "database/tsql/errors.h"

namespace haul::tsql {
namespace {

using Columns = std::vector<const Attribute*>;

/// Each statement first works out its rows and their new values by a query, and then applies those.
class ChangeTranslator {
 public:
  ChangeTranslator(const Modification& statement, const Surroundings& surroundings)
      : statement_(statement), translator_(surroundings) {}

  Result<Change> Translate() {
    HAUL_TRY(translator_.With(statement_.with, statement_.verb == Verb::kDelete));
    if (statement_.verb == Verb::kInsert) {
      HAUL_TRY(Insert());
    } else {
      HAUL_TRY(statement_.verb == Verb::kMerge ? Merge() : UpdateOrDelete());
    }
    if (change_.table == nullptr) return change_;
    change_.steps.back().rules = HAUL_TRY(RulesFor(translator_, *change_.table, effects_));
    change_.inserts = effects_.inserts;
    change_.deletes = effects_.deletes;
    return change_;
  }

 private:
  Result<> SetTarget(const Binding& target) {
    if (translator_.is_check()) return {};
    if (target.table == nullptr || (target.is_derived && statement_.verb != Verb::kDelete)) {
      return Refusal("a change through the view or query " + Quote(target.name));
    }
    if (target.table->is_foreign && target.table->Find("rowid") != nullptr &&
        statement_.verb != Verb::kInsert) {
      return Refusal("a change to another program's table that has a column rowid");
    }
    change_.table = target.table;
    row_id_ = target.row_id;
    return {};
  }

  /// Returns what follows FROM.
  Result<std::string> BindTarget(Scope& scope) {
    std::string from = HAUL_TRY(translator_.From({&statement_.target, 1}, scope));
    HAUL_TRY(SetTarget(scope.bindings.back()));
    return from;
  }

  /// The columns that an action gives `count` values.
  Result<Columns> ColumnsOf(const Action& action, std::size_t count) {
    const Object& table = *change_.table;
    const bool takes_identity = action.verb == Verb::kInsert &&
                                translator_.surroundings().identity_insert == table.FullName();
    Columns columns;
    for (const std::string& name : action.columns) {
      const Attribute* column = table.Find(name);
      if (column == nullptr) return Mistake("{} has no column {}", table.FullName(), Quote(name));
      if (std::ranges::contains(columns, column))
        return Mistake("the column {} is given twice", Quote(name));
      if (!column->formula.empty())
        return Mistake("the computed column {} takes no value", Quote(name));
      if (column->identity && !takes_identity) {
        return Mistake(
            "the identity column {} takes a value only in an INSERT, with IDENTITY_INSERT on",
            Quote(name));
      }
      columns.push_back(column);
    }
    for (const Attribute& column : table.columns) {
      if (action.columns.empty() && count > 0 && !column.identity && column.formula.empty())
        columns.push_back(&column);
    }
    if (columns.size() == count) return columns;
    return Mistake("{} of {} cannot take {}", Count(std::ssize(columns), "column"),
                   table.FullName(), Count(static_cast<std::int64_t>(count), "value"));
  }

  /// An action's values, in their columns' types and under their names.
  Result<std::vector<NamedTerm>> ValuesOf(const Action& action, std::span<const Expression> values,
                                          const Scope& scope) {
    std::vector<NamedTerm> terms;
    if (change_.table == nullptr) {
      for (const Expression& value : values) {
        if (value.form != Expression::Form::kDefault)
          std::ignore = HAUL_TRY(translator_.Value(value, scope));
      }
      return terms;
    }
    const Columns columns = HAUL_TRY(ColumnsOf(action, values.size()));
    for (const auto& [column, value] : std::views::zip(columns, values)) {
      const bool is_default = value.form == Expression::Form::kDefault;
      if (is_default && change_.table->is_foreign)
        return Refusal("DEFAULT for another program's table");
      Term term =
          HAUL_TRY(is_default ? DefaultOf(translator_, *column) : translator_.Value(value, scope));
      term = HAUL_TRY(ForColumn(term, *change_.table, *column));
      terms.push_back({.name = column->name, .term = Typed(term.sql, column->type)});
    }
    return terms;
  }

  Result<Rows> ListedRows(const Query& query) {
    Rows rows;
    std::vector<std::string> tuples;
    for (const Select& row : query.selects) {
      const auto values =
          row.items | std::views::transform(&SelectItem::value) | std::ranges::to<std::vector>();
      rows.columns = HAUL_TRY(ValuesOf(statement_.actions[0], values, {}));
      const auto sql = rows.columns |
                       std::views::transform([](const NamedTerm& value) { return value.term.sql; });
      tuples.push_back(fmt::format("({})", fmt::join(sql, ", ")));
    }
    for (auto&& [i, column] : std::views::enumerate(rows.columns))
      column.term.sql = fmt::format("col{}", i);
    rows.sql = fmt::format("VALUES {}", fmt::join(tuples, ", "));
    return rows;
  }

  Result<> Insert() {
    Scope scope;
    std::ignore = HAUL_TRY(BindTarget(scope));
    Rows rows{.sql = "SELECT 1"};
    if (const std::optional<Query>& query = statement_.rows) {
      rows = HAUL_TRY(query->is_values ? ListedRows(*query) : translator_.Translate(*query));
    }
    const std::string limit = HAUL_TRY(translator_.Limit(statement_.top, {}));
    if (change_.table == nullptr) return {};
    const Columns columns = HAUL_TRY(ColumnsOf(statement_.actions[0], rows.columns.size()));
    for (auto&& [value, column] : std::views::zip(rows.columns, columns)) value.name = column->name;
    return Apply(Verb::kInsert, rows.columns, fmt::format("(FROM ({}){})", rows.sql, limit));
  }

  /// The target may be one of the sources in FROM: by its alias, or as the only use of its table.
  Result<std::string> BindAmongSources(Scope& scope) {
    if (statement_.from.empty()) return BindTarget(scope);
    std::string from = HAUL_TRY(translator_.From(statement_.from, scope));
    const SqlName& name = statement_.target.table;
    auto found = std::ranges::find_if(scope.bindings, [&](const Binding& binding) {
      return EqualsIgnoringCase(binding.name, name.name) &&
             (name.schema.empty() || EqualsIgnoringCase(binding.schema, name.schema));
    });
    if (const Result<const Object*> table = translator_.FindObject(name);
        found == scope.bindings.end() && table && *table != nullptr) {
      if (std::ranges::count(scope.bindings, *table, &Binding::table) > 1)
        return Mistake("the table {} is ambiguous", Quote(name.Plain()));
      found = std::ranges::find(scope.bindings, *table, &Binding::table);
    }
    if (found == scope.bindings.end()) return from + ", " + HAUL_TRY(BindTarget(scope));
    HAUL_TRY(SetTarget(*found));
    return from;
  }

  Result<> UpdateOrDelete() {
    Scope scope;
    std::string rest = HAUL_TRY(BindAmongSources(scope));
    if (statement_.where)
      rest += " WHERE " + HAUL_TRY(translator_.Condition(*statement_.where, scope));
    rest += HAUL_TRY(translator_.Limit(statement_.top, scope));
    const Action& action = statement_.actions[0];
    std::vector<NamedTerm> values = HAUL_TRY(ValuesOf(action, action.values, scope));
    if (change_.table == nullptr) return {};
    // A row that is joined to several changes once.
    const std::string rows = fmt::format("(SELECT {} {} AS id, {} FROM {})",
                                         statement_.from.empty() ? "" : "DISTINCT ON (id)", row_id_,
                                         Project(values), rest);
    return Apply(action.verb, values, rows);
  }

  /// `SELECT`'s list for a MERGE: which action each row takes, and the values of all.
  Result<std::string> MergeItems(const std::string& in_source, std::span<const Scope> scopes,
                                 std::vector<std::vector<NamedTerm>>& values) {
    const std::array tests = {fmt::format("{} IS NOT NULL AND {} IS NOT NULL", row_id_, in_source),
                              row_id_ + " IS NULL", in_source + " IS NULL"};
    std::string choice = "CASE";
    for (const auto& [i, action] : std::views::enumerate(statement_.actions)) {
      const std::size_t when = std::to_underlying(action.when);
      choice += " WHEN " + tests.at(when);
      if (action.condition)
        choice += " AND " + HAUL_TRY(translator_.Condition(*action.condition, scopes[when]));
      choice += fmt::format(" THEN {}", i);
      values.push_back(HAUL_TRY(ValuesOf(action, action.values, scopes[when])));
    }
    choice += " END";
    std::string items = fmt::format("{} AS id, {} AS taken", row_id_, choice);
    for (auto&& [i, terms] : std::views::enumerate(values)) {
      for (auto&& [j, value] : std::views::enumerate(terms)) {
        const std::string name = fmt::format("c{}_{}", i, j);
        items += fmt::format(", CASE WHEN {} = {} THEN {} END AS {}", choice, i,
                             std::exchange(value.term.sql, name), name);
      }
    }
    return items;
  }

  Result<> Merge() {
    Scope target;
    Scope source;
    const std::string table = HAUL_TRY(BindTarget(target));
    const std::string from = HAUL_TRY(translator_.From(statement_.from, source));
    // The source goes into a query, with a column that tells its rows from those of the outer join.
    std::vector<NamedTerm> passed = {{.term = {.sql = "true"}}};
    for (Binding& binding : source.bindings) {
      for (NamedTerm& column : binding.columns) {
        passed.push_back(column);
        column.term.sql =
            Collated({.sql = fmt::format("m.c{}", passed.size()), .type = column.term.type});
      }
    }
    Scope both = target;
    both.bindings.append_range(source.bindings);
    const std::string on =
        HAUL_TRY(translator_.Condition(statement_.where.value_or(Expression()), both));
    std::vector<std::vector<NamedTerm>> values;
    const std::string items =
        HAUL_TRY(MergeItems("m.c1", std::array{both, source, target}, values));
    if (change_.table == nullptr) return {};
    const bool needs_all =
        std::ranges::contains(statement_.actions, Action::When::kNotInSource, &Action::when);
    const std::string work = DuckTable("", "haul$merge");
    change_.steps.push_back(
        {.sql = fmt::format("CREATE TEMPORARY TABLE {} AS FROM (SELECT {} FROM (SELECT {} FROM {}) "
                            "AS m {} JOIN {} ON {}) WHERE taken IS NOT NULL",
                            work, items, Project(passed), from, needs_all ? "FULL" : "LEFT", table,
                            on),
         .counts = false,
         .rules = {{.query = fmt::format("SELECT NULL FROM {} WHERE id IS NOT NULL GROUP BY id "
                                         "HAVING count(*) > 1 LIMIT 1",
                                         work),
                    .number = 8672,
                    .message = "the MERGE would change a row more than once, as several rows of "
                               "the source match it"}}});
    // An identity counts on from the rows that are there, so those go last.
    for (const Verb verb : {Verb::kUpdate, Verb::kInsert, Verb::kDelete}) {
      for (const auto& [i, action] : std::views::enumerate(statement_.actions)) {
        if (action.verb != verb) continue;
        HAUL_TRY(Apply(verb, values[static_cast<std::size_t>(i)],
                       fmt::format("(FROM {} WHERE taken = {})", work, i)));
      }
    }
    change_.steps.push_back({.sql = "DROP TABLE " + work, .counts = false});
    return {};
  }

  /// `rows` has the values and, but for an INSERT, the column `id`.
  Result<> Apply(Verb verb, std::span<const NamedTerm> values, const std::string& rows) {
    const Object& table = *change_.table;
    std::string sql;
    if (verb == Verb::kInsert) {
      sql = HAUL_TRY(InsertSql(translator_, table, values, rows));
      effects_.inserts = true;
    } else if (verb == Verb::kDelete) {
      sql = fmt::format("DELETE FROM {} WHERE rowid IN (SELECT id FROM {})", table.Stored(), rows);
      effects_.deletes = true;
    } else {
      std::vector<std::string> assignments;
      for (const auto& [name, term] : values) {
        assignments.push_back(fmt::format("{} = n.{}", table.Find(name)->Stored(), term.sql));
        effects_.updated_columns.push_back(name);
      }
      sql = fmt::format("UPDATE {} AS o SET {} FROM {} AS n WHERE o.rowid = n.id", table.Stored(),
                        fmt::join(assignments, ", "), rows);
    }
    change_.steps.push_back({.sql = std::move(sql)});
    return {};
  }

  const Modification& statement_;
  Translator translator_;
  Change change_;
  Effects effects_;
  std::string row_id_;
};

}  // namespace

Result<Change> TranslateChange(const Modification& modification, const Surroundings& surroundings) {
  return ChangeTranslator(modification, surroundings).Translate();
}

}  // namespace haul::tsql
