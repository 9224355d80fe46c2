#pragma once

#include <span>
#include <string_view>

#include "database/connector.h"

namespace haul {

/// A dataset on a database. Having one touches no server.
struct TableDataset {
  /// Whether the dataset is for one of these connectors at all.
  static bool Is(const Dataset& dataset, std::span<const DatabaseConnector> connectors);

  static Result<TableDataset> From(const Dataset& dataset,
                                   std::span<const DatabaseConnector> connectors,
                                   const Access& access);

  /// Checks the `type` of a `source` or `sink`; `role` is "Source" or "Sink".
  [[nodiscard]] Result<> CheckEnd(const Node& settings, std::string_view role) const;

  [[nodiscard]] Result<> RequireTable() const;

  /// For messages: the database, and the table if it names one.
  [[nodiscard]] std::string Place() const;

  Database database;
  SqlName table;  ///< Its name is empty if the dataset has none.
  Node properties;
};

}  // namespace haul
