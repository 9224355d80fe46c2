#include "flow/steps/column_search.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "base/text.h"

namespace haul::flow {
namespace {

/// `split` alone names each of its branches, and the portal at times writes `step@step`.
bool Names(std::string_view qualifier, std::string_view stream) {
  return EqualsIgnoringCase(qualifier, stream) ||
         EqualsIgnoringCase(qualifier, stream.substr(0, stream.find('@'))) ||
         EqualsIgnoringCase(qualifier, fmt::format("{0}@{0}", stream));
}

/// How many streams ago a column came through the one that `qualifier` names.
std::optional<std::ptrdiff_t> Distance(const StreamColumn& column, std::string_view qualifier) {
  const auto newest_first = std::views::reverse(column.streams);
  const auto found = std::ranges::find_if(
      newest_first, [&](const std::string& stream) { return Names(qualifier, stream); });
  if (found == newest_first.end()) return std::nullopt;
  return found - newest_first.begin();
}

struct Fit {
  FoundColumn found;
  std::tuple<bool, bool, std::ptrdiff_t, bool> rank;  ///< The lowest is the best.
};

/// Best first.
std::vector<Fit> Fits(const Syntax& reference, std::span<const Relation> inputs,
                      std::optional<std::size_t> side) {
  const std::string& qualifier = reference.qualifier;
  std::vector<Fit> fits;
  for (std::size_t input = 0; input < inputs.size(); ++input) {
    for (const StreamColumn& column : inputs[input].columns) {
      if (column.is_drifted || !EqualsIgnoringCase(column.name, reference.text)) continue;
      const std::optional<std::ptrdiff_t> distance =
          qualifier.empty() ? 0 : Distance(column, qualifier);
      if (!distance) continue;
      fits.push_back({.found = {.column = &column, .input = input},
                      .rank = {column.name != reference.text,
                               !qualifier.empty() && !Names(qualifier, column.alias), *distance,
                               side != input}});
    }
  }
  std::ranges::stable_sort(fits, {}, &Fit::rank);
  return fits;
}

std::unexpected<Error> NotFound(const Syntax& reference, std::span<const Relation> inputs) {
  const std::string& name = reference.text;
  std::vector<std::string> names;
  bool is_drifted = false;
  bool may_drift = false;
  for (const Relation& rows : inputs) {
    may_drift = may_drift || rows.is_open;
    for (const StreamColumn& column : rows.columns) {
      is_drifted = is_drifted || (column.is_drifted && EqualsIgnoringCase(column.name, name));
      if (!column.is_drifted) names.push_back(column.name);
    }
  }
  const std::string by_name = "Only byName() and patterns reach a column outside the projection.";
  if (is_drifted)
    return reference.Fail(fmt::format("the column {} is drifted", Quote(name)), by_name);
  if (!reference.qualifier.empty()) {
    return reference.Fail(fmt::format("no column {} came through a stream {}", Quote(name),
                                      Quote(reference.qualifier)));
  }
  return reference.Fail(fmt::format("there is no column {}", Quote(name)),
                        names.empty() && may_drift ? by_name : Suggest(name, names));
}

}  // namespace

Result<FoundColumn> SearchColumn(const Syntax& reference, std::span<const Relation> inputs,
                                 std::optional<std::size_t> side) {
  const std::vector<Fit> fits = Fits(reference, inputs, side);
  if (fits.empty()) {
    if (std::ranges::any_of(inputs, &Relation::has_unknown_names)) return FoundColumn{};
    return NotFound(reference, inputs);
  }
  const FoundColumn best = fits.front().found;
  for (const Fit& other : fits | std::views::drop(1)) {
    if (other.rank != fits.front().rank) break;
    // After a split, the portal qualifies both of two namesakes alike, and means the first.
    const bool is_rival =
        other.found.input != best.input ||
        (reference.qualifier.empty() && other.found.column->sql != best.column->sql);
    if (!is_rival) continue;
    return reference.Fail(fmt::format("{} could be either of two columns", Quote(reference.text)),
                          fmt::format("Write {0}@{2} or {1}@{2}.", best.column->alias,
                                      other.found.column->alias, reference.text));
  }
  return best;
}

bool CameThrough(const StreamColumn& column, std::string_view stream) {
  return Distance(column, stream).has_value();
}

const StreamColumn* ColumnNamed(const Relation& rows, std::string_view name) {
  auto found = std::ranges::find(rows.columns, name, &StreamColumn::name);
  if (found == rows.columns.end()) {
    found = std::ranges::find_if(rows.columns, [&](const StreamColumn& column) {
      return EqualsIgnoringCase(column.name, name);
    });
  }
  return found == rows.columns.end() ? nullptr : &*found;
}

}  // namespace haul::flow
