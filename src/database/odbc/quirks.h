#pragma once

#include "database/odbc/description.h"
#include "database/odbc/diagnostics.h"

namespace haul::odbc {

/// Where a server and its drivers differ from what ODBC lays down, or say more.
struct Quirks {
  /// Corrects a state, or adds a remedy.
  void (*interpret)(Diagnostic&) = nullptr;

  /// Corrects or completes the column that ODBC's types make of a description.
  void (*refine)(const Description&, SqlColumn&) = nullptr;

  /// No value is longer than its column's size, so that rows can be fetched in blocks.
  bool has_true_sizes = false;
};

}  // namespace haul::odbc
