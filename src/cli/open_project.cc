#include "cli/open_project.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "cli/process.h"
#include "types/time_text.h"

namespace haul {
namespace {

namespace fs = std::filesystem;

/// Without a slash at its end, so that a folder has one name.
std::string Absolute(const std::string& path) {
  return (fs::absolute(path) / "").lexically_normal().parent_path();
}

/// A stand-in under a misspelt name would let the real activity run.
Result<> CheckStandIns(const Project& project, const Projects& all) {
  const Node stand_ins = project.factory.bindings()["activities"];
  if (!stand_ins.IsSet()) return {};
  std::vector<std::string> names;
  for (const std::unique_ptr<Project>& each : all) {
    for (const std::string& name : each->factory.Names(Resource::kPipeline)) {
      const Result<const Pipeline*> pipeline = each->Find(name, "");
      if (!pipeline) continue;
      ForAllIn((*pipeline)->body, [&](const Activity& activity) {
        names.insert(names.end(), {activity.name, name + '/' + activity.name});
      });
    }
  }
  for (const std::string& key : KeysOf(stand_ins.json())) {
    if (std::ranges::none_of(names, [&](auto& name) { return EqualsIgnoringCase(name, key); })) {
      return stand_ins[key].Invalid(fmt::format("there is no activity {}", Quote(key)),
                                    Suggest(key, names));
    }
  }
  return {};
}

}  // namespace

ProjectArguments ProjectArguments::FromJson(const Json& json) {
  const auto text = [&](const char* key) {
    return json.contains(key) ? std::optional(ToText(json[key])) : std::nullopt;
  };
  return {.factory = text("factory").value_or(""),
          .bindings_file = text("bindings"),
          .local_folder = text("local"),
          .is_live = json.value("live", false),
          .now = text("now")};
}

Json ProjectArguments::ToJson() const {
  Json json = {{"factory", Absolute(factory)}, {"live", is_live}};
  if (bindings_file) json["bindings"] = Absolute(*bindings_file);
  if (local_folder) json["local"] = Absolute(*local_folder);
  if (now) json["now"] = *now;
  return json;
}

Result<Projects> OpenProjects(const ProjectArguments& arguments) {
  Projects projects;
  for (Factory& factory : HAUL_TRY(Factory::LoadAll(arguments.factory, arguments.bindings_file))) {
    const Bindings bindings = {.factory_folder = factory.folder(),
                               .local_folder = arguments.local_folder.transform(Absolute),
                               .is_live = arguments.is_live};
    projects.push_back(std::make_unique<Project>(std::move(factory), AllConnectors(), bindings));
    if (arguments.now) projects.back()->fixed_time = HAUL_TRY(ParseInstant(*arguments.now));
  }
  for (const std::unique_ptr<Project>& each : projects) HAUL_TRY(CheckStandIns(*each, projects));
  return projects;
}

Result<ChosenPipeline> ChoosePipeline(const Projects& projects, const std::string& name) {
  std::vector<std::string> names;
  std::vector<ChosenPipeline> matches;
  for (const std::unique_ptr<Project>& project : projects) {
    for (const std::string& known : project->factory.Names(Resource::kPipeline)) {
      names.push_back(known);
      if (name.empty() || EqualsIgnoringCase(known, name))
        matches.emplace_back(project.get(), known);
    }
  }
  if (std::ranges::contains(matches, name, &ChosenPipeline::name)) {
    std::erase_if(matches, [&](const ChosenPipeline& each) { return each.name != name; });
  }
  const Node nowhere;
  if (matches.size() == 1) return matches[0];
  if (name.empty()) return nowhere.Invalid("name the pipeline to run", Suggest("", names));
  if (matches.empty()) {
    return nowhere.Invalid(fmt::format("there is no pipeline {}", Quote(name)),
                           Suggest(name, names));
  }
  return nowhere.Invalid(
      fmt::format("there are several pipelines {}", Quote(name)),
      fmt::format("Name one factory, such as {}.", matches[0].project->factory.folder().string()));
}

Result<Instant> ParseInstant(const std::string& text) {
  constexpr auto kLimit =
      std::chrono::floor<std::chrono::seconds>(Instant::duration::max()).count();
  Moment moment;
  if (ParseDateTime(text, *Culture::Default(), moment) != Verdict::kExact ||
      std::abs(moment.seconds) >= kLimit) {
    return Node({}, "--now")
        .Invalid(fmt::format("{} is not a time of the years 1678 to 2261", Quote(text)),
                 "Write it like 2026-03-01T06:00:00Z.");
  }
  return Instant(std::chrono::seconds(moment.seconds) + std::chrono::nanoseconds(moment.nanos));
}

}  // namespace haul
