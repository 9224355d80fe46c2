#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "flow/ends/open_source.h"
#include "flow/report.h"

namespace haul::flow {

/// Serves the compiler in a run: it opens the real sources, and runs queries on the engine.
class Computation final : public Host {
 public:
  Computation(const FlowDefinition& flow, const Surroundings& surroundings,
              const CopyContext& context, Engine& engine, FlowReport& report)
      : flow_(flow),
        surroundings_(surroundings),
        context_(context),
        engine_(engine),
        report_(report) {}

  [[nodiscard]] bool IsRehearsal() const override { return false; }
  Result<SourceRows> Open(const EndStep& step) override;
  Result<std::string> Spool(const std::string& select) override;
  Result<std::vector<TextRow>> Query(const std::string& select) override;
  std::string Watch(const std::string& stream, std::string select) override;
  void Warn(const Error& warning) override;

  /// Reports what has been read and counted, and lets go of the readers.
  std::vector<OpenSource> Finish();

 private:
  const FlowDefinition& flow_;
  const Surroundings& surroundings_;
  const CopyContext& context_;
  Engine& engine_;
  FlowReport& report_;
  std::vector<OpenSource> sources_;
  std::map<std::string, std::shared_ptr<std::atomic<std::int64_t>>> counts_;
  int spools_ = 0;
};

}  // namespace haul::flow
