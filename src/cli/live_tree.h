#pragma once

#include <chrono>
#include <list>
#include <string>
#include <vector>

#include "pipeline/record.h"

namespace haul {

/// The running activities, on standard error, drawn over and over. For one thread at a time.
class LiveTree {
 public:
  void Add(const ActivityRun& run);
  void Update(const ActivityRun& run, const Progress& progress);
  void Remove(const ActivityRun& run);

  /// Does nothing if it has just been drawn, unless that was without a progress bar.
  void Draw();

  /// Must come before anything else is printed.
  void Erase();

 private:
  using Clock = std::chrono::steady_clock;

  struct Branch {
    std::string id;
    std::string container_id;
    std::string title;
    Clock::time_point start = Clock::now();
    Progress progress;
    Clock::time_point phase_start = start;
    Clock::time_point last_heard = start;

    [[nodiscard]] std::string Line() const;
  };

  void AddLines(const std::string& container_id, const std::string& indent,
                std::vector<std::string>& lines) const;

  std::list<Branch> branches_;
  std::size_t lines_shown_ = 0;
  Clock::time_point last_drawn_;
  bool has_shown_progress_ = false;
};

/// `Copy "Load"`, and the iteration that it is in.
std::string TitleOf(const ActivityRun& run);

/// "12 ms", "3.4 s", "5 min 6 s".
std::string Elapsed(std::chrono::duration<double> duration);

}  // namespace haul
