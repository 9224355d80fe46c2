#include "database/odbc/servers.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "database/odbc/statement.h"
#include "database/postgres/script.h"
#include "database/sql_server/dialect.h"
#include "database/sql_server/quirks.h"

namespace haul::odbc {
namespace {

/// What is known of one make of server.
struct Make {
  std::string_view word;  ///< In its SQL_DBMS_NAME.
  Dialect dialect;
  Quirks quirks;
};

Dialect WithSavepoints(std::string_view savepoint, std::string_view release) {
  Dialect dialect = CautiousDialect();
  dialect.savepoint = savepoint;
  dialect.undo_savepoint = "ROLLBACK TO SAVEPOINT haul";
  dialect.release_savepoint = release;
  return dialect;
}

Dialect WithBackticks(Dialect dialect) {
  dialect.open_quote = dialect.close_quote = '`';
  dialect.has_backslash_escapes = true;
  return dialect;
}

void RefinePostgres(const Description& description, SqlColumn& column) {
  const std::string& name = description.type_name;
  // psqlODBC makes up a size, and a precision and scale, where the server has none.
  if (description.size == 255 || (name != "varchar" && name != "bpchar")) column.length = 0;
  if (name == "varchar" && column.length > 0)
    column.declared = fmt::format("varchar({})", column.length);
  if (name == "numeric" && description.size == 28 && description.fraction_digits == 6) {
    column.type = {.kind = Kind::kDecimal};
  }
  if (name == "timestamptz") column.type = {.kind = Kind::kDateTimeOffset};
  if (name == "bool") column.type = {.kind = Kind::kBoolean};
  // As a float or a time, these would lose digits or an offset.
  if (name == "money" || name == "timetz") column.type = {};
  if (name == "time") column.ticks_per_minute = TicksPerMinute(6);
  column.is_respelt = column.type.kind == Kind::kString && name != "text" && name != "varchar" &&
                      name != "bpchar" && name != "char" && name != "json";
}

void RefineOracle(const Description& description, SqlColumn& column) {
  // A NUMBER without a precision is described as a double, but has 38 digits.
  const bool is_binary = description.type_name.starts_with("binary");
  if (column.type.kind == Kind::kDouble && !is_binary) column.type = {.kind = Kind::kDecimal};
}

const Make* FindMake(const std::string& name) {
  static const std::array kMakes = [] {
    const Dialect iso = WithSavepoints("SAVEPOINT haul", "RELEASE SAVEPOINT haul");

    const Quirks sized{.has_true_sizes = true};
    return std::to_array<Make>(
        {{.word = "postgresql", .dialect = PostgresDialect(), .quirks = {.refine = RefinePostgres}},
         {.word = "sql server", .dialect = SqlServerDialect(), .quirks = sql_server::kQuirks},
         {.word = "mysql", .dialect = WithBackticks(iso)},
         {.word = "mariadb", .dialect = WithBackticks(iso)},
         {.word = "oracle",
          .dialect = WithSavepoints("SAVEPOINT haul", ""),
          .quirks = {.refine = RefineOracle, .has_true_sizes = true}},
         {.word = "db2",
          .dialect =
              WithSavepoints("SAVEPOINT haul ON ROLLBACK RETAIN CURSORS", "RELEASE SAVEPOINT haul"),
          .quirks = sized},
         {.word = "teradata", .dialect = CautiousDialect(), .quirks = sized},
         {.word = "hdb", .dialect = CautiousDialect(), .quirks = sized}});
  }();
  const auto* found =
      std::ranges::find_if(kMakes, [&](const Make& make) { return name.contains(make.word); });
  return found == kMakes.end() ? nullptr : found;
}

Result<> SetUpPsqlOdbc(Link& link) {
  // Without a cursor, it holds a whole result in memory.
  constexpr SQLINTEGER kUseDeclareFetch = 65539;
  constexpr SQLINTEGER kFetchRows = 65541;
  SQLSetConnectAttrW(link.handle().get(), kUseDeclareFetch, Attribute(1), SQL_IS_INTEGER);
  SQLSetConnectAttrW(link.handle().get(), kFetchRows, Attribute(2000), SQL_IS_INTEGER);
  // It gives a timestamptz in the session's zone, and drops the offset.
  return Statement(link).Execute("SET TIME ZONE 'UTC'");
}

}  // namespace

const Dialect& CautiousDialect() {
  static const Dialect kDialect{.family = "odbc",
                                .time_literal = "{{ts '{date} {time}'}}",
                                .create_temporary = "",
                                .savepoint = "",
                                .undo_savepoint = "",
                                .release_savepoint = "",
                                .rolls_back_definitions = false};
  return kDialect;
}

Result<const Dialect*> AdaptToServer(Link& link) {
  if (link.Info(SQL_DRIVER_NAME).contains("psqlodbc")) HAUL_TRY(SetUpPsqlOdbc(link));
  if (const Make* make = FindMake(ToLower(link.Info(SQL_DBMS_NAME)))) {
    link.quirks = make->quirks;
    return &make->dialect;
  }
  static const Dialect kBackticks = WithBackticks(CautiousDialect());
  return link.Info(SQL_IDENTIFIER_QUOTE_CHAR) == "`" ? &kBackticks : &CautiousDialect();
}

}  // namespace haul::odbc
