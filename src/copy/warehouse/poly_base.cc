#include "copy/warehouse/poly_base.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "base/text.h"
#include "database/native.h"
#include "database/query.h"
#include "database/sql_server/dialect.h"
#include "format/reader.h"

namespace haul::warehouse {
namespace {

constexpr std::size_t kMostRowBytes = 1'000'000;

constexpr const char* kOtherMethod = "Or load it by allowCopyCommand, which has no such limit.";

bool HasLength(const Type& type) { return type.kind == Kind::kString || type.kind == Kind::kBytes; }

/// As a pool moves it, by its declared type.
std::size_t WidthOf(const SqlColumn& column) {
  static const std::map<Kind, std::size_t> kWidths = {
      {Kind::kBoolean, 1}, {Kind::kByte, 1},      {Kind::kInt16, 2},     {Kind::kInt32, 4},
      {Kind::kSingle, 4},  {Kind::kDate, 6},      {Kind::kInt64, 8},     {Kind::kDouble, 8},
      {Kind::kTime, 12},   {Kind::kTimeSpan, 12}, {Kind::kDateTime, 16}, {Kind::kGuid, 16},
      {Kind::kDecimal, 19}};
  if (HasLength(column.type)) return column.length * (column.declared.starts_with('n') ? 2 : 1);
  if (column.declared.ends_with("money")) return column.declared == "money" ? 8 : 4;
  const auto found = kWidths.find(column.type.kind);
  return found == kWidths.end() ? 20 : found->second;
}

std::unexpected<Error> Beyond(std::string message, std::string_view remedy) {
  return Fail(
      BadData("FailedDbOperation", std::move(message), fmt::format("{} {}", remedy, kOtherMethod)));
}

struct ObjectKind {
  std::string_view name;
  std::string_view catalog;
  std::string_view schema = "''";
};

/// Each may depend on those after it.
constexpr auto kObjectKinds = std::to_array<ObjectKind>({
    {.name = "EXTERNAL TABLE", .catalog = "external_tables", .schema = "SCHEMA_NAME(schema_id)"},
    {.name = "EXTERNAL FILE FORMAT", .catalog = "external_file_formats"},
    {.name = "EXTERNAL DATA SOURCE", .catalog = "external_data_sources"},
    {.name = "DATABASE SCOPED CREDENTIAL", .catalog = "database_scoped_credentials"},
});

}  // namespace

Schema WithoutMaxTypes(Schema schema) {
  for (Field& field : schema) {
    const SqlNative* native = SqlNative::Of(field);
    const std::string_view family = SqlPoolDialect().family;
    const bool is_bounded =
        native != nullptr && native->family == family && native->column.length > 0;
    const bool becomes_text = !SqlPoolDialect().types.contains(field.type.kind) ||
                              field.type.precision > SqlPoolDialect().most_digits;
    if (is_bounded || !(HasLength(field.type) || becomes_text)) continue;
    field.native = std::make_shared<SqlNative>(
        family, SqlColumn{.declared = field.type.kind == Kind::kBytes ? "varbinary(8000)"
                                                                      : "nvarchar(4000)"});
  }
  return schema;
}

Result<> CheckPolyBaseLimits(const SqlColumns& columns, const SqlTable& table,
                             std::vector<std::string>& warnings) {
  std::size_t bytes = 0;
  for (const SqlColumn& column : columns) {
    if (HasLength(column.type) && column.length == 0) {
      return Beyond(fmt::format("PolyBase cannot load the column {}, which is {}",
                                Quote(column.name), column.declared),
                    "Give it a length.");
    }
    bytes += WidthOf(column);
  }
  if (bytes >= kMostRowBytes) {
    return Beyond(fmt::format("PolyBase loads rows under 1 MB, and by their types these have {}",
                              Count(static_cast<std::int64_t>(bytes), "byte")),
                  "Narrow the columns, or split the table.");
  }
  const auto is_left_out = [&](const SqlColumn& column) {
    return !column.is_identity && !std::ranges::contains(columns, column.name, &SqlColumn::name);
  };
  if (const auto left_out = std::ranges::find_if(table.columns, is_left_out);
      left_out != table.columns.end()) {
    warnings.push_back(fmt::format("ADF's PolyBase must load every column, and {} has no source.",
                                   Quote(left_out->name)));
  }
  return {};
}

Result<> DropExternalObjects(Connection& connection, const Claim& own) {
  Result<> outcome;
  for (const ObjectKind& kind : kObjectKinds) {
    const std::string query = fmt::format("SELECT {}, name FROM sys.{} WHERE name LIKE 'haul[_]%'",
                                          kind.schema, kind.catalog);
    for (const TextRow& row : HAUL_TRY(QueryTexts(connection, query))) {
      const SqlName name = {.schema = row[0].value_or(""), .name = row[1].value_or("")};
      const bool is_own = name.name == own.name();
      if (!is_own && !Claim::HasEnded(name.name)) continue;
      const Result<std::int64_t> dropped = Execute(
          connection, fmt::format("DROP {} {}", kind.name, connection.dialect().Quoted(name)));
      // Another load may have been quicker with those of the dead.
      if (!dropped && is_own && outcome) outcome = Fail(dropped.error());
    }
  }
  return outcome;
}

}  // namespace haul::warehouse
