#include "flow/functions/windows.h"

#include <fmt/format.h>

#include <utility>

#include "flow/functions/table.h"

namespace haul::flow {
namespace {

using enum FlowType::Kind;

/// These functions have no frame.
Result<std::string> OverPartition(const FunctionCall& call, bool breaks_ties) {
  WindowClause window = call.scope().Window().value_or({});
  window.frame.clear();
  return Over(call, window, breaks_ties);
}

FunctionEntry::Binding Ranking(std::string_view function, FlowType::Kind kind, bool breaks_ties) {
  return [=](FunctionCall& call) -> Result<Term> {
    const std::string over = HAUL_TRY(OverPartition(call, breaks_ties));
    const FlowType type{.kind = kind};
    return call.Yield(type, fmt::format("CAST({}({}){} AS {})", function, JoinSql(call.arguments()),
                                        over, type.Sql()));
  };
}

Result<Term> Neighbour(FunctionCall& call) {
  const Terms values =
      HAUL_TRY(call.binder().Unify({call[0], call[2]}, "the value and the default"));
  const std::string over = HAUL_TRY(OverPartition(call, /*breaks_ties=*/true));
  return call.Yield(values[0].type, fmt::format("({}({}, {}, {}){})", call.name(), values[0].sql,
                                                call[1].sql, values[1].sql, over));
}

}  // namespace

bool IsWhole(const WindowClause& window) {
  return window.frame.contains("UNBOUNDED PRECEDING") &&
         window.frame.contains("UNBOUNDED FOLLOWING");
}

Result<std::string> Over(const FunctionCall& call, const WindowClause& window, bool breaks_ties) {
  std::string order = window.order;
  if (breaks_ties) {
    order += order.empty() ? "" : ", ";
    order += HAUL_TRY(call.scope().Ordinal(call.syntax()));
  }
  return fmt::format(" OVER ({}{} {}{} {})", window.partition.empty() ? "" : "PARTITION BY ",
                     window.partition, order.empty() ? "" : "ORDER BY ", order, window.frame);
}

void AddWindows(FunctionTable& table) {
  constexpr auto kRole = FunctionTable::Role::kWindow;
  table.Add("rowNumber", "", Ranking("row_number", kInteger, /*breaks_ties=*/true), kRole);
  table.Add("nTile", "integer = 1", Ranking("ntile", kInteger, /*breaks_ties=*/true), kRole);
  table.Add("rank", "", Ranking("rank", kInteger, /*breaks_ties=*/false), kRole);
  table.Add("denseRank", "", Ranking("dense_rank", kInteger, /*breaks_ties=*/false), kRole);
  table.Add("cumeDist", "", Ranking("cume_dist", kDouble, /*breaks_ties=*/false), kRole);
  table.Add("lag", "any, integer = 1, any = null", Neighbour, kRole);
  table.Add("lead", "any, integer = 1, any = null", Neighbour, kRole);
}

}  // namespace haul::flow
