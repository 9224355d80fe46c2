#include "database/sql_server/quirks.h"

#include <fmt/format.h>

namespace haul::sql_server {
namespace {

/// FreeTDS calls the small types by the names of the large ones. Microsoft's driver says
/// `int identity`.
std::string NameOf(const odbc::Description& description) {
  const std::string& given = description.type_name;
  std::string name = given.substr(0, given.find_first_of(" ("));
  if (name == "money" && description.size == 10) return "smallmoney";
  if (name == "datetime" && description.fraction_digits == 0) return "smalldatetime";
  return name;
}

}  // namespace

void Interpret(odbc::Diagnostic& diagnostic) {
  switch (diagnostic.number) {
    case 3604:  // A duplicate key was ignored, as the index asks.
    case 3606:  // With ANSI_WARNINGS off, an overflow or a division by zero gave NULL.
    case 3607:
      diagnostic.state = "01000";
      break;
    case 2628:  // Too long for its column.
    case 4815:
    case 4816:  // Not a value of its column's type.
    case 8023:
    case 8114:
    case 8169:
      diagnostic.state = "22000";
      break;
    case 229:
    case 230:
    case 262:
      diagnostic.state = "42501";
      break;
    case 1088:
      diagnostic.remedy =
          "To give an identity column its values, the user needs ALTER on the table.";
      break;
    case 4834:
    case 6004:
    case 15247:
      diagnostic.state = "42501";
      diagnostic.remedy =
          "PolyBase needs GRANT CONTROL ON DATABASE for this user. COPY and bulk loads need INSERT "
          "and ADMINISTER DATABASE BULK OPERATIONS.";
      break;
    case 40615:
    case 40914:
      diagnostic.state = "28000";
      diagnostic.remedy =
          "The server's firewall refuses this machine. Add its address under Networking in the "
          "Azure portal, or with az sql server firewall-rule create.";
      break;
    case 40613:
      diagnostic.remedy = "The database may be paused or waking. Give the activity a retry policy.";
      break;
    default:
      break;
  }
}

void Refine(const odbc::Description& description, SqlColumn& column) {
  const std::string name = NameOf(description);
  column.declared = name;
  if (name.ends_with("char") || name.ends_with("binary")) {
    column.declared += column.length == 0 ? "(max)" : fmt::format("({})", column.length);
    if (name.ends_with("binary")) column.unit = SqlColumn::Unit::kBytes;
    if (name.starts_with('n')) column.unit = SqlColumn::Unit::kUtf16;
  } else if (name == "decimal" || name == "numeric") {
    column.declared += fmt::format("({},{})", column.type.precision, column.type.scale);
  } else if (name == "time" || name == "datetime2" || name == "datetimeoffset") {
    column.declared += fmt::format("({})", description.fraction_digits);
  } else if (name == "datetime") {
    column.ticks_per_minute = 18'000;
  } else if (name == "smalldatetime") {
    column.ticks_per_minute = 1;
  } else if (name == "timestamp") {
    // A rowversion, of which a copy is only its bytes.
    column.declared = "binary(8)";
    column.is_computed = true;
  } else if (name == "xml") {
    column.is_respelt = true;
  } else if (description.sql_type == SQL_SS_UDT) {
    column.declared = "";
  }
}

}  // namespace haul::sql_server
