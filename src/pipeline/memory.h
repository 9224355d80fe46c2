#pragma once

// What a run remembers for its expressions. Any thread may use it. Names match in any letter case.

#include <map>
#include <mutex>
#include <string>

#include "pipeline/pipeline.h"

namespace haul {

class Variables {
 public:
  explicit Variables(const Node& declared);

  [[nodiscard]] Result<Value> Get(std::string_view name) const;
  void Set(const std::string& name, Json value);

  /// Takes constant time, unless an expression is reading the array.
  void Append(const std::string& name, Json value);

 private:
  mutable std::mutex mutex_;
  std::map<std::string, std::shared_ptr<Json>> values_;
};

/// The results of activities. Each iteration of a ForEach has its own, and sees those around it.
class ActivityResults {
 public:
  explicit ActivityResults(const ActivityResults* outer = nullptr) : outer_(outer) {}

  [[nodiscard]] Result<Value> Get(std::string_view name) const;

  void Set(const std::string& name, Value result);

  /// Marks the activities inside a container as skipped, which they are until they run.
  void SkipAllInside(const Activity& container);

 private:
  const ActivityResults* outer_;
  mutable std::mutex mutex_;
  std::map<std::string, Value> results_;
};

}  // namespace haul
