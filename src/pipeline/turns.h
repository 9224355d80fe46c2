#pragma once

#include <condition_variable>
#include <cstdint>
#include <list>
#include <map>
#include <mutex>
#include <string>

#include "base/cancellation.h"

namespace haul {

/// For each pipeline that limits its `concurrency`, its runs in the order of their coming.
class Turns {
 public:
  /// A run's place in the line, which it keeps until it ends.
  class Place {
   public:
    Place(Turns& turns, const std::string& pipeline, std::int64_t concurrency);
    Place(const Place&) = delete;
    Place& operator=(const Place&) = delete;
    ~Place();

    [[nodiscard]] bool IsDue() const;

    /// Returns early if the run is cancelled.
    void Await(const Cancellation& cancellation) const;

   private:
    [[nodiscard]] bool IsNearTheHead() const;

    Turns& turns_;
    std::list<const Place*>* line_ = nullptr;
    std::int64_t concurrency_;
  };

 private:
  std::mutex mutex_;
  std::condition_variable moved_;
  std::map<std::string, std::list<const Place*>> lines_;
};

}  // namespace haul
