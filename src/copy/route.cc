#include "copy/route.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "base/text.h"

namespace haul {
namespace {

/// The types that a column's values pass through, without the steps that would change nothing.
std::vector<Type> TypesOnTheWay(const BoundColumn& column, const Type& sink, const Type& stored) {
  std::vector<Type> types = column.types;
  for (const Type& next : {sink, stored}) {
    const bool is_open_decimal =
        types.size() > 1 && types.back().kind == Kind::kDecimal && types.back().precision == 0;
    if (is_open_decimal && next.kind == Kind::kDecimal) types.pop_back();
    if (next != types.back()) types.push_back(next);
  }
  return types;
}

/// `own`, with what it leaves open taken from `other`.
ColumnSpec Either(ColumnSpec own, const ColumnSpec& other) {
  if (own.format.empty() && !other.format.empty()) {
    own.format = other.format;
    own.where = other.where;
  }
  if (!own.culture) own.culture = other.culture;
  return own;
}

Result<std::vector<Route::Step>> StepsThrough(const std::vector<Type>& types,
                                              const BoundColumn& column,
                                              const Translator& translator) {
  const ColumnMapping& mapping = column.mapping;
  // A source's format is for parsing and a sink's for writing, unless there is only one such step.
  const bool parses_and_writes = std::ranges::count(types, Kind::kString, &Type::kind) > 1;
  std::vector<Route::Step> steps;
  for (std::size_t i = 1; i < types.size(); ++i) {
    const Type& from = types[i - 1];
    const Type& to = types[i];
    const bool parses = from.kind == Kind::kString;
    const ColumnSpec& own = parses ? mapping.source : mapping.sink;
    const ColumnSpec spec =
        parses_and_writes ? own : Either(own, parses ? mapping.sink : mapping.source);
    TextStyle style = HAUL_TRY(translator.StyleOf(parses ? to.kind : from.kind, spec));
    if (column.has_loose_source && i == 1) {  // Its text may have been a number or a Boolean.
      style.integer_from_any_number = style.boolean_as_number = true;
    }
    const std::optional<std::vector<Kernel>> kernels = FindConversion(from, to, style);
    if (!kernels) {
      return Fail({.fault = Fault::kBadData,
                   .code = "TypeConversionFailure",
                   .where = "column " + Quote(mapping.source.name),
                   .message = fmt::format("{} does not convert to {}", from.Name(), to.Name()),
                   .remedy = "Change its type in the mapping."});
    }
    for (const Kernel& kernel : *kernels) {
      steps.push_back({.kernel = kernel, .to = to, .style = style});
    }
  }
  return steps;
}

}  // namespace

Result<Route> Route::To(const Schema& sink, const Schema& stored,
                        const std::vector<BoundColumn>& columns, const Translator& translator) {
  std::unordered_map<std::string_view, const BoundColumn*> by_name;
  for (const BoundColumn& column : columns) by_name[column.sink.name] = &column;
  std::unordered_map<std::size_t, std::size_t> request_of;
  Route route;
  for (std::size_t i = 0; i < sink.size(); ++i) {
    Lane& lane = route.lanes.emplace_back();
    const BoundColumn* column = by_name[sink[i].name];
    if (column == nullptr) continue;
    const std::vector<Type> types = TypesOnTheWay(*column, sink[i].type, stored[i].type);
    lane = {.origin = column->origin,
            .source = {.name = column->mapping.source.name, .type = types[0]}};
    lane.steps = HAUL_TRY(StepsThrough(types, *column, translator));
    if (lane.origin.from != ColumnOrigin::From::kFile) continue;
    const auto [request, is_new] = request_of.emplace(lane.origin.index, route.requests.size());
    if (is_new) route.requests.push_back({.index = lane.origin.index});
    if (ColumnRequest& asked = route.requests[request->second]; !lane.steps.empty()) {
      asked = {.index = asked.index,
               .is_typed = true,
               .parsed_as = lane.steps[0].to.kind,
               .style = lane.steps[0].style};
    }
    lane.origin.index = request->second;
  }
  return route;
}

Route Route::Back(const Layout& layout) {
  Route route;
  for (const Field& stored : layout.stored()) {
    const std::size_t index = route.requests.size();
    route.requests.push_back({.index = index, .parsed_as = stored.type.kind});
    Lane& lane = route.lanes.emplace_back(
        Lane{.origin = {.from = ColumnOrigin::From::kFile, .index = index}, .source = stored});
    if (!layout.reads_back_loosely() || stored.type.kind == Kind::kJson) continue;
    lane.source.type = {};
    for (const Kernel& kernel :
         FindConversion({}, stored.type, {}).value_or(std::vector<Kernel>())) {
      lane.steps.push_back({.kernel = kernel, .to = stored.type});
    }
  }
  return route;
}

}  // namespace haul
