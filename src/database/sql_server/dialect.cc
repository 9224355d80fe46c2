#include "database/sql_server/dialect.h"

namespace haul {

const Dialect& SqlServerDialect() {
  static const Dialect kDialect{
      .family = "sqlserver",
      .open_quote = '[',
      .close_quote = ']',
      .text_prefix = "N",
      .time_literal = "CAST('{date} {time}' AS datetime2)",
      .types = {{Kind::kBoolean, "bit"},
                {Kind::kSByte, "smallint"},
                {Kind::kByte, "tinyint"},
                {Kind::kInt16, "smallint"},
                {Kind::kUInt16, "int"},
                {Kind::kInt32, "int"},
                {Kind::kUInt32, "bigint"},
                {Kind::kInt64, "bigint"},
                {Kind::kUInt64, "decimal(20,0)"},
                {Kind::kSingle, "real"},
                {Kind::kDouble, "float"},
                {Kind::kDecimal, "decimal({precision},{scale})"},
                {Kind::kString, "nvarchar(max)"},
                {Kind::kBytes, "varbinary(max)"},
                {Kind::kGuid, "uniqueidentifier"},
                {Kind::kDate, "date"},
                {Kind::kTime, "time(7)"},
                {Kind::kDateTime, "datetime2(7)"},
                {Kind::kDateTimeOffset, "datetimeoffset(7)"},
                {Kind::kTimeSpan, "time(7)"}},
      .open_decimal = "decimal(38,18)",
      .key_text = "nvarchar(450)",
      .create_temporary = "CREATE TABLE {table} ({columns})",
      .temporary_prefix = "#",
      .update_join = "UPDATE t SET {assignments} FROM {table} AS t JOIN {interim} AS i ON {match}",
      .identity_on = "SET IDENTITY_INSERT {table} ON",
      .identity_off = "SET IDENTITY_INSERT {table} OFF",
      .savepoint = "SAVE TRANSACTION haul",
      .undo_savepoint = "ROLLBACK TRANSACTION haul",
      .release_savepoint = "",
      // Two loads that each held a shared lock would deadlock as they began to write.
      .stable_read_hint = "WITH (TABLOCKX, HOLDLOCK)"};
  return kDialect;
}

const Dialect& SqlPoolDialect() {
  static const Dialect kDialect = [] {
    Dialect pool = SqlServerDialect();
    // The default, a columnstore, takes no nvarchar(max).
    pool.create_table = "CREATE TABLE {table} ({columns}) WITH (DISTRIBUTION = ROUND_ROBIN, HEAP)";
    pool.create_temporary = pool.create_table;
    pool.savepoint = "";
    pool.undo_savepoint = "";
    pool.rolls_back_definitions = false;
    pool.stable_read_hint = "";
    return pool;
  }();
  return kDialect;
}

}  // namespace haul
