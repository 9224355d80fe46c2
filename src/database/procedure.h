#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "database/connector.h"

namespace haul {

/// Reads `{"value", "type"}`, and for a Script `direction` and `size`.
Result<Parameter> ReadParameter(std::string name, const Node& node);

/// Reads `storedProcedureParameters`.
Result<Parameters> ReadParameters(const Node& object);

/// A stored procedure with its arguments, or the file of SQL that the bindings put in its place.
struct ProcedureCall {
  static Result<ProcedureCall> From(const Node& name, const Node& parameters,
                                    const Database& database);

  Result<std::unique_ptr<Results>> Start(Connection& connection) const;

  /// What the user should hear, if a file stands in for it.
  [[nodiscard]] std::vector<std::string> Warnings() const;

  SqlName name;
  Parameters parameters;
  std::optional<std::filesystem::path> stand_in;
};

}  // namespace haul
