#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "expr/evaluate.h"
#include "pipeline/record.h"

namespace haul {

/// A JUnit report: a suite for each pipeline, with a case for each attempt at an activity.
class JunitReport final : public Observer {
 public:
  void ActivityEnded(const ActivityRun& run) override;

  /// So that a refusal fails the build too, and no earlier report passes for this run's.
  void AddRefusal(const std::string& pipeline, const Error& error);

  [[nodiscard]] Result<> Save(const std::filesystem::path& path) const;

 private:
  struct Suite {
    std::string name;
    std::string cases;
    int tests = 0;
    int failures = 0;
    int skipped = 0;
  };

  Suite& CountCaseIn(const std::string& pipeline);

  std::vector<Suite> suites_;
};

}  // namespace haul
