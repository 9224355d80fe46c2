#include "copy/cluster/shares.h"

#include <algorithm>
#include <functional>
#include <ranges>

namespace haul {
namespace {

/// What a file costs beside its bytes, in their measure.
constexpr std::int64_t kFileCost = 64 << 10;

/// Past this many, tasks grow instead, since the scheduler keeps each in memory.
constexpr std::int64_t kMostTasks = 50'000;

/// The driver joins fragments only a few times as fast as one task makes them. So a target is worth
/// cutting only if it would keep the whole copy waiting: if it is more than one of so many parts.
constexpr std::int64_t kFewestWholeTargets = 8;

std::int64_t CostOf(const Unit& unit, const Plan& plan) {
  std::int64_t cost = 0;
  for (const Input& input : plan.InputsOf(unit)) {
    cost += input.bytes / std::ssize(input.slices) + kFileCost;
  }
  return cost;
}

/// A file that is decoded on the way would have to be decoded from its start by each task.
bool CanStartAt(const Unit& unit, const Plan& plan) {
  const Input& input = plan.InputsOf(unit)[0];
  return unit.slice == 0 || input.bytes == input.file.entry.size;
}

std::int64_t CostOfAll(std::span<const Unit> units, const Plan& plan) {
  return std::ranges::fold_left(
      units | std::views::transform(std::bind_back(CostOf, std::cref(plan))), 0L, std::plus());
}

std::vector<RowShare> CutTarget(UnitRange target, const Plan& plan, std::int64_t task_bytes) {
  std::vector<RowShare> shares;
  std::int64_t cost = 0;
  for (std::size_t i = target.first; i < target.first + target.count; ++i) {
    if (shares.empty() || (cost >= task_bytes && CanStartAt(plan.units[i], plan))) {
      shares.push_back({.units = {.first = i}, .has_whole_targets = false});
      cost = 0;
    }
    ++shares.back().units.count;
    cost += CostOf(plan.units[i], plan);
  }
  return shares;
}

}  // namespace

std::vector<RowShare> ShareOut(const Plan& plan, std::int64_t task_bytes) {
  const std::int64_t total = CostOfAll(plan.units, plan);
  task_bytes = std::max(task_bytes, total / kMostTasks);
  std::vector<RowShare> shares;
  std::int64_t room = 0;  // In the last share.
  UnitRange target;
  const auto have_one_target = [](const Unit& a, const Unit& b) { return a.target == b.target; };
  for (const auto units : std::views::chunk_by(plan.units, have_one_target)) {
    target = {.first = target.first + target.count, .count = units.size()};
    const std::int64_t cost = CostOfAll(units, plan);
    if (cost > total / kFewestWholeTargets) {
      if (const auto pieces = CutTarget(target, plan, task_bytes); pieces.size() > 1) {
        shares.append_range(pieces);
        room = 0;
        continue;
      }
    }
    if (cost > room) {
      shares.push_back({.units = {.first = target.first}});
      room = task_bytes;
    }
    shares.back().units.count += target.count;
    room -= cost;
  }
  return shares;
}

std::vector<std::span<const PlannedTransfer>> ShareOut(std::span<const PlannedTransfer> transfers,
                                                       std::int64_t task_bytes) {
  std::int64_t total = 0;
  for (const PlannedTransfer& transfer : transfers)
    total += transfer.files[0].entry.size + kFileCost;
  task_bytes = std::max(task_bytes, total / kMostTasks);
  return GroupTransfers(transfers, static_cast<std::size_t>(std::max(task_bytes / kFileCost, 1L)),
                        task_bytes);
}

}  // namespace haul
