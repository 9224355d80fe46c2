#pragma once

#include <string>
#include <vector>

#include "logs/result_table.h"

namespace haul {

/// Prints rows as they come: as a JSON array, or in columns as wide as the first rows need.
class RowPrinter {
 public:
  explicit RowPrinter(bool prints_json) : prints_json_(prints_json) {}

  void Print(const ResultRows& part);
  void Finish();

 private:
  void PrintObjects(const ResultRows& part);
  void PrintColumns(const ResultRows& part);

  bool prints_json_;
  std::string held_line_ = "[";  // Until it is known whether a comma must follow.
  std::vector<std::size_t> widths_;
};

}  // namespace haul
