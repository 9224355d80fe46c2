#pragma once

#include <optional>
#include <string>
#include <vector>

#include "pipeline/activity_kind.h"
#include "pipeline/status.h"
#include "pipeline/uses.h"

namespace haul {

inline constexpr std::size_t kMaxActivities = 1000;
inline constexpr int kMaxNesting = 8;

struct Dependency {
  std::size_t activity = 0;      ///< Its position in the same body.
  std::vector<Status> statuses;  ///< Any one of which lets the dependent activity run.
};

struct Activity;

/// Activities that run together. Each comes after those that it depends on.
using Body = std::vector<Activity>;

struct Activity {
  std::string name;
  std::string type;
  Node node;
  const ActivityKind* kind = nullptr;  ///< Null if it is inactive, or haul lacks its type.
  Node stand_in;                       ///< From the bindings.
  std::optional<Status> inactive_mark;

  std::vector<Dependency> dependencies;
  std::vector<std::size_t> dependents;
  std::vector<Body> bodies;
  std::vector<Use> uses;    ///< Its own, not those of the activities inside it.
  bool is_instant = true;   ///< Neither it nor any inside it waits for anything.
  bool is_readable = true;  ///< If not, the pipeline's problems say why.

  [[nodiscard]] Nesting nesting() const { return kind == nullptr ? Nesting::kNone : kind->nesting; }

  /// The error, placed in this activity.
  [[nodiscard]] Error Owning(const Error& error) const;
};

/// The structure of a pipeline, which no parameter changes. It may run only without `problems`.
struct Pipeline {
  static Pipeline Read(const Definition& definition, const Factory& factory);

  std::string name;
  Node parameters;
  Node variables;
  Body body;
  std::vector<Error> problems;
  std::vector<Error> warnings;
  std::int64_t concurrency = 0;  ///< The most runs at once; 0 for any number.
};

/// Calls `visit` for each activity in `body`, and for each inside those.
template <typename Visit>
void ForAllIn(const Body& body, const Visit& visit) {
  for (const Activity& activity : body) {
    visit(activity);
    for (const Body& inner : activity.bodies) ForAllIn(inner, visit);
  }
}

}  // namespace haul
