#include "flow/expression/kernel.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "flow/engine/engine.h"

namespace haul::flow::kernel {

Result<Term> Define(Environment& environment, const KernelUse& use, Shape shape,
                    const Terms& arguments, Loop loop) {
  if (!std::ranges::equal(shape.parameters, arguments, {}, &FlowType::kind,
                          [](const Term& argument) { return argument.type.kind; })) {
    return Mistake(fmt::format("{} was given other types than it takes", use.name), {},
                   Fault::kInternal);
  }
  if (shape.result.is(FlowType::Kind::kDecimal)) shape.result = use.decimal;
  // Counting would keep DuckDB from computing a constant just once.
  const bool is_constant = AreConstant(arguments);
  const Environment::Counter counter = is_constant ? nullptr : use.counter;

  const std::string where = shape.can_fail ? use.where : "";

  ScalarFunction function{.result = shape.result.Sql(), .is_volatile = counter != nullptr};
  for (auto [parameter, argument] : std::views::zip(shape.parameters, arguments)) {
    parameter = argument.type;
    function.parameters.push_back(parameter.Sql());
  }
  function.name = environment.NameFor(
      "flow_" + ToLower(use.name), fmt::format("{} {} {} {}", function.parameters, function.result,
                                               fmt::ptr(counter.get()), where));
  Term call{.sql = fmt::format("{}({})", function.name, JoinSql(arguments)),
            .type = shape.result,
            .is_constant = is_constant};
  if (environment.engine() == nullptr) return call;

  function.call = [shape = std::move(shape), loop = std::move(loop), counter, where](
                      const Chunk& chunk, Vector& result) -> Result<> {
    const std::int64_t failures = HAUL_TRY(Within(where, loop(shape, chunk, result)));
    if (counter && failures > 0) *counter += failures;
    return {};
  };
  HAUL_TRY(environment.engine()->Define(std::move(function)));
  return call;
}

}  // namespace haul::flow::kernel
