#pragma once

#include "database/odbc/quirks.h"

namespace haul::sql_server {

/// Goes by the error's number, which says more than the state that a driver makes of it.
void Interpret(odbc::Diagnostic& diagnostic);

void Refine(const odbc::Description& description, SqlColumn& column);

/// `nvarchar` of `nvarchar(50)`.
inline std::string_view TypeNameOf(const SqlColumn& column) {
  return std::string_view(column.declared).substr(0, column.declared.find('('));
}

inline constexpr odbc::Quirks kQuirks = {
    .interpret = Interpret, .refine = Refine, .has_true_sizes = true};

}  // namespace haul::sql_server
