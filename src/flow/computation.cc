#include "flow/computation.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace haul::flow {

Result<SourceRows> Computation::Open(const EndStep& step) {
  FlowSource source = HAUL_TRY(FlowSource::From(flow_.End(step), surroundings_));
  OpenSource opened =
      HAUL_TRY(Within(step.where, OpenSource::From(std::move(source), step.declared,
                                                   fmt::format("haul_source_{}", sources_.size()),
                                                   engine_, context_, report_.warnings)));
  return sources_.emplace_back(std::move(opened)).rows;
}

Result<std::string> Computation::Spool(const std::string& select) {
  std::string table = fmt::format("haul_spool_{}", spools_++);
  HAUL_TRY(engine_.Execute(fmt::format("CREATE TEMPORARY TABLE {} AS {}", table, select)));
  return table;
}

Result<std::vector<Host::TextRow>> Computation::Query(const std::string& select) {
  return engine_.Texts(select);
}

std::string Computation::Watch(const std::string& stream, std::string select) {
  if (!flow_.counts_steps) return select;
  const auto count = std::make_shared<std::atomic<std::int64_t>>();
  const std::string name = fmt::format("haul_count_{}", counts_.size());
  const auto tally = [count](const Chunk& rows, Vector& result) -> Result<> {
    *count += static_cast<std::int64_t>(rows.rows());
    std::fill_n(result.values<bool>(), rows.rows(), true);
    return {};
  };
  if (!engine_.Define({.name = name, .result = "BOOLEAN", .is_volatile = true, .call = tally})) {
    return select;
  }
  counts_[stream] = count;
  return fmt::format("SELECT * FROM ({}) WHERE {}()", select, name);
}

void Computation::Warn(const Error& warning) {
  report_.warnings.push_back(flow_.Placed(warning).Describe());
}

std::vector<OpenSource> Computation::Finish() {
  for (OpenSource& opened : sources_) {
    report_.rows_read[opened.source.name] = opened.table->receipt.rows_read;
    report_.warnings.append_range(opened.Warnings());
    opened.table.reset();
  }
  for (const auto& [stream, count] : counts_) report_.stream_rows[stream] = *count;
  return std::move(sources_);
}

}  // namespace haul::flow
