#include "copy/unit_stream.h"

#include <algorithm>
#include <utility>

namespace haul {
namespace {

bool Guesses(const Unit& unit, const Plan& plan) {
  return !plan.InputsOf(unit)[0].slices[unit.slice].is_exact;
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

Result<> StreamUnits(const Pass& pass, UnitRange units, std::optional<std::int64_t> begin,
                     const CopyContext& context,
                     const std::function<Result<>(TentativePart&)>& take) {
  using Stream = OrderedStream<TentativePart>;
  const Plan& plan = pass.plan;
  OpenFiles files(pass);
  const auto job_for = [&](std::size_t unit,
                           std::optional<std::int64_t> exact_begin) -> Stream::Job {
    return [job = std::make_unique<UnitJob>(pass, files, unit, exact_begin)] {
      return job->TakeStep();
    };
  };
  std::optional<WorkerPool> own_thread;
  Stream stream(pass.waits ? own_thread.emplace(1) : context.workers, units.count, SIZE_MAX,
                [&job_for, units, begin](std::size_t i) {
                  return job_for(units.first + i, i == 0 ? begin : std::nullopt);
                });

  std::size_t abandoned_target = SIZE_MAX;
  // A slice that meets a huge row gives up its guess, even a right one, after some parts are taken.
  std::size_t parts_taken = 0;
  std::size_t parts_to_repeat = 0;
  while (std::optional<TentativePart> next = stream.Next()) {
    HAUL_TRY(context.cancellation.Check());
    const Unit& unit = plan.units[next->part.unit];
    if (unit.target == abandoned_target) continue;
    if (!begin) begin = next->progress.begin;
    const bool guesses = Guesses(unit, plan);
    if (guesses && next->progress.begin != *begin) {
      stream.Redo(job_for(next->part.unit, begin));
      parts_to_repeat = parts_taken;
      continue;
    }
    if (parts_to_repeat > 0 && !next->is_last) {
      --parts_to_repeat;
      continue;
    }
    ++parts_taken;
    const bool has_found_no_start = guesses && *begin < 0;
    if (next->failure || has_found_no_start) abandoned_target = unit.target;
    if (next->is_last) {
      begin = next->progress.end;
      parts_taken = parts_to_repeat = 0;
      if (unit.slice + 1 == plan.InputsOf(unit)[0].slices.size()) files.Close(unit.first_input);
    }
    HAUL_TRY(take(*next));
  }
  return {};
}

PartPlacer::PartPlacer(const Pass& pass, const CopyContext& context, TakePart take,
                       UnitFailure on_failure)
    : pass_(pass),
      context_(context),
      take_(std::move(take)),
      on_failure_(std::move(on_failure)),
      progress_{.phase = pass.name} {
  for (const Input& input : pass.plan.inventory.inputs) progress_.total_bytes += input.bytes;
}

std::optional<std::int64_t> PartPlacer::CorrectionFor(const TentativePart& next) const {
  const Unit& unit = pass_.plan.units[next.part.unit];
  const bool is_wrong = unit.target != abandoned_target_ && Guesses(unit, pass_.plan) &&
                        next.progress.begin != before_.end;
  return is_wrong ? std::optional(before_.end) : std::nullopt;
}

Result<> PartPlacer::Place(TentativePart& next) {
  Part& part = next.part;
  const Unit& unit = pass_.plan.units[part.unit];
  if (unit.target == abandoned_target_) return {};
  if (unit.slice == 0) before_ = {};
  for (Rejects& rejects : part.rejects) {
    for (BadRow& row : rejects.rows) row.origin.line += before_.lines + 1;
  }
  if (next.failure) {
    abandoned_target_ = unit.target;
    return on_failure_(unit, pass_.plan.inventory.inputs[next.failure->input],
                       Located(next.failure->cause, before_.lines, pass_.format));
  }
  if (next.is_last) {
    before_ = {.end = next.progress.end, .lines = before_.lines + next.progress.lines};
  }
  progress_.bytes = std::min(progress_.bytes + part.receipt.bytes_read, progress_.total_bytes);
  progress_.rows += part.receipt.rows_read;
  HAUL_TRY(take_(part));
  context_.on_progress(progress_);
  return {};
}

}  // namespace haul
