#pragma once

#include <nlohmann/json.hpp>

#include <cstdint>
#include <optional>
#include <string>

#include "base/json.h"
#include "flow/expression/type.h"

namespace haul::flow {

/// An expression as SQL of just the type `type.Sql()`, which needs no parentheses around it.
struct Term {
  std::string sql;
  FlowType type;
  bool is_constant = false;   ///< The same for every row.
  std::optional<Json> value;  ///< Of a constant, where it takes no query to tell.

  static Term Text(std::string text);
  static Term Boolean(bool truth);
  static Term Integer(std::int32_t number);
  static Term Integral(std::int64_t number, const FlowType& type);
  static Term Null(FlowType type = {.kind = FlowType::Kind::kNull});

  /// In a rehearsal: a parameter that only a run will have, or a column that may drift in.
  static Term Unknown(FlowType type = {.kind = FlowType::Kind::kUnknown});
};

}  // namespace haul::flow
