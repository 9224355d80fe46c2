#pragma once

#include <condition_variable>
#include <mutex>
#include <optional>

#include "store/share/session.h"

namespace haul {

/// Lends sessions to any number of threads, and replaces those that break.
class SessionPool {
 public:
  SessionPool(Connect connect, std::size_t most) : connect_(std::move(connect)), most_(most) {}

  /// `work` is repeated, after a pause, if its connection breaks. Given `held`, it uses the session
  /// that is there, and leaves the one that served there, until GiveBack().
  Result<> Run(const std::function<Result<>(ShareSession&)>& work, const Cancellation& cancellation,
               std::unique_ptr<ShareSession>* held = nullptr);

  /// Null for one that has broken.
  void GiveBack(std::unique_ptr<ShareSession> session);

 private:
  Result<std::unique_ptr<ShareSession>> Take();

  const Connect connect_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::size_t most_;
  std::size_t open_ = 0;
  bool is_connecting_ = false;
  std::vector<std::unique_ptr<ShareSession>> idle_;
  std::optional<Error>
      refusal_;  // Each further try would bring the account nearer to being locked.
};

}  // namespace haul
