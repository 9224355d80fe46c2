#include "pipeline/turns.h"

#include <algorithm>
#include <ranges>

namespace haul {

Turns::Place::Place(Turns& turns, const std::string& pipeline, std::int64_t concurrency)
    : turns_(turns), concurrency_(concurrency) {
  const std::scoped_lock lock(turns_.mutex_);
  line_ = &turns_.lines_[pipeline];
  line_->push_back(this);
}

Turns::Place::~Place() {
  const std::scoped_lock lock(turns_.mutex_);
  line_->remove(this);
  turns_.moved_.notify_all();
}

bool Turns::Place::IsNearTheHead() const {
  return std::ranges::contains(*line_ | std::views::take(concurrency_), this);
}

bool Turns::Place::IsDue() const {
  const std::scoped_lock lock(turns_.mutex_);
  return IsNearTheHead();
}

void Turns::Place::Await(const Cancellation& cancellation) const {
  std::unique_lock lock(turns_.mutex_);
  while (!IsNearTheHead() && cancellation.Check()) {
    turns_.moved_.wait_for(lock, std::chrono::milliseconds(100));
  }
}

}  // namespace haul
