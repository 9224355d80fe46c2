#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/error.h"
#include "database/odbc/api.h"

namespace haul::odbc {

/// An error, a warning or a printed message.
struct Diagnostic {
  [[nodiscard]] bool is_error() const;

  std::string state;
  int number = 0;  ///< The server's own.
  std::string message;
  std::string remedy;
};

/// Those of the last call on `handle`.
std::vector<Diagnostic> DiagnosticsOf(const Handle& handle);

/// The first error decides its kind, and the next few add their words.
Error ErrorOf(std::span<const Diagnostic> diagnostics);

}  // namespace haul::odbc
