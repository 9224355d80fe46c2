#include "pipeline/activities/delete_guard.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "factory/legacy.h"

namespace haul {
namespace {

std::ptrdiff_t CountParts(const Node& path) {
  std::string text = ToText(path.json());
  std::ranges::replace(text, '\\', '/');
  return std::ranges::count_if(std::views::split(text, '/'), [](auto range) {
    const std::string_view part = Trim(std::string_view(range));
    return !part.empty() && part != ".";
  });
}

std::unexpected<Error> Refuse(const Node& place, const std::string& message) {
  return place.Invalid(message + ", so nothing is deleted",
                       "If all that is there is to go, say so without an expression.");
}

/// Compares each path with its outline, in which all that varies from run to run is unknown.
Result<> CheckNoPartIsLost(const Request& request, const FilePlace& place) {
  const Scope blind{.is_rehearsal = true};
  const Surroundings& around = request.surroundings;
  const Node outline = HAUL_TRY(request.activity["typeProperties"].Resolved(blind));
  const Dataset dataset = HAUL_TRY(Modernised(
      HAUL_TRY(FollowDataset(around.factory, outline["dataset"], blind, around.secrets)), false));

  std::vector<std::pair<Node, Node>> paths;
  const Node settings = request.properties["storeSettings"];
  for (const char* key : {"wildcardFolderPath", "wildcardFileName", "prefix", "fileListPath"}) {
    paths.emplace_back(settings[key], outline["storeSettings"][key]);
  }
  const auto add = [&](std::string_view key) {
    paths.emplace_back(place.dataset.type_properties["location"][key],
                       dataset.type_properties["location"][key]);
  };
  add(place.bound.connector->container_key);
  if (!settings["prefix"].IsSet() && !settings["wildcardFolderPath"].IsSet()) add("folderPath");
  if (!settings["prefix"].IsSet() && !settings["wildcardFileName"].IsSet()) add("fileName");

  for (const auto& [path, outlined] : paths) {
    if (CountParts(path) >= CountParts(outlined)) continue;
    return Refuse(path, fmt::format("{} has come out as {}, with an empty part",
                                    Quote(ToText(outlined.json())), Quote(ToText(path.json()))));
  }
  return {};
}

}  // namespace

Result<> GuardDelete(const Request& request, const FilePlace& place, const Selection& selection) {
  HAUL_TRY(CheckNoPartIsLost(request, place));
  const bool is_at_the_top = selection.folder == place.location.container &&
                             !selection.is_one_file() && selection.folder_patterns.empty() &&
                             selection.prefix.empty() && selection.file_list.empty();
  const Node location = place.dataset.type_properties["location"];
  if (is_at_the_top && location["folderPath"].exists()) {
    return Refuse(location["folderPath"], "the path has come out empty");
  }
  if (is_at_the_top && selection.folder.empty() && selection.file_pattern.empty()) {
    return location.Invalid("the path is empty, and haul does not delete a whole store",
                            "Name a folder, or set wildcardFileName.");
  }
  return {};
}

}  // namespace haul
