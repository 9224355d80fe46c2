#include "database/load/interim.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "base/text.h"
#include "database/load/columns.h"
#include "database/query.h"

namespace haul {
namespace {

/// `pattern` for each column, with its quoted name for `{column}`.
std::string Each(const SqlColumns& columns, const Dialect& dialect, std::string_view pattern,
                 std::string_view separator) {
  const auto filled = [&](const SqlColumn& column) {
    return fmt::format(fmt::runtime(pattern), fmt::arg("column", dialect.Quoted(column.name)));
  };
  return fmt::to_string(fmt::join(columns | std::views::transform(filled), separator));
}

Result<> ExecuteOn(Connection& connection, std::string_view pattern, const std::string& table) {
  std::ignore =
      HAUL_TRY(Execute(connection, fmt::format(fmt::runtime(pattern), fmt::arg("table", table))));
  return {};
}

/// What to add to a table's columns for an index on these, if the dialect needs one.
std::string IndexOn(const SqlColumns& columns, const Dialect& dialect) {
  constexpr std::size_t kLongestWhole = 191;
  constexpr std::size_t kMostParts = 4;  // So many of the longest fit any index.
  std::vector<std::string> parts;
  for (const SqlColumn& column : columns) {
    if (column.is_respelt || parts.size() == kMostParts) continue;
    const bool is_long = (column.type.kind == Kind::kString || column.type.kind == Kind::kBytes) &&
                         (column.length == 0 || column.length > kLongestWhole);
    parts.push_back(dialect.Quoted(column.name).append(is_long ? dialect.index_prefix : ""));
  }
  if (parts.empty() || dialect.index_clause.empty()) return "";
  return ", " + fmt::format(fmt::runtime(dialect.index_clause),
                            fmt::arg("columns", fmt::to_string(fmt::join(parts, ", "))));
}

std::string Duplicating(const SqlColumns& key, const Dialect& dialect) {
  return fmt::format("a row would duplicate the unique key ({})", ColumnList(key, dialect));
}

std::unexpected<Error> BadKeys(std::string message, std::string remedy) {
  return Fail({.fault = Fault::kBadData,
               .code = "SqlUpsertKeysNotValid",
               .message = std::move(message),
               .remedy = std::move(remedy)});
}

}  // namespace

Interim::Interim(Connection& connection, const DatabaseSink& sink, SqlTable table,
                 SqlColumns columns, bool keeps_order)
    : connection_(connection),
      dialect_(connection.dialect()),
      sink_(sink),
      table_(std::move(table)),
      columns_(std::move(columns)),
      keeps_order_(keeps_order || has_changes()),
      // A real table that no rollback removes would outlast a run that is killed.
      is_real_(sink.upsert && sink.upsert->interim_schema && dialect_.rolls_back_definitions),
      own_{.columns = columns_, .batch_rows = sink.batch_rows},
      target_(dialect_.Quoted(sink.dataset.table)),
      number_(dialect_.Quoted(kNumberColumn)) {
  own_.table.name =
      fmt::format("{}haul_{}", is_real_ ? "" : dialect_.temporary_prefix, NewGuid().substr(24));
  if (is_real_) own_.table.schema = sink.upsert->interim_schema.value_or("");
  name_ = dialect_.Quoted(own_.table);
  left_out_ =
      dialect_.Quoted(SqlName{.schema = own_.table.schema, .name = own_.table.name + "_out"});
  for (SqlColumn& column : own_.columns) {
    column.is_nullable = true;
    column.is_identity = column.has_default = false;
  }
}

Result<> Interim::Create(bool is_indexed) {
  if (dialect_.create_temporary.empty()) {
    return Fail({.fault = Fault::kUnsupported,
                 .code = "NotSupported",
                 .message = "haul knows no way to make an interim table in this database",
                 .remedy = "Load a table of your own, and merge it in a Script activity."});
  }
  if (sink_.upsert) HAUL_TRY(FindKeys(*sink_.upsert));
  SqlColumn number{.name = kNumberColumn, .type = {.kind = Kind::kInt64}};
  number.declared = HAUL_TRY(DeclaredType({.type = number.type}, false, dialect_));
  std::vector<std::string> declarations;
  for (SqlColumn& column : own_.columns) {
    if (column.declared.empty()) {
      column.declared =
          HAUL_TRY(DeclaredType({.name = column.name, .type = column.type}, false, dialect_));
    }
    declarations.push_back(fmt::format("{} {} {} NULL", dialect_.Quoted(column.name),
                                       column.declared, column.collation));
  }
  const std::string numbers = fmt::format("{} {}", number_, number.declared);
  if (has_changes()) {
    own_.columns.push_back(
        {.name = kChangeColumn, .type = number.type, .declared = number.declared});
    declarations.push_back(fmt::format("{} {}", dialect_.Quoted(kChangeColumn), number.declared));
  }
  if (keeps_order_) {
    own_.columns.push_back(number);
    declarations.push_back(numbers + (is_indexed ? " NOT NULL PRIMARY KEY" : ""));
    HAUL_TRY(CreateTable(left_out_, numbers + IndexOn({number}, dialect_)));
  }
  const bool target_has_index = std::ranges::is_permutation(
      keys_ | std::views::transform(&SqlColumn::name), table_.primary_key);
  return CreateTable(name_, fmt::format("{}{}", fmt::join(declarations, ", "),
                                        target_has_index ? "" : IndexOn(keys_, dialect_)));
}

Result<> Interim::FindKeys(const Upsert& upsert) {
  for (const std::string& name : upsert.keys.empty() ? table_.primary_key : upsert.keys) {
    const std::optional<std::size_t> found = FindColumn(columns_, name);
    if (!found) {
      return BadKeys(
          fmt::format("the key {} is not among the columns that are copied", Quote(name)),
          upsert.has_changes ? "Map it, or change keys."
                             : "Map it, or change upsertSettings.keys.");
    }
    keys_.push_back(columns_[*found]);
  }
  if (keys_.empty()) return BadKeys("the table has no primary key", "Set upsertSettings.keys.");
  return {};
}

Result<> Interim::CreateTable(const std::string& name, const std::string& columns) {
  const std::string_view pattern = is_real_ ? dialect_.create_table : dialect_.create_temporary;
  std::ignore =
      HAUL_TRY(Execute(connection_, fmt::format(fmt::runtime(pattern), fmt::arg("table", name),
                                                fmt::arg("columns", columns))));
  return {};
}

Result<> Interim::Drop() {
  if (!is_real_) return {};
  HAUL_TRY(ExecuteOn(connection_, "DROP TABLE {table}", left_out_));
  return ExecuteOn(connection_, "DROP TABLE {table}", name_);
}

std::string Interim::RowsQuery() const {
  return fmt::format("SELECT {} FROM {}", ColumnList(columns_, dialect_), name_);
}

std::string Interim::Repeats(const SqlColumns& columns, std::string_view order,
                             const std::string& filter) const {
  return fmt::format(
      "SELECT {0} FROM (SELECT {0}, ROW_NUMBER() OVER (PARTITION BY {1} ORDER BY {0} {2}) AS place "
      "FROM {3} i WHERE {4}) ranked WHERE place > 1",
      number_, ColumnList(columns, dialect_), order, name_, filter);
}

std::string Interim::HasTwin(const std::string& match) const {
  return fmt::format("EXISTS (SELECT 1 FROM {} t WHERE {})", target_, match);
}

Result<> Interim::Supersede(Figures& figures) {
  if (!sink_.upsert) return {};
  HAUL_TRY(ExecuteOn(connection_, dialect_.analyze, name_));
  const auto count_nulls = [&](const SqlColumns& keys) {
    return QueryInteger(connection_, fmt::format("SELECT COUNT(*) FROM {} WHERE {}", name_,
                                                 Each(keys, dialect_, "{column} IS NULL", " OR ")));
  };
  const std::int64_t with_null = figures["rowsWithNullKey"] = HAUL_TRY(count_nulls(keys_));
  // NULL matches NULL, or the table would grow with each run. But only a plain `=` joins quickly.
  for (const SqlColumn& key : keys_) {
    const bool has_null = with_null > 0 && HAUL_TRY(count_nulls({key})) > 0;
    const auto add_test = [&](std::string& match, const std::string& target) {
      if (!match.empty()) match += " AND ";
      match += fmt::format(
          fmt::runtime(has_null ? "({0}.{1} = i.{1} OR ({0}.{1} IS NULL AND i.{1} IS NULL))"
                                : "{0}.{1} = i.{1}"),
          target, dialect_.Quoted(key.name));
    };
    add_test(match_, "t");
    add_test(match_by_name_, dialect_.Quoted(sink_.dataset.table.name));
  }
  SqlColumns alike = keys_;
  if (has_changes()) alike.push_back({.name = kChangeColumn});
  const std::string replace =
      has_changes() ? fmt::format("{} OR {}", Asks(Change::kUpdate), Asks(Change::kUpsert))
                    : "1 = 1";
  figures["rowsSuperseded"] = HAUL_TRY(Remove(Repeats(alike, "DESC", replace)));
  return {};
}

std::string Interim::Asks(Change change) const {
  return fmt::format("i.{} = {}", dialect_.Quoted(kChangeColumn), std::to_underlying(change));
}

// By way of a second table, since MySQL opens a temporary one only once in a statement.
Result<std::int64_t> Interim::Remove(const std::string& numbers_query) {
  HAUL_TRY(ExecuteOn(connection_, "DELETE FROM {table}", left_out_));
  const std::int64_t count =
      HAUL_TRY(Execute(connection_, fmt::format("INSERT INTO {} {}", left_out_, numbers_query)));
  if (count == 0) return 0;
  std::ignore = HAUL_TRY(
      Execute(connection_, fmt::format("DELETE FROM {0} WHERE {1} IN (SELECT {1} FROM {2})", name_,
                                       number_, left_out_)));
  return count;
}

Result<> Interim::Refuse(const std::string& numbers_query, const std::string& why,
                         const RowRefusal& refuse) {
  if (HAUL_TRY(Remove(numbers_query)) == 0) return {};
  const Error error = SqlError("23000", why);
  const std::unique_ptr<Results> results = HAUL_TRY(connection_.Run("SELECT * FROM " + left_out_));
  std::ignore = HAUL_TRY(results->NextResult());
  for (Batch batch; HAUL_TRY(results->Next(batch));) {
    for (const std::int64_t row : batch.columns[0].values<std::int64_t>())
      HAUL_TRY(refuse(row, error));
  }
  HAUL_TRY(Drain(*results));
  return {};
}

Result<> Interim::ScreenNulls(const RowRefusal& refuse) {
  for (const SqlColumn& column : columns_) {
    if (column.is_nullable || column.is_identity) continue;
    HAUL_TRY(Refuse(fmt::format("SELECT {} FROM {} WHERE {} IS NULL", number_, name_,
                                dialect_.Quoted(column.name)),
                    fmt::format("the column {} does not allow NULL", Quote(column.name)), refuse));
  }
  return {};
}

Result<> Interim::ScreenKeys(const RowRefusal& refuse) {
  for (const std::vector<std::string>& names : table_.unique_keys) {
    const SqlColumns key = ColumnsNamed(names);
    if (key.empty()) continue;
    std::string clash = Each(key, dialect_, "t.{column} = i.{column}", " AND ");
    if (sink_.upsert) clash += fmt::format(" AND CASE WHEN {} THEN 1 ELSE 0 END = 0", match_);
    HAUL_TRY(Refuse(fmt::format("SELECT {} FROM {} i WHERE {}", number_, name_, HasTwin(clash)),
                    Duplicating(key, dialect_), refuse));
    HAUL_TRY(ScreenRepeats(key, refuse));
  }
  return {};
}

Result<> Interim::CheckFitsEmptyTable() {
  const RowRefusal fail = [](std::int64_t /*row*/, const Error& why) -> Result<> {
    return Fail(why);
  };
  HAUL_TRY(ScreenNulls(fail));
  const SqlColumns key = ColumnsNamed(table_.primary_key);
  return key.empty() ? Result<>() : ScreenRepeats(key, fail);
}

/// None, unless the load has them all.
SqlColumns Interim::ColumnsNamed(const std::vector<std::string>& names) const {
  SqlColumns found;
  for (const std::string& name : names) {
    const std::optional<std::size_t> at = FindColumn(columns_, name);
    if (!at) return {};
    found.push_back(columns_[*at]);
  }
  return found;
}

Result<> Interim::ScreenRepeats(const SqlColumns& key, const RowRefusal& refuse) {
  return Refuse(Repeats(key, "ASC", Each(key, dialect_, "{column} IS NOT NULL", " AND ")),
                Duplicating(key, dialect_), refuse);
}

bool Interim::IsUpdated(const SqlColumn& column) const {
  return !column.is_identity && !std::ranges::contains(keys_, column.name, &SqlColumn::name);
}

Result<> Interim::Apply(std::optional<RowRange> rows, Figures& figures) {
  if (has_changes()) return ApplyChanges(figures);
  const std::string range =
      rows ? fmt::format("i.{0} >= {1} AND i.{0} < {2}", number_, rows->begin, rows->end) : "1 = 1";
  const std::int64_t updated = sink_.upsert ? HAUL_TRY(Update(range)) : 0;
  const std::int64_t inserted =
      HAUL_TRY(Insert(sink_.upsert ? range + " AND NOT " + HasTwin(match_) : range));
  if (!sink_.upsert) return {};
  figures["rowsUpdated"] += updated;
  figures["rowsInserted"] += inserted;
  return {};
}

Result<> Interim::ApplyChanges(Figures& figures) {
  // Servers differ in how a DELETE gives its table an alias.
  figures["rowsDeleted"] = HAUL_TRY(Execute(
      connection_, fmt::format("DELETE FROM {} WHERE EXISTS (SELECT 1 FROM {} i WHERE {} AND {})",
                               target_, name_, match_by_name_, Asks(Change::kDelete))));
  for (const Change change : {Change::kUpdate, Change::kUpsert}) {
    figures["rowsUpdated"] += HAUL_TRY(Update(Asks(change)));
  }
  for (const std::string& rows :
       {Asks(Change::kUpsert) + " AND NOT " + HasTwin(match_), Asks(Change::kInsert)}) {
    figures["rowsInserted"] += HAUL_TRY(Insert(rows));
  }
  return {};
}

Result<std::int64_t> Interim::Update(const std::string& range) {
  SqlColumns updated = columns_;
  std::erase_if(updated, [&](const SqlColumn& column) { return !IsUpdated(column); });
  if (updated.empty()) return 0;
  return Execute(
      connection_,
      fmt::format(fmt::runtime(dialect_.update_join), fmt::arg("table", target_),
                  fmt::arg("interim", name_), fmt::arg("match", match_ + " AND " + range),
                  fmt::arg("assignments", Each(updated, dialect_, dialect_.assignment, ", "))));
}

Result<std::int64_t> Interim::Insert(const std::string& range) {
  SqlColumns given = columns_;
  if (sink_.upsert && !sink_.upsert->inserts_keys) {
    std::erase_if(given,
                  [&](const SqlColumn& column) { return std::ranges::contains(keys_, column); });
  }
  const bool gives_identity = std::ranges::any_of(given, &SqlColumn::is_identity);
  // The numbers of an identity column that the server fills follow the source's order.
  const bool sorts = keeps_order_ && !gives_identity &&
                     std::ranges::any_of(table_.columns, &SqlColumn::is_identity);
  if (gives_identity) HAUL_TRY(ExecuteOn(connection_, dialect_.identity_on, target_));
  const std::int64_t inserted = HAUL_TRY(Execute(
      connection_,
      fmt::format("INSERT INTO {} ({}) {} SELECT {} FROM {} i WHERE {}{}", target_,
                  ColumnList(given, dialect_), gives_identity ? dialect_.identity_clause : "",
                  ColumnList(given, dialect_, "i"), name_, range,
                  sorts ? " ORDER BY i." + number_ : "")));
  if (gives_identity) HAUL_TRY(ExecuteOn(connection_, dialect_.identity_off, target_));
  return inserted;
}

Result<> Interim::Forget(std::int64_t row) {
  std::ignore = HAUL_TRY(
      Execute(connection_, fmt::format("DELETE FROM {} WHERE {} = {}", name_, number_, row)));
  return {};
}

Result<> Interim::CheckMatches(RowSums& sums) {
  // A key may match in another letter case, and keeps its own.
  std::vector<std::string> landed;
  for (const SqlColumn& column : columns_) {
    landed.push_back(ColumnList({column}, dialect_, IsUpdated(column) ? "t" : "i"));
  }
  const std::string join = fmt::format("FROM {} t JOIN {} i ON {}", target_, name_, match_);
  Checksums expected = HAUL_TRY(sums.OfQuery(
      connection_, fmt::format("SELECT {} {}", ColumnList(columns_, dialect_, "i"), join)));
  expected.rows += HAUL_TRY(QueryInteger(
      connection_, fmt::format("SELECT COUNT(*) FROM {} i WHERE NOT {}", name_, HasTwin(match_))));
  return sums.Compare(
      expected, HAUL_TRY(sums.OfQuery(connection_,
                                      fmt::format("SELECT {} {}", fmt::join(landed, ", "), join))));
}

}  // namespace haul
