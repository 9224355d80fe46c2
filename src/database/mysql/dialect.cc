#include "database/mysql/dialect.h"

namespace haul {

const Dialect& MySqlDialect() {
  static const Dialect kDialect{
      .family = "mysql",
      .open_quote = '`',
      .close_quote = '`',
      .has_backslash_escapes = true,
      .types = {{Kind::kBoolean, "tinyint(1)"},
                {Kind::kSByte, "tinyint"},
                {Kind::kByte, "tinyint unsigned"},
                {Kind::kInt16, "smallint"},
                {Kind::kUInt16, "smallint unsigned"},
                {Kind::kInt32, "int"},
                {Kind::kUInt32, "int unsigned"},
                {Kind::kInt64, "bigint"},
                {Kind::kUInt64, "bigint unsigned"},
                {Kind::kSingle, "float"},
                {Kind::kDouble, "double"},
                {Kind::kDecimal, "decimal({precision},{scale})"},
                {Kind::kString, "longtext"},
                {Kind::kBytes, "longblob"},
                {Kind::kGuid, "char(36)"},
                {Kind::kDate, "date"},
                {Kind::kTime, "time(6)"},
                {Kind::kDateTime, "datetime(6)"},
                {Kind::kDateTimeOffset, "varchar(40)"},  // No type of MySQL's keeps an offset.
                {Kind::kTimeSpan, "time(6)"}},
      .open_decimal = "decimal(65,30)",
      .most_digits = 65,
      .key_text = "varchar(255) COLLATE utf8mb4_bin",  // Or "a" would replace "A" and "ä".
      .create_table = "CREATE TABLE {table} ({columns}) ENGINE = InnoDB CHARACTER SET utf8mb4",
      .create_temporary = "CREATE TEMPORARY TABLE {table} ({columns}) ENGINE = InnoDB",
      .drop_temporary = "DROP TEMPORARY TABLE {table}",
      .index_clause = "INDEX ({columns})",
      .index_prefix = "(191)",
      .update_join = "UPDATE {table} AS t JOIN {interim} AS i ON {match} SET {assignments}",
      .assignment = "t.{column} = i.{column}",
      .rolls_back_definitions = false};
  return kDialect;
}

}  // namespace haul
