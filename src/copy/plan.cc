#include "copy/plan.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "database/native.h"

namespace haul {
namespace {

bool Merges(const CopyDefinition& copy) { return copy.sink.behavior == CopyBehavior::kMergeFiles; }

/// Places an error about a shape in the first file that has it.
template <typename T>
Result<T> InShape(std::size_t shape, const Plan& plan, const CopyDefinition& copy,
                  Result<T> result) {
  if (result || result.error().fault != Fault::kBadData) return result;
  const Input& first = *std::ranges::find(plan.inventory.inputs, shape, &Input::shape);
  return Within(copy.source.store->Describe(first.file.entry.path), std::move(result));
}

void WarnOfMissingColumns(Plan& plan) {
  std::vector<bool> is_seen(plan.columns.size());
  for (const Input& input : plan.inventory.inputs) {
    const std::vector<BoundColumn>& columns = plan.columns[input.shape];
    const Schema& merged = plan.tables[0].schema;
    if (is_seen[input.shape] || columns.empty() || columns.size() == merged.size()) continue;
    is_seen[input.shape] = true;
    const Field& missing = *std::ranges::find_if(merged, [&](const Field& field) {
      return std::ranges::none_of(
          columns, [&](const BoundColumn& column) { return column.sink.name == field.name; });
    });
    plan.warnings.push_back(fmt::format(
        "{} lacks {} of the merged file, such as {}; its rows have NULL there.",
        Quote(input.file.relative_path), Count(std::ssize(merged) - std::ssize(columns), "column"),
        Quote(missing.name)));
  }
}

}  // namespace

Result<> Plan::Bind(const CopyDefinition& copy) {
  const std::vector<Shape>& shapes = inventory.shapes;
  const bool has_any_column =
      std::ranges::any_of(shapes, [](const Shape& shape) { return !shape.schema.empty(); });
  tables.resize(Merges(copy) ? 1 : shapes.size());
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    std::vector<BoundColumn>& bound = columns.emplace_back();
    if (Merges(copy) && has_any_column && shapes[i].schema.empty()) continue;
    bound = HAUL_TRY(InShape(i, *this, copy, BindColumns(shapes[i], copy, warnings)));
    HAUL_TRY(InShape(i, *this, copy, MergeInto(tables[Merges(copy) ? 0 : i].schema, bound)));
  }
  for (Table& table : tables) {
    // A plan that has come as JSON has its demands already.
    for (const Field& field : table.schema | std::views::drop(table.demands.size())) {
      const SqlNative* native = SqlNative::Of(field);
      table.demands.push_back(native != nullptr ? native->MostDemands() : Demands());
    }
  }
  return {};
}

void Plan::AddUnits(std::size_t input, std::size_t target, std::int64_t slice_bytes) {
  const std::size_t slices = inventory.inputs[input].slices.size();
  // Small files that merge share a unit, and so a row group.
  const std::int64_t bytes =
      slices > 1 ? slice_bytes : std::max(inventory.inputs[input].bytes, 4096L);
  if (!units.empty() && units.back().target == target && packed_bytes_ + bytes <= slice_bytes) {
    ++units.back().inputs;
    packed_bytes_ += bytes;
    return;
  }
  for (std::size_t slice = 0; slice < slices; ++slice) {
    units.push_back({.target = target, .first_input = input, .slice = slice});
  }
  packed_bytes_ = bytes;
}

Result<> Plan::LayOut(const CopyDefinition& copy) {
  for (Table& table : tables) {
    table.layout = HAUL_TRY(copy.sink.format->Lay(table.schema, table.demands));
    std::ranges::move(table.layout->Warnings(), std::back_inserter(warnings));
  }
  routes.clear();
  for (std::size_t shape = 0; shape < columns.size(); ++shape) {
    const Table& table = tables[Merges(copy) ? 0 : shape];
    const Schema& stored = table.layout->stored();
    Route& route = routes.emplace_back(HAUL_TRY(InShape(
        shape, *this, copy, Route::To(table.schema, stored, columns[shape], copy.translator))));
    for (std::size_t i = 0; i < route.lanes.size(); ++i) {
      if (Kernel fit = table.layout->Fitter(i)) {
        route.lanes[i].steps.push_back({.kernel = std::move(fit),
                                        .to = stored[i].type,
                                        .declared = SqlNative::Of(stored[i])->column.declared});
      }
    }
  }
  return {};
}

Result<Plan> PlanCopy(Inventory inventory, const CopyDefinition& copy, const CopyContext& context,
                      Namer& namer, const FileFailure& on_failure) {
  Plan plan;
  plan.inventory = std::move(inventory);
  plan.warnings = plan.inventory.warnings;
  HAUL_TRY(plan.Bind(copy));
  if (Merges(copy)) WarnOfMissingColumns(plan);
  if (namer.uses_prefix()) {
    plan.warnings.emplace_back("ADF ignores fileNamePrefix when the source is a file.");
  }
  for (std::size_t i = 0; i < plan.inventory.inputs.size(); ++i) {
    const Input& input = plan.inventory.inputs[i];
    const std::size_t table = Merges(copy) ? 0 : input.shape;
    if (plan.tables[table].schema.empty()) {
      const bool is_written = !copy.sink.file_name.empty();
      plan.warnings.push_back(
          fmt::format("{} is empty, so {}.", Quote(input.file.relative_path),
                      is_written ? "the sink has no columns" : "nothing is written for it"));
      if (!is_written) continue;
    }
    if (!Merges(copy) || plan.targets.empty()) {
      Result<std::string> path = namer.PathFor(input.file);
      if (!path && (Merges(copy) || path.error().fault != Fault::kInvalidName)) {
        return Fail(path.error());
      }
      if (!path) {
        HAUL_TRY(on_failure(input.file, path.error()));
        continue;
      }
      plan.targets.push_back({.path = *std::move(path), .table = table});
    }
    plan.AddUnits(i, plan.targets.size() - 1, context.slice_bytes);
  }
  HAUL_TRY(plan.LayOut(copy));
  return plan;
}

}  // namespace haul
