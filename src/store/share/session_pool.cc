#include "store/share/session_pool.h"

#include "net/back_off.h"

namespace haul {

Result<> SessionPool::Run(const std::function<Result<>(ShareSession&)>& work,
                          const Cancellation& cancellation, std::unique_ptr<ShareSession>* held) {
  for (BackOff back_off;;) {
    HAUL_TRY(cancellation.Check());
    Result<std::unique_ptr<ShareSession>> session =
        held != nullptr && *held ? std::move(*held) : Take();
    if (session) (*session)->Heed(cancellation);
    Result<> done = session ? work(**session) : Fail(session.error());
    if (done && held != nullptr) {
      *held = *std::move(session);
      return {};
    }
    BackOff::Pause pause;
    if (session) {
      const bool is_broken = !done && (*session)->is_broken();
      GiveBack(is_broken ? nullptr : *std::move(session));
      if (is_broken) pause = back_off.AfterBreak();
    } else if (done.error().fault == Fault::kDenied) {
      done.error().fault = Fault::kIo;  // It is no fault of one file, which a copy might skip.
    } else {
      pause = back_off.AfterSilence();
    }
    if (!pause) return done;
    HAUL_TRY(cancellation.Sleep(*pause));
  }
}

Result<std::unique_ptr<ShareSession>> SessionPool::Take() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [this] { return !idle_.empty() || (open_ < most_ && !is_connecting_); });
    if (!idle_.empty()) break;
    if (refusal_) return Fail(*refusal_);
    is_connecting_ = true;
    lock.unlock();
    Result<std::unique_ptr<ShareSession>> session = connect_();
    lock.lock();
    is_connecting_ = false;
    changed_.notify_all();
    if (session) ++open_;
    if (!session && open_ == 0 && session.error().fault == Fault::kDenied)
      refusal_ = session.error();
    if (session || open_ == 0) return session;
    most_ = open_;  // The server takes no more from one user.
  }
  std::unique_ptr<ShareSession> session = std::move(idle_.back());
  idle_.pop_back();
  return session;
}

/// If one has broken, the idle ones have most likely timed out too.
void SessionPool::GiveBack(std::unique_ptr<ShareSession> session) {
  std::vector<std::unique_ptr<ShareSession>> stale;
  const std::scoped_lock lock(mutex_);
  if (session) {
    idle_.push_back(std::move(session));
  } else {
    stale = std::exchange(idle_, {});
    open_ -= 1 + stale.size();
  }
  changed_.notify_all();
}

}  // namespace haul
