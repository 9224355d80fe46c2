#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "copy/context.h"
#include "copy/definition.h"
#include "copy/inventory.h"
#include "copy/naming.h"
#include "copy/route.h"

namespace haul {

/// What one job reads: a slice of a large file, or some small files whole.
struct Unit {
  std::size_t target = 0;
  std::size_t first_input = 0;
  std::size_t inputs = 1;
  std::size_t slice = 0;
  std::int64_t rows_before =
      0;  ///< In its target. Only `maxRowsPerFile` needs it; a survey sets it.
};

/// Units that follow each other.
struct UnitRange {
  std::size_t first = 0;
  std::size_t count = 0;
};

/// The columns of some of the sink's files.
struct Table {
  Schema schema;
  std::vector<Demands> demands;
  std::shared_ptr<const Layout> layout;
};

/// A file in the sink or, with `maxRowsPerFile`, a numbered series.
struct Target {
  std::string path;
  std::size_t table = 0;
};

/// All that is decided before any row is read. Units are in the order of the sink's rows.
struct Plan {
  Inventory inventory;
  std::vector<std::vector<BoundColumn>> columns;  ///< For each shape.
  std::vector<Route> routes;                      ///< Likewise.
  std::vector<Table> tables;
  std::vector<Target> targets;
  std::vector<Unit> units;
  std::vector<std::string> warnings;

  /// Finds the columns of each shape and table.
  Result<> Bind(const CopyDefinition& copy);

  /// Adds the units that read an input into a target.
  void AddUnits(std::size_t input, std::size_t target, std::int64_t slice_bytes);

  /// Makes the layouts and routes; again if the tables' demands have grown.
  Result<> LayOut(const CopyDefinition& copy);

  [[nodiscard]] std::span<const Input> InputsOf(const Unit& unit) const {
    return std::span(inventory.inputs).subspan(unit.first_input, unit.inputs);
  }

 private:
  std::int64_t packed_bytes_ = 0;  // In the last unit.
};

Result<Plan> PlanCopy(Inventory inventory, const CopyDefinition& copy, const CopyContext& context,
                      Namer& namer, const FileFailure& on_failure);

}  // namespace haul
