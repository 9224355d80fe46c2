#include "base/worker_pool.h"

#include <sched.h>

#include <algorithm>

#include "base/cgroup.h"
#include "base/share_work.h"

namespace haul {

WorkerPool::WorkerPool(std::size_t threads, std::int64_t budget_per_thread)
    : budget_(static_cast<std::int64_t>(threads) * budget_per_thread) {
  for (std::size_t i = 0; i < threads; ++i) {
    threads_.emplace_back([this](const std::stop_token& stop) { Serve(stop); });
  }
}

std::size_t WorkerPool::AvailableCores() {
  static const std::size_t kWithinLimits = CoresWithinCgroups();
  cpu_set_t allowed;
  const std::size_t cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                                ? static_cast<std::size_t>(CPU_COUNT(&allowed))
                                : std::thread::hardware_concurrency();
  return std::min(cores, kWithinLimits);
}

void WorkerPool::Submit(std::move_only_function<void()> task) {
  {
    const std::scoped_lock lock(mutex_);
    tasks_.push_back(std::move(task));
  }
  wake_.notify_one();
}

void WorkerPool::Serve(const std::stop_token& stop) {
  ShareWorkWith(*this);
  std::unique_lock lock(mutex_);
  while (wake_.wait(lock, stop, [this] { return !tasks_.empty(); })) {
    {
      auto task = std::move(tasks_.front());
      tasks_.pop_front();
      lock.unlock();
      task();
    }
    lock.lock();
  }
}

}  // namespace haul
