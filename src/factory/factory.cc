#include "factory/factory.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <fstream>
#include <sstream>
#include <utility>

#include "base/text.h"

namespace haul {
namespace {

namespace fs = std::filesystem;

// In the order of Resource.
constexpr std::array<std::string_view, 4> kFolders = {"pipeline", "dataset", "linkedservice",
                                                      "factory"};
constexpr std::array<std::string_view, 4> kNouns = {"pipeline", "dataset", "linked service",
                                                    "factory"};

std::vector<fs::path> SortedChildren(const fs::path& folder, std::error_code& error) {
  std::vector<fs::path> children(fs::directory_iterator(folder, error), {});
  std::ranges::sort(children);
  return children;
}

Error BadFactory(const std::string& where, std::string message, std::string remedy = {}) {
  return {.fault = Fault::kBadDefinition,
          .code = "BadRequest",
          .where = where,
          .message = std::move(message),
          .remedy = std::move(remedy)};
}

}  // namespace

Result<Factory> Factory::Load(const fs::path& folder) {
  Factory factory;
  factory.folder_ = fs::absolute(folder).lexically_normal();
  std::error_code error;
  for (const fs::path& subfolder : SortedChildren(folder, error)) {
    std::string name = ToLower(subfolder.filename().string());
    if (name.ends_with('s')) name.pop_back();
    const auto* kind = std::ranges::find(kFolders, name);
    if (kind == kFolders.end() || !fs::is_directory(subfolder, error)) continue;
    for (const fs::path& file : SortedChildren(subfolder, error)) {
      if (ToLower(file.extension().string()) != ".json") continue;
      factory.files_.at(static_cast<std::size_t>(kind - kFolders.begin()))
          .push_back(Read(file, (subfolder.filename() / file.filename()).string()));
    }
    if (error) return Fail(BadFactory(subfolder.string(), error.message()));
  }
  if (!factory.Names(Resource::kPipeline).empty()) return factory;
  return Fail(BadFactory(folder.string(), error ? error.message() : "there is no pipeline here",
                         "Name the folder that holds pipeline/, dataset/ and linkedService/."));
}

std::vector<std::string> Factory::Names(Resource kind) const {
  std::vector<std::string> names;
  for (const File& file : files_.at(std::to_underlying(kind))) names.push_back(file.name);
  return names;
}

Result<Definition> Factory::Find(Resource kind, const std::string& name,
                                 const std::string& asker) const {
  std::vector<const File*> matches;
  for (const File& file : files_.at(std::to_underlying(kind))) {
    if (EqualsIgnoringCase(file.name, name)) matches.push_back(&file);
  }
  const auto is_inexact = [&](const File* file) { return file->name != name; };
  if (!std::ranges::all_of(matches, is_inexact)) std::erase_if(matches, is_inexact);
  const std::string_view noun = kNouns.at(std::to_underlying(kind));
  if (matches.empty()) {
    return Fail(BadFactory(asker, fmt::format("there is no {} {}", noun, Quote(name)),
                           Suggest(name, Names(kind))));
  }
  if (matches.size() > 1) {
    return Fail(BadFactory(asker, fmt::format("several files define the {} {}", noun, Quote(name)),
                           "Remove or rename all but one."));
  }
  return Definition{.name = matches[0]->name, .properties = HAUL_TRY(matches[0]->properties)};
}

Factory::File Factory::Read(const fs::path& path, const std::string& label) {
  const std::ifstream stream(path, std::ios::binary);
  std::ostringstream text;
  text << stream.rdbuf();
  Result<Json> parsed =
      stream ? Within(label, ParseJson(text.view())) : Fail(BadFactory(label, "it cannot be read"));
  if (!parsed) return {.name = path.stem().string(), .properties = Fail(parsed.error())};
  const Node root(*std::move(parsed), label + ", $");
  return {.name = root["name"].RequiredText().value_or(path.stem().string()),
          .properties = root["properties"]};
}

}  // namespace haul
