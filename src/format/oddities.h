#pragma once

#include <cstdint>

namespace haul {

/// Counts of what a format let pass, but a user should hear of.
struct Oddities {
  std::int64_t short_rows = 0;          ///< Padded with NULL.
  std::int64_t blank_lines = 0;         ///< Left out of a one-column file, where they may be NULLs.
  std::int64_t unprotected_values = 0;  ///< Written with a bare delimiter or line break inside.
  std::int64_t empty_collections = 0;   ///< Records that gave no row.
  std::int64_t unsaved_results = 0;     ///< Formulas that were never worked out, and gave NULL.

  Oddities& operator+=(const Oddities& more) {
    short_rows += more.short_rows;
    blank_lines += more.blank_lines;
    unprotected_values += more.unprotected_values;
    empty_collections += more.empty_collections;
    unsaved_results += more.unsaved_results;
    return *this;
  }
};

}  // namespace haul
