#pragma once

// What a database holds, as T-SQL declared it.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "database/tsql/data_type.h"

namespace haul::tsql {

struct Identity {
  std::int64_t seed = 1;
  std::int64_t step = 1;
  std::int64_t last = 0;  ///< New values come after this, and after all in the table.
};

struct Attribute {
  /// Its name in DuckDB, where a column `rowid` would hide the identifiers of rows.
  [[nodiscard]] std::string Stored() const;

  std::string name;
  DataType type;
  bool is_nullable = true;
  std::string default_value;  ///< This and the next two are T-SQL, or empty.
  std::string default_name;
  std::string formula;  ///< Of a computed column, which is not stored.
  std::optional<Identity> identity;
};

struct Constraint {
  enum class Form : std::uint8_t { kPrimaryKey, kUnique, kCheck, kForeignKey, kIndex, kDefault };

  [[nodiscard]] bool is_key() const { return form <= Form::kUnique; }

  Form form = Form::kIndex;
  std::string name;
  std::vector<std::string> columns;
  std::string expression;  ///< In T-SQL: what is checked, an index's filter, or a default.
  SqlName parent;
  std::vector<std::string> parent_columns;
  bool is_enforced = true;
};

struct Object {
  enum class Form : std::uint8_t { kTable, kView, kProcedure, kTableType };

  [[nodiscard]] bool is_temporary() const { return schema.empty(); }
  [[nodiscard]] std::string FullName() const;
  [[nodiscard]] std::string Stored() const;
  [[nodiscard]] const Attribute* Find(std::string_view column) const;
  [[nodiscard]] const Attribute* identity_column() const;

  Form form = Form::kTable;
  std::string schema;
  std::string name;
  std::vector<Attribute> columns;
  std::vector<Constraint> constraints;
  std::string definition;   ///< The CREATE statement of a view or a procedure.
  bool is_foreign = false;  ///< Another program made it, so DuckDB has its defaults and its rules.
};

inline constexpr std::string_view kDefaultSchema = "dbo";

/// `#name`, or the table of a variable.
bool IsTemporary(const SqlName& name);

/// In which an object of this name is, or would be. Empty for a temporary one.
std::string SchemaFor(const SqlName& name);

/// Names ignore case. Their database is ignored, as the file stands for the only one.
class Catalog {
 public:
  /// Types have names of their own.
  [[nodiscard]] const Object* Find(const SqlName& name, bool is_type = false) const;
  [[nodiscard]] bool HasSchema(std::string_view name) const;
  const Object& Put(Object object);
  void Remove(const Object& object);

  std::string database;
  std::vector<std::string> schemas;
  std::map<std::string, Object> objects;
};

}  // namespace haul::tsql
