#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "flow/ends/sink.h"

namespace haul::flow {

/// What a flow did, as far as it came.
struct FlowReport {
  struct SinkRun {
    std::string name;
    SinkReport done;
    std::chrono::duration<double> duration{};
    bool is_published = false;
  };

  std::optional<Error> error;
  std::map<std::string, std::int64_t> rows_read;    ///< By source.
  std::map<std::string, std::int64_t> stream_rows;  ///< Of those that were counted.
  std::vector<SinkRun> sinks;                       ///< In the order in which they are published.
  std::vector<FailedConversions> failed_conversions;
  std::vector<std::string> warnings;
};

/// The activity's `output`: ADF's `runStatus`, and haul's own fields under `haul`.
Json OutputOf(const FlowReport& report, const FlowDefinition& flow);

/// For the summary: "1,200 rows from 2 sources, 40 rows to Totals".
std::string FiguresOf(const FlowReport& report);

}  // namespace haul::flow
