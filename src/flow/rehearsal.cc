#include "flow/rehearsal.h"

#include "flow/digests.h"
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
  if (const Result<> judged =
          JudgeDigests(environment, surroundings, flow, found.footprint.warnings);
      !judged) {
    found.problems.push_back(judged.error());
  }
  for (Error& problem : found.problems) problem = flow.Placed(problem);
  return found;
}

}  // namespace haul::flow
