#include "database/embedded/untranslated.h"

#include <nlohmann/json.hpp>

#include "database/sql_server/dialect.h"
#include "database/tsql/check.h"

namespace haul {

void WarnOfUntranslated(const Node& text, Database& database) {
  if (!database.is_embedded || database.dialect->family != SqlServerDialect().family) return;
  const Result<> checked = CheckTsql(text.TextOr("").value_or(""));
  if (!checked && checked.error().fault == Fault::kUnsupported) {
    database.warnings.push_back("Its SQL will fail at " + checked.error().Describe());
  }
}

}  // namespace haul
