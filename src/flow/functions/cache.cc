#include "flow/functions/cache.h"

#include <fmt/format.h>

#include <array>
#include <ranges>
#include <utility>

#include "base/text.h"
#include "flow/functions/logic.h"

namespace haul::flow {

Result<Term> BindCacheCall(const Syntax& call, ExpressionBinder& binder) {
  const std::string name = ToLower(call.text);
  const std::array<std::string, 4> names = {"lookup", "mlookup", "output", "outputs"};
  if (!std::ranges::contains(names, name)) {
    return call.Fail(fmt::format("a cache sink has no function {}", Quote(call.text)),
                     Suggest(call.text, names));
  }
  const CachedRows rows = HAUL_TRY(binder.scope().FindCache(call));
  // How often DuckDB evaluates a subquery is its own affair, so nothing in one can be counted.
  Terms keys;
  for (const Syntax& key : call.children) keys.push_back(HAUL_TRY(binder.BindUncounted(key)));
  if (binder.environment().engine() == nullptr && rows.columns.empty()) return Term::Unknown();
  if (const auto wanted = name.ends_with("lookup") ? std::ssize(rows.keys) : 0;
      wanted != std::ssize(keys)) {
    return call.Fail(fmt::format("{}#{} takes {}, not {}", call.qualifier, name,
                                 Count(wanted, "key"), keys.size()));
  }

  // The sink's columns get new names, lest they hide those of the row that looks.
  const Term row = MakeStructure(rows.columns);
  std::string columns = fmt::format("{} AS cached_row, {} AS cached_place", row.sql,
                                    rows.ordinal.empty() ? "0" : rows.ordinal);
  std::string condition = "true";
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const FlowType type = HAUL_TRY(ComparedAs(rows.keys[i].type, keys[i].type));
    const Term stored = HAUL_TRY(Convert(rows.keys[i], type, binder.environment()));
    const Term sought = HAUL_TRY(Convert(keys[i], type, binder.environment()));
    columns += fmt::format(", {} AS cached_key_{}", stored.sql, i);
    condition += fmt::format(" AND cached_key_{} = {}", i, sought.sql);
  }
  const bool gives_all = name == "mlookup" || name == "outputs";
  return Term{.sql = fmt::format("(SELECT {} FROM (SELECT {} FROM {}) WHERE {})",
                                 gives_all ? "coalesce(list(cached_row ORDER BY cached_place), [])"
                                           : "arg_min(cached_row, cached_place)",
                                 columns, rows.table, condition),
              .type = gives_all ? FlowType::ArrayOf(row.type) : row.type,
              .is_constant = AreConstant(keys)};
}

}  // namespace haul::flow
