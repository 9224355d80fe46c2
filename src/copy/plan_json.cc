#include "copy/plan_json.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <ranges>

#include "copy/json_forms.h"
#include "types/tree_path.h"

namespace haul {

// NOLINTBEGIN(misc-use-internal-linkage): they are found by their arguments' namespace.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Slice, begin, end, is_exact)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Input, file, shape, slices, bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Table, demands)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Target, path, table)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Unit, target, first_input, inputs, slice, rows_before)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Type, kind, precision, scale)

void to_json(Json& json, const Field& field) {
  json = {{"name", field.name},
          {"type", field.type},
          {"is_loose", field.is_loose},
          {"holds", field.holds}};
  if (!field.path) return;
  json["is_relative"] = field.path->is_relative;
  Json& steps = json["steps"] = Json::array();
  for (const TreePath::Step& step : field.path->steps) {
    std::visit([&](const auto& name_or_place) { steps.push_back(name_or_place); }, step);
  }
}

void from_json(const Json& json, Field& field) {
  field = {.name = json.at("name"), .type = json.at("type"), .is_loose = json.at("is_loose")};
  json.at("holds").get_to(field.holds);
  if (!json.contains("steps")) return;
  TreePath path{.is_relative = json.at("is_relative")};
  for (const Json& step : json["steps"]) {
    path.steps.push_back(step.is_string() ? TreePath::Step(step.get<std::string>())
                                          : TreePath::Step(step.get<std::size_t>()));
  }
  field.path = std::make_shared<const TreePath>(std::move(path));
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Shape, schema, partition_keys)
// NOLINTEND(misc-use-internal-linkage)

namespace {

struct OutlinedShape {
  Shape shape;
  std::optional<SourceFile> example;  ///< If the JSON of its fields does not say everything.
  NLOHMANN_DEFINE_TYPE_INTRUSIVE(OutlinedShape, shape, example)
};

struct Outline {
  std::vector<OutlinedShape> shapes;
  std::vector<Table> tables;
  NLOHMANN_DEFINE_TYPE_INTRUSIVE(Outline, shapes, tables)
};

struct Excerpt {
  std::vector<Input> inputs;
  std::vector<Target> targets;
  std::vector<Unit> units;
  NLOHMANN_DEFINE_TYPE_INTRUSIVE(Excerpt, inputs, targets, units)
};

bool IsPlain(const Field& field) {
  return !field.native && !field.type.nested && !(field.holds && field.holds->nested);
}

Result<Shape> ShapeFrom(const OutlinedShape& outlined, const Source& source, const Relist& relist) {
  if (!outlined.example) return outlined.shape;
  const Entry entry = relist(outlined.example->entry);
  const OpenedRows opened = HAUL_TRY(OpenRows(*source.store, *source.format, entry));
  Shape shape = ShapeOf(*outlined.example, *opened.rows);
  if (Json(shape) == Json(outlined.shape)) return shape;
  return Fail({.fault = Fault::kInconsistent,
               .code = "DataConsistencySourceDataChanged",
               .where = source.store->Describe(entry.path),
               .message = "its columns are not those with which the copy was planned"});
}

}  // namespace

Json OutlineOf(const Plan& plan) {
  Outline outline{.tables = plan.tables};
  for (const Input& input : plan.inventory.inputs) {
    if (input.shape < outline.shapes.size())
      continue;  // They are numbered in the order first seen.
    OutlinedShape& outlined = outline.shapes.emplace_back(plan.inventory.shapes[input.shape]);
    if (!std::ranges::all_of(outlined.shape.schema, IsPlain)) outlined.example = input.file;
  }
  return outline;
}

Json ExcerptOf(const Plan& plan, UnitRange units) {
  const std::span all = std::span(plan.units).subspan(units.first, units.count);
  const Unit& first = all.front();
  const Unit& last = all.back();
  Excerpt excerpt;
  excerpt.inputs.assign_range(std::span(plan.inventory.inputs)
                                  .first(last.first_input + last.inputs)
                                  .subspan(first.first_input));
  excerpt.targets.assign_range(
      std::span(plan.targets).first(last.target + 1).subspan(first.target));
  excerpt.inputs.back().slices.resize(last.slice + 1);
  std::vector<Slice>& slices = excerpt.inputs.front().slices;
  slices.erase(slices.begin(), slices.begin() + static_cast<std::ptrdiff_t>(first.slice));
  for (Unit unit : all) {
    if (unit.first_input == first.first_input) unit.slice -= first.slice;
    unit.first_input -= first.first_input;
    unit.target -= first.target;
    excerpt.units.push_back(unit);
  }
  return excerpt;
}

Result<Plan> PlanFromJson(const Json& outline, const Json& excerpt, const CopyDefinition& copy,
                          const Relist& relist) {
  auto [shapes, tables] = HAUL_TRY(FromJson<Outline>(outline));
  auto [inputs, targets, units] = HAUL_TRY(FromJson<Excerpt>(excerpt));
  Plan plan;
  for (const OutlinedShape& shape : shapes) {
    plan.inventory.shapes.push_back(HAUL_TRY(ShapeFrom(shape, copy.source, relist)));
  }
  for (Input& input : inputs) input.file.entry = relist(input.file.entry);
  plan.inventory.inputs = std::move(inputs);
  plan.tables = std::move(tables);
  plan.targets = std::move(targets);
  plan.units = std::move(units);
  HAUL_TRY(plan.Bind(copy));
  HAUL_TRY(plan.LayOut(copy));
  return plan;
}

}  // namespace haul
