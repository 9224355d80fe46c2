#pragma once

#include <chrono>
#include <string>

#include "copy/context.h"

namespace haul {

/// One line on standard error, if that is a terminal.
class ProgressBar {
 public:
  ProgressBar();

  void Show(const std::string& activity, const Progress& progress);
  void Clear();

 private:
  using Clock = std::chrono::steady_clock;

  bool is_terminal_;
  bool is_shown_ = false;
  std::string_view phase_;
  Clock::time_point phase_start_ = Clock::now();
  Clock::time_point last_heard_ = phase_start_;
  Clock::time_point last_drawn_;
};

}  // namespace haul
