#include "database/load/columns.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "database/native.h"

namespace haul {
namespace {

std::unexpected<Error> BadColumn(std::string message, std::string remedy) {
  return Fail({.fault = Fault::kBadData,
               .code = "SqlInvalidColumnName",
               .message = std::move(message),
               .remedy = std::move(remedy)});
}

/// The next type that holds all its values, for a dialect that lacks this one.
Type Widened(const Type& type) {
  switch (type.kind) {
    case Kind::kSByte:
    case Kind::kByte:
      return {.kind = Kind::kInt16};
    case Kind::kUInt16:
      return {.kind = Kind::kInt32};
    case Kind::kUInt32:
      return {.kind = Kind::kInt64};
    case Kind::kUInt64:
      return {.kind = Kind::kDecimal, .precision = 20};
    default:
      return {};
  }
}

}  // namespace

std::optional<std::size_t> FindColumn(const SqlColumns& columns, std::string_view name) {
  std::vector<std::size_t> near;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (columns[i].name == name) return i;
    if (EqualsIgnoringCase(Trim(columns[i].name), Trim(name))) near.push_back(i);
  }
  return near.size() == 1 ? std::optional(near[0]) : std::nullopt;
}

Result<SqlColumns> MatchColumns(const Schema& schema, const SqlTable& table,
                                std::vector<std::string>& warnings) {
  SqlColumns matched;
  std::vector<bool> is_taken(table.columns.size());
  for (const Field& field : schema) {
    const std::optional<std::size_t> found = FindColumn(table.columns, field.name);
    if (!found) {
      const auto names =
          table.columns | std::views::transform(&SqlColumn::name) | std::ranges::to<std::vector>();
      return BadColumn("there is no column " + Quote(field.name),
                       field.name == PositionalName(0)
                           ? "The source is read without a header: set firstRowAsHeader, or map it."
                           : Suggest(field.name, names) + " A mapping can rename or omit it.");
    }
    const SqlColumn& column = matched.emplace_back(table.columns[*found]);
    if (is_taken[*found] || column.is_computed) {
      return BadColumn(fmt::format("the column {} {}", Quote(column.name),
                                   column.is_computed ? "is computed" : "would get two values"),
                       "Leave it out of a mapping.");
    }
    is_taken[*found] = true;
    if (column.name != field.name) {
      warnings.push_back(
          fmt::format("{} was taken to mean the column {}. ADF needs the exact name.",
                      Quote(field.name), Quote(column.name)));
    }
  }
  return matched;
}

Result<std::string> DeclaredType(const Field& field, bool is_key, const Dialect& dialect) {
  const SqlNative* native = SqlNative::Of(field);
  if (native != nullptr && native->family == dialect.family && !native->column.declared.empty()) {
    return native->column.declared;
  }
  Type type = field.type;
  if (!dialect.types.contains(type.kind)) type = Widened(type);
  if (!dialect.types.contains(type.kind) || type.precision > dialect.most_digits) type = {};
  if (!dialect.types.contains(type.kind)) {
    return Fail({.fault = Fault::kBadData,
                 .code = "SqlAutoCreateTableTypeMapFailed",
                 .message = fmt::format("haul knows no type in this database for the column {}",
                                        Quote(field.name)),
                 .remedy = "Create the table beforehand."});
  }
  std::string_view pattern = dialect.types.at(type.kind);
  if (type.kind == Kind::kDecimal && type.precision == 0) pattern = dialect.open_decimal;
  if (type.kind == Kind::kString && is_key && !dialect.key_text.empty()) pattern = dialect.key_text;
  return fmt::format(fmt::runtime(pattern), fmt::arg("precision", type.precision),
                     fmt::arg("scale", type.scale));
}

Result<std::string> CreateStatement(const SqlName& table, const Schema& schema,
                                    std::span<const std::string> keys, const Dialect& dialect) {
  std::vector<std::string> columns;
  for (const Field& field : schema) {
    const bool is_key = std::ranges::any_of(
        keys, [&](const std::string& key) { return EqualsIgnoringCase(key, field.name); });
    const std::string type = HAUL_TRY(DeclaredType(field, is_key, dialect));
    columns.push_back(fmt::format("{} {} NULL", dialect.Quoted(field.name), type));
  }
  return fmt::format(fmt::runtime(dialect.create_table), fmt::arg("table", dialect.Quoted(table)),
                     fmt::arg("columns", fmt::to_string(fmt::join(columns, ", "))));
}

std::string ColumnList(const SqlColumns& columns, const Dialect& dialect, std::string_view owner) {
  std::string list;
  for (const SqlColumn& column : columns) {
    if (!list.empty()) list += ", ";
    if (!owner.empty()) list.append(owner) += '.';
    list += dialect.Quoted(column.name);
  }
  return list;
}

}  // namespace haul
