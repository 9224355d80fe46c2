#include "copy/work.h"

#include <fmt/format.h>

#include "base/text.h"
#include "copy/unit_job.h"

namespace haul {
namespace {

using Stream = OrderedStream<TentativePart>;

std::int64_t TotalBytes(const Plan& plan) {
  std::int64_t bytes = 0;
  for (const Input& input : plan.inventory.inputs) bytes += input.bytes;
  return bytes;
}

/// `cause` counts lines from the start of its slice.
Error Located(BadRow cause, std::int64_t lines_before, const ReadFormat& format) {
  if (cause.origin.line < 0) return cause.error;
  cause.origin.line += lines_before + 1;
  cause.error.where = PlaceOf(cause, format);
  if (cause.origin.line == 1 && cause.column.starts_with("Prop_")) {
    cause.error.remedy += " If this is a header, set firstRowAsHeader.";
  }
  return cause.error;
}

}  // namespace

Receipt& Receipt::operator+=(const Receipt& more) {
  bytes_read += more.bytes_read;
  rows_read += more.rows_read;
  rows_kept += more.rows_kept;
  oddities += more.oddities;
  for (const auto& [column, count] : more.truncated_values) truncated_values[column] += count;
  return *this;
}

std::string PlaceOf(const BadRow& row, const ReadFormat& format) {
  return fmt::format("{} {}{}", format.place_name(), row.origin.line,
                     row.column.empty() ? "" : ", column " + Quote(row.column));
}

Result<> RunPass(
    const Pass& pass, const CopyContext& context, const std::function<Result<>(Part&)>& take,
    const std::function<Result<>(const Unit&, const Input&, const Error&)>& on_failure) {
  const Plan& plan = pass.plan;
  OpenFiles files(pass);
  const auto job_for = [&](std::size_t unit,
                           std::optional<std::int64_t> exact_begin) -> Stream::Job {
    return [job = std::make_unique<UnitJob>(pass, files, unit, exact_begin)] {
      return job->TakeStep();
    };
  };
  std::optional<WorkerPool> own_thread;
  Stream stream(pass.waits ? own_thread.emplace(1) : context.workers, plan.units.size(), SIZE_MAX,
                [&](std::size_t unit) { return job_for(unit, std::nullopt); });

  Progress progress{.phase = pass.name, .total_bytes = TotalBytes(plan)};
  ReadProgress before;  // Where the file's earlier slices ended, and their lines.
  std::size_t abandoned_target = SIZE_MAX;
  while (std::optional<TentativePart> next = stream.Next()) {
    HAUL_TRY(context.cancellation.Check());
    Part& part = next->part;
    const Unit& unit = plan.units[part.unit];
    if (unit.target == abandoned_target) continue;
    if (unit.slice == 0) {
      before = {};
    } else if (next->progress.begin != before.end) {
      stream.Redo(job_for(part.unit, before.end));
      continue;
    }
    for (Rejects& rejects : part.rejects) {
      for (BadRow& row : rejects.rows) row.origin.line += before.lines + 1;
    }
    if (next->failure) {
      const Error error = Located(next->failure->cause, before.lines, pass.format);
      HAUL_TRY(on_failure(unit, plan.inventory.inputs[next->failure->input], error));
      abandoned_target = unit.target;
      continue;
    }
    if (next->is_last) {
      before = {.end = next->progress.end, .lines = before.lines + next->progress.lines};
      if (unit.slice + 1 == plan.InputsOf(unit)[0].slices.size()) files.Close(unit.first_input);
    }
    progress.bytes = std::min(progress.bytes + part.receipt.bytes_read, progress.total_bytes);
    progress.rows += part.receipt.rows_read;
    HAUL_TRY(take(part));
    context.on_progress(progress);
  }
  return {};
}

}  // namespace haul
