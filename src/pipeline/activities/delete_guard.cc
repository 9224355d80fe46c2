#include "pipeline/activities/delete_guard.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "factory/legacy.h"
#include "pipeline/uses.h"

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

/// Whether an expression inside `definition` reads a value that is empty or null.
bool ReadsBlank(const Node& definition, const Scope& scope) {
  std::vector<Use> uses;
  std::vector<Error> errors;
  CollectUses(definition, uses, errors);
  return std::ranges::any_of(uses, [&](const Use& use) {
    const Result<Json> value = Evaluate(use.reference.expression, scope);
    return value && Trim(ToText(*value)).empty();
  });
}

/// Whether a path has a gap, as in `raw/` or `raw//2026`, where its outline has none.
bool HasGap(const Node& path, const Node& outline) {
  const auto gaps = [](const Node& node) {
    std::string text(Trim(ToText(node.json())));
    std::ranges::replace(text, '\\', '/');
    return std::ranges::count(text, '/') + 1 - CountParts(node);
  };
  return outline.is_unknown() && gaps(path) > gaps(outline);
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

  const Node defined = request.activity["typeProperties"];
  const auto refuse = [](const Node& path, const Node& outlined) {
    return Refuse(path, fmt::format("{} has come out as {}, with an empty part",
                                    Quote(ToText(outlined.json())), Quote(ToText(path.json()))));
  };
  const Node settings = request.properties["storeSettings"];
  for (const char* key : {"wildcardFolderPath", "wildcardFileName", "prefix", "fileListPath",
                          "modifiedDatetimeStart", "modifiedDatetimeEnd"}) {
    const Node outlined = outline["storeSettings"][key];
    const bool is_open_ended = ToText(settings[key].json()).find_first_not_of("*?") != 0 ||
                               ToText(settings[key].json()).ends_with('*');
    if (CountParts(settings[key]) < CountParts(outlined) ||
        ((is_open_ended || HasGap(settings[key], outlined)) &&
         ReadsBlank(defined["storeSettings"][key], around.scope))) {
      return refuse(settings[key], outlined);
    }
  }

  std::vector<std::string_view> keys = {place.bound.connector->container_key};
  if (!settings["prefix"].IsSet() && !settings["wildcardFolderPath"].IsSet())
    keys.emplace_back("folderPath");
  if (!settings["prefix"].IsSet() && !settings["wildcardFileName"].IsSet())
    keys.emplace_back("fileName");
  for (const std::string_view key : keys) {
    const Node path = place.dataset.type_properties["location"][key];
    const Node outlined = dataset.type_properties["location"][key];
    if (CountParts(path) < CountParts(outlined) ||
        (HasGap(path, outlined) && ReadsBlank(defined["dataset"], around.scope))) {
      return refuse(path, outlined);
    }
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
