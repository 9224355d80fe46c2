#include "flow/ends/sink.h"

#include <nlohmann/json.hpp>

#include "copy/ends.h"
#include "flow/ends/dataset.h"

namespace haul::flow {
namespace {

const Properties kOfEverySink = {
    .used = {"saveOrder", "validateSchema"},
    .cosmetic = {"allowSchemaDrift", "umask"},
    .unsupported = {"preCommands", "postCommands", "outputRejectedData", "outputAssertFailedRows"}};

Result<std::unique_ptr<FlowSink>> NewSink(const SinkRequest& request) {
  if (request.rows.is_cache) return NewCacheSink(request);
  EndDataset dataset = HAUL_TRY(EndDataset::Of(request.end, request.surroundings));
  if (dataset.holds != EndDataset::Holds::kFiles) return NewTableSink(request, dataset);
  return NewFileSink(request, std::move(dataset));
}

}  // namespace

Result<std::unique_ptr<FlowSink>> FlowSink::From(const FlowDefinition& flow, const SinkRows& rows,
                                                 const Surroundings& surroundings) {
  const EndDefinition end = flow.End(rows.step);
  std::unique_ptr<FlowSink> sink =
      HAUL_TRY(NewSink({.flow = flow, .rows = rows, .end = end, .surroundings = surroundings}));
  sink->save_order = HAUL_TRY(end.options["saveOrder"].IntegerOr(INT64_MAX, 0));
  return sink;
}

Result<> SinkRequest::Check(const Properties& own) const {
  return end.options.Check(own + kOfEverySink + EndDataset::Options());
}

Result<Sink> SinkRequest::CopySink(const EndDataset& dataset, Json settings,
                                   const Properties& own) const {
  settings["type"] = dataset.end_type + "Sink";
  Result<Sink> sink =
      ReadSink(dataset.dataset, Node(std::move(settings), end.options.where()), surroundings);
  // A want of credentials must not hide what would stop the sink with them.
  if (sink || sink.error().fault == Fault::kNeedsCredential) HAUL_TRY(Check(own));
  return sink;
}

}  // namespace haul::flow
