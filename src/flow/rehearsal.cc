#include "flow/rehearsal.h"

#include <fmt/format.h>

#include <algorithm>

#include "flow/ends/sink.h"
#include "flow/ends/source.h"

namespace haul::flow {
namespace {

class Rehearser final : public Host {
 public:
  Rehearser(const FlowDefinition& flow, const Surroundings& surroundings, Rehearsal& found)
      : flow_(flow), surroundings_(surroundings), found_(found) {}

  [[nodiscard]] bool IsRehearsal() const override { return true; }

  Result<SourceRows> Open(const EndStep& step) override {
    HAUL_TRY(FlowSource::From(flow_.End(step), surroundings_)).AddTo(found_.footprint);
    return SourceRows();
  }

  Result<std::string> Spool(const std::string& /*select*/) override { return NoData(); }
  Result<std::vector<TextRow>> Query(const std::string& /*select*/) override { return NoData(); }

  void Warn(const Error& warning) override {
    found_.footprint.warnings.push_back(flow_.Placed(warning).Describe());
  }

 private:
  static std::unexpected<Error> NoData() { return Fail({.message = "a rehearsal has no data"}); }

  const FlowDefinition& flow_;
  const Surroundings& surroundings_;
  Rehearsal& found_;
};

/// Hashes that ADF has stored would all look changed, so real data is not touched unasked.
Result<> JudgeDigests(const Environment& environment, const Surroundings& surroundings,
                      const FlowDefinition& flow, Footprint& footprint) {
  const Node accepted = surroundings.factory.bindings()["dataFlows"]["acceptOwnHashes"];
  if (environment.own_digests().empty() || HAUL_TRY(accepted.BooleanOr(false))) return {};
  const OwnDigest& first = environment.own_digests().front();
  Error error = flow.Placed(
      {.fault = Fault::kNeedsCredential,
       .code = "NotSupported",
       .where = fmt::format("step {}, {}", first.step, first.place.Describe()),
       .message = fmt::format("ADF does not publish how {} takes these values, so haul's digests "
                              "differ from those that ADF has stored",
                              first.function),
       .remedy = R"(With --live, the bindings must have "dataFlows": {"acceptOwnHashes": true}.)"});
  if (surroundings.bindings.is_live) return Fail(std::move(error));
  footprint.warnings.push_back(error.Describe());
  return {};
}

}  // namespace

Rehearsal Rehearsal::Of(const FlowDefinition& flow, const Surroundings& surroundings) {
  Rehearsal found;
  Rehearser host(flow, surroundings, found);
  Environment environment(nullptr, flow.library);
  const Compilation compiled = Compile(flow.script, flow.arguments, environment, host);
  found.problems = compiled.problems;
  for (const SinkRows& rows : compiled.sinks) {
    if (const auto sink = FlowSink::From(flow, rows, surroundings)) {
      (*sink)->AddTo(found.footprint);
    } else {
      found.problems.push_back(sink.error());
    }
  }
  if (const Result<> judged = JudgeDigests(environment, surroundings, flow, found.footprint);
      !judged) {
    found.problems.push_back(judged.error());
  }
  for (Error& problem : found.problems) problem = flow.Placed(problem);
  return found;
}

}  // namespace haul::flow
