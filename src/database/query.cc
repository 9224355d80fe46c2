#include "database/query.h"

#include <charconv>
#include <set>

#include "types/convert.h"

namespace haul {

Result<Aftermath> Drain(Results& results) {
  while (HAUL_TRY(results.NextResult()) != nullptr) {
  }
  return results.aftermath();
}

Result<std::int64_t> Execute(Connection& connection, std::string_view sql) {
  if (sql.empty()) return 0;
  const std::unique_ptr<Results> results = HAUL_TRY(connection.Run(std::string(sql)));
  return HAUL_TRY(Drain(*results)).rows_affected;
}

Schema NamedSchemaOf(const SqlColumns& columns) {
  Schema schema = SchemaOf(columns);
  std::set<std::string> taken;
  for (std::size_t i = 0; i < schema.size(); ++i) {
    std::string& name = schema[i].name;
    if (name.empty()) name = PositionalName(i);
    const std::string stem = name;
    for (int twin = 1; !taken.insert(name).second; ++twin) name = stem + std::to_string(twin);
  }
  return schema;
}

Result<std::vector<TextRow>> ReadTexts(Results& results) {
  const SqlColumns* columns = HAUL_TRY(results.NextResult());
  std::vector<TextRow> rows;
  if (columns == nullptr) return rows;
  ColumnBuffer scratch;
  for (Batch batch; HAUL_TRY(results.Next(batch));) {
    const std::size_t first = rows.size();
    rows.resize(first + batch.rows, TextRow(columns->size()));
    for (std::size_t i = 0; i < columns->size(); ++i) {
      const Column& column = batch.columns[i];
      for (std::size_t row = 0, value = 0; row < batch.rows; ++row) {
        if (column.present[row] == 0) continue;
        rows[first + row][i] = ValueText((*columns)[i].type, column, value++, scratch);
      }
    }
  }
  HAUL_TRY(Drain(results));
  return rows;
}

Result<std::vector<TextRow>> QueryTexts(Connection& connection, const std::string& sql) {
  return ReadTexts(*HAUL_TRY(connection.Run(sql)));
}

Result<std::int64_t> QueryInteger(Connection& connection, const std::string& sql) {
  const std::vector<TextRow> rows = HAUL_TRY(QueryTexts(connection, sql));
  return rows.empty() ? 0 : IntegerOf(rows[0][0]);
}

std::int64_t IntegerOf(const std::optional<std::string>& text) {
  std::int64_t number = text == "True" ? 1 : 0;
  if (text) std::from_chars(text->data(), text->data() + text->size(), number);
  return number;
}

}  // namespace haul
