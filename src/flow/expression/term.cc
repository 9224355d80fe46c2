#include "flow/expression/term.h"

#include <fmt/format.h>

#include <utility>

namespace haul::flow {

// A bare literal would be a column's position in GROUP BY, and an error in ORDER BY.

Term Term::Text(std::string text) {
  std::string sql = SqlText(text) + "::VARCHAR";
  return {.sql = std::move(sql),
          .type = {.kind = FlowType::Kind::kString},
          .is_constant = true,
          .value = Json(std::move(text))};
}

Term Term::Boolean(bool truth) {
  return {.sql = truth ? "true" : "false",
          .type = {.kind = FlowType::Kind::kBoolean},
          .is_constant = true,
          .value = Json(truth)};
}

Term Term::Integer(std::int32_t number) {
  return Integral(number, {.kind = FlowType::Kind::kInteger});
}

Term Term::Integral(std::int64_t number, const FlowType& type) {
  return {.sql = fmt::format("CAST({} AS {})", number, type.Sql()),
          .type = type,
          .is_constant = true,
          .value = Json(number)};
}

Term Term::Null(FlowType type) {
  std::string sql = fmt::format("CAST(NULL AS {})", type.Sql());
  return {.sql = std::move(sql), .type = std::move(type), .is_constant = true, .value = Json()};
}

Term Term::Unknown(FlowType type) {
  Term term = Null(std::move(type));
  term.value.reset();
  return term;
}

}  // namespace haul::flow
