#pragma once

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <semaphore>
#include <system_error>
#include <thread>

namespace haul {

/// Threads for work that mostly waits, which the WorkerPool's must never do. Several crews draw on
/// one allowance; when that is spent, callers do the work themselves.
class Crew {
 public:
  using Allowance = std::counting_semaphore<>;

  explicit Crew(Allowance& allowance) : allowance_(allowance) {}
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;
  ~Crew() { Join(); }

  /// Any thread may call this, the crew's own too.
  bool TryStart(std::function<void()> work) {
    if (!allowance_.try_acquire()) return false;
    const std::scoped_lock lock(mutex_);
    while (!members_.empty() && members_.front().is_done) members_.pop_front();
    Member& member = members_.emplace_back();
    try {
      member.thread = std::jthread([this, &member, work = std::move(work)] {
        work();
        allowance_.release();
        const std::scoped_lock done(mutex_);
        member.is_done = true;
        changed_.notify_all();
      });
    } catch (const std::system_error&) {
      members_.pop_back();
      allowance_.release();
      return false;
    }
    return true;
  }

  /// Waits for all, and for those that they start.
  void Join() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return std::ranges::all_of(members_, &Member::is_done); });
    members_.clear();
  }

 private:
  struct Member {
    std::jthread thread;
    bool is_done = false;
  };

  Allowance& allowance_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Member> members_;
};

}  // namespace haul
