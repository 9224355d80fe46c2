#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "pipeline/project.h"

namespace haul {

/// What `run`, `rerun` and `check` are told of the factory and of where its services point.
struct ProjectArguments {
  /// As a history keeps them: with absolute paths.
  static ProjectArguments FromJson(const Json& json);
  [[nodiscard]] Json ToJson() const;

  std::string factory;
  std::optional<std::string> bindings_file;
  std::optional<std::string> local_folder;
  bool is_live = false;
  std::optional<std::string> now;
};

/// More than one only if FACTORY is a folder of factories.
using Projects = std::vector<std::unique_ptr<Project>>;

Result<Projects> OpenProjects(const ProjectArguments& arguments);

struct ChosenPipeline {
  const Project* project = nullptr;
  std::string name;
};

/// `name` may be empty if there is only one pipeline.
Result<ChosenPipeline> ChoosePipeline(const Projects& projects, const std::string& name);

/// The value of `--now`.
Result<Instant> ParseInstant(const std::string& text);

}  // namespace haul
