#include "cli/check_command.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "base/text.h"
#include "factory/parameters.h"
#include "pipeline/check.h"

namespace haul {
namespace {

constexpr std::size_t kBlockersShown = 10;
constexpr std::array kVerbs = {"reads", "writes", "empties", "deletes", "calls"};

struct Checked {
  std::string name;
  Findings findings;
};

Result<Checked> Check(const ChosenPipeline& chosen, const std::vector<std::string>& assignments) {
  const auto& [project, name] = chosen;
  Json values;
  if (!assignments.empty()) {
    values = HAUL_TRY(ParseArguments(HAUL_TRY(project->Find(name, ""))->parameters, assignments));
  }
  Secrets secrets;
  return Checked{.name = name,
                 .findings = CheckPipeline(*project, name, Node(values, "-p"),
                                           Blanks::kAreYetToCome, secrets)};
}

Result<std::vector<Checked>> CheckAll(const CheckArguments& arguments) {
  const Projects projects = HAUL_TRY(OpenProjects(arguments.project));
  if (!arguments.pipeline.empty() || !arguments.assignments.empty()) {
    return std::vector{HAUL_TRY(
        Check(HAUL_TRY(ChoosePipeline(projects, arguments.pipeline)), arguments.assignments))};
  }
  std::vector<Checked> all;
  for (const std::unique_ptr<Project>& project : projects) {
    for (const std::string& name : project->factory.Names(Resource::kPipeline)) {
      all.push_back(HAUL_TRY(Check({.project = project.get(), .name = name}, {})));
    }
  }
  return all;
}

/// The causes that block pipelines, with how many each blocks, the worst first.
std::vector<std::pair<std::string, std::int64_t>> BlockersOf(const std::vector<Checked>& all) {
  std::map<std::string, std::int64_t> counts;
  for (const Checked& each : all) {
    std::set<std::string> causes;
    for (const Problem& problem : each.findings.problems) {
      const std::string& message = problem.error.message;
      if (problem.blocks()) causes.insert(message.substr(0, message.find(", at character")));
    }
    for (const std::string& cause : causes) ++counts[cause];
  }
  std::vector<std::pair<std::string, std::int64_t>> blockers(counts.begin(), counts.end());
  std::ranges::stable_sort(blockers, std::greater(), [](auto& each) { return each.second; });
  return blockers;
}

Json ToJson(const std::vector<Checked>& all) {
  Json report = {{"pipelines", Json::array()}, {"blockers", Json::array()}};
  for (const auto& [name, findings] : all) {
    Json& entry =
        report["pipelines"].emplace_back(Json{{"name", name},
                                              {"runnable", findings.is_runnable()},
                                              {"parametersNeeded", findings.parameters_needed},
                                              {"problems", Json::array()},
                                              {"effects", Json::array()}});
    for (const Problem& problem : findings.problems) {
      const Error& error = problem.error;
      entry["problems"].push_back(
          {{"kind", problem.kind_name()},
           {"where", error.where},
           {"message", Error{.message = error.message, .remedy = error.remedy}.Describe()}});
    }
    for (const auto& [activity, effect] : findings.effects) {
      entry["effects"].push_back({{"activity", activity},
                                  {"action", kVerbs.at(std::to_underlying(effect.verb))},
                                  {"target", effect.object}});
    }
  }
  for (const auto& [cause, count] : BlockersOf(all)) {
    report["blockers"].push_back({{"cause", cause}, {"pipelines", count}});
  }
  return report;
}

void PrintPipeline(const Checked& checked, bool is_the_only_one) {
  const auto& [name, findings] = checked;
  PrintResult(fmt::format("Pipeline {}: {}", Quote(name),
                          findings.is_runnable() ? "runnable" : "not runnable"));
  std::set<std::string> blocked_children;
  for (const Problem& problem : findings.problems) {
    if (is_the_only_one || problem.pipeline == name) {
      PrintResult(fmt::format("  {}: {}", problem.kind_name(), problem.error.Describe()));
    } else if (problem.blocks() && blocked_children.insert(problem.pipeline).second) {
      PrintResult(fmt::format("  It runs {}, which has problems.", Quote(problem.pipeline)));
    }
  }
  if (!is_the_only_one) return;
  for (const std::string& parameter : findings.parameters_needed) {
    PrintResult(fmt::format("  It takes -p {}=VALUE, which has no default.", parameter));
  }
  for (const auto& [activity, effect] : findings.effects) {
    PrintResult(fmt::format("  {} {} {}", Quote(activity),
                            kVerbs.at(std::to_underlying(effect.verb)), effect.object));
  }
}

void PrintReport(const std::vector<Checked>& all, std::int64_t runnable) {
  for (const Checked& each : all) PrintPipeline(each, all.size() == 1);
  PrintResult(fmt::format("\n{} of {} can run.", runnable, Count(std::ssize(all), "pipeline")));
  if (runnable < std::ssize(all)) PrintResult("What blocks the most:");
  for (const auto& [cause, count] : BlockersOf(all) | std::views::take(kBlockersShown)) {
    PrintResult(fmt::format("{:5}  {}", count, cause));
  }
}

}  // namespace

Result<Json> CheckReport(const ProjectArguments& project) {
  return ToJson(HAUL_TRY(CheckAll({.project = project})));
}

ExitStatus CheckCommand(const CheckArguments& arguments) {
  const Result<std::vector<Checked>> all = CheckAll(arguments);
  if (!all) return Conclude(Fail(all.error()));
  const auto runnable = std::ranges::count_if(*all, &Findings::is_runnable, &Checked::findings);
  arguments.prints_json ? PrintResult(Dump(ToJson(*all), 2)) : PrintReport(*all, runnable);
  return runnable == std::ssize(*all) ? ExitStatus::kSucceeded : ExitStatus::kFailed;
}

}  // namespace haul
