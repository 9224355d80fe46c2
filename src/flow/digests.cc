#include "flow/digests.h"

#include <fmt/format.h>

#include <utility>

namespace haul::flow {

Result<> JudgeDigests(const Environment& environment, const Surroundings& surroundings,
                      const FlowDefinition& flow, std::vector<std::string>& warnings) {
  const Node accepted = surroundings.factory.bindings()["dataFlows"]["acceptOwnHashes"];
  if (environment.own_digests().empty() || HAUL_TRY(accepted.BooleanOr(false))) return {};
  const OwnDigest& first = environment.own_digests().front();
  Error error = flow.Placed(
      {.fault = Fault::kNeedsCredential,
       .code = "NotSupported",
       .where = fmt::format("step {}, {}", first.step, first.place.Describe()),
       .message = fmt::format("ADF does not publish how {} takes a decimal or a nested value, so "
                              "haul's digests may differ from those that ADF has stored",
                              first.function),
       .remedy = R"(With --live, the bindings must have "dataFlows": {"acceptOwnHashes": true}.)"});
  if (surroundings.bindings.is_live) return Fail(std::move(error));
  warnings.push_back(error.Describe());
  return {};
}

}  // namespace haul::flow
