#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "copy/context.h"
#include "flow/definition.h"
#include "flow/engine/engine.h"
#include "flow/footprint.h"

namespace haul::flow {

struct EndDataset;

/// What a sink has done, as far as it came.
struct SinkReport {
  std::int64_t rows_written = 0;
  std::int64_t files_written = 0;
  std::map<std::string, std::int64_t> table_figures;  ///< `rowsUpdated` and the like.
  std::string load_method;
  Json returned;  ///< The rows of a cache sink with `output: true`.
  std::vector<std::string> warnings;
  std::function<void()> forget_commit = [] {};  ///< See CommitForgetter().
};

/// One run of a sink. Every sink takes each step before any takes the next, and only the last
/// changes what others can see. Making one touches no store.
class FlowSink {
 public:
  static Result<std::unique_ptr<FlowSink>> From(const FlowDefinition& flow, const SinkRows& rows,
                                                const Surroundings& surroundings);

  virtual ~FlowSink() = default;

  virtual void AddTo(Footprint& footprint) const = 0;

  virtual Result<> Compute(Engine& engine, Environment& environment) = 0;
  virtual Result<> Stage(const CopyContext& /*context*/) { return {}; }
  virtual Result<> Publish(const CopyContext& context) = 0;

  std::int64_t save_order = 0;
  SinkReport report;
};

/// What each kind of sink is made from. `rows` must outlive the sink.
struct SinkRequest {
  const FlowDefinition& flow;
  const SinkRows& rows;
  const EndDefinition& end;
  const Surroundings& surroundings;

  /// Fails for an option that is neither among these nor one of every sink.
  [[nodiscard]] Result<> Check(const Properties& own) const;

  /// The sink that a Copy would have, after Check(own).
  [[nodiscard]] Result<Sink> CopySink(const EndDataset& dataset, Json settings,
                                      const Properties& own) const;
};

Result<std::unique_ptr<FlowSink>> NewFileSink(const SinkRequest& request, EndDataset dataset);
Result<std::unique_ptr<FlowSink>> NewTableSink(const SinkRequest& request,
                                               const EndDataset& dataset);
Result<std::unique_ptr<FlowSink>> NewCacheSink(const SinkRequest& request);

}  // namespace haul::flow
