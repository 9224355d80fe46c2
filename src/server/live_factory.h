#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "pipeline/project.h"

namespace haul {

using SharedProject = std::shared_ptr<const Project>;

/// A factory that is loaded again when its files change. Any thread may use it.
class LiveFactory {
 public:
  using Loader = std::function<Result<SharedProject>()>;

  /// `paths` are the factory's folder or template, and any bindings file.
  LiveFactory(std::vector<std::filesystem::path> paths, Loader load)
      : paths_(std::move(paths)), load_(std::move(load)) {}

  /// Whoever holds on to the result keeps those definitions. While the factory does not load, this
  /// fails: to go on with older ones could run what an edit was meant to stop.
  Result<SharedProject> Current();

 private:
  const std::vector<std::filesystem::path> paths_;
  const Loader load_;
  std::mutex mutex_;
  std::chrono::steady_clock::time_point next_look_;
  std::string stamp_;
  Result<SharedProject> project_;
};

}  // namespace haul
