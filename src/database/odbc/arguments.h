#pragma once

#include <vector>

#include "database/connection.h"
#include "database/odbc/encoder.h"
#include "database/odbc/statement.h"

namespace haul::odbc {

/// The type that a parameter has on the server.
Type TypeOf(const Parameter& parameter);

/// The values of a statement's parameters, and the room for its outputs.
class Arguments {
 public:
  static Result<Arguments> From(const Parameters& parameters);

  /// As the first of the statement's parameters.
  Result<> Bind(Statement& statement);

  /// Once the statement has run to its end.
  [[nodiscard]] Result<Parameters> Outputs() const;

  [[nodiscard]] std::size_t size() const { return arguments_.size(); }

 private:
  struct Argument {
    Parameter parameter;
    SqlColumn column;
    std::vector<char> bytes;  ///< All the room that there is, with a terminator's.
    SQLLEN size = SQL_NULL_DATA;
  };

  std::vector<Argument> arguments_;
};

}  // namespace haul::odbc
