#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace haul {

/// The threads and the memory budget that all the copies of a run share.
/// A task must never wait for another task.
class WorkerPool {
 public:
  /// Room, per thread, for output that is finished but must wait for its turn.
  static constexpr std::int64_t kBudgetPerThread = 24 << 20;

  explicit WorkerPool(std::size_t threads, std::int64_t budget_per_thread = kBudgetPerThread);

  /// The number of processors that this process may run on.
  static std::size_t AvailableCores();

  [[nodiscard]] std::size_t size() const { return threads_.size(); }

  void Submit(std::move_only_function<void()> task);

  void Charge(std::int64_t bytes) { budget_ -= bytes; }
  void Refund(std::int64_t bytes) { budget_ += bytes; }
  [[nodiscard]] bool HasBudget() const { return budget_ > 0; }

 private:
  void Serve(const std::stop_token& stop);

  std::atomic<std::int64_t> budget_;
  std::mutex mutex_;
  std::condition_variable_any wake_;
  std::deque<std::move_only_function<void()>> tasks_;
  std::vector<std::jthread> threads_;  // Last, so that they end before the queue does.
};

}  // namespace haul
