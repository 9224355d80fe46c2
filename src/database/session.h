#pragma once

#include <atomic>
#include <chrono>
#include <memory>
#include <string_view>
#include <thread>

#include "database/connector.h"

namespace haul {

/// How long one call may wait for a server, and the property that says so.
struct TimeLimit {
  std::chrono::seconds duration{};  ///< 0 for ever.
  std::string_view property;
};

/// A connection that gives up when its activity is cancelled, or a call takes too long.
class Session {
 public:
  static Result<std::unique_ptr<Session>> Open(const Database& database,
                                               const Cancellation& cancellation);

  Session(std::unique_ptr<Connection> connection, std::string place, Cancellation cancellation);

  [[nodiscard]] Connection& connection() const { return *connection_; }

  /// Makes calls to the connection. An error of the server's is placed in the database.
  template <typename Calls>
  auto Watch(const TimeLimit& limit, const Calls& calls) -> decltype(calls()) {
    HAUL_TRY(cancellation_.Check());
    deadline_ = limit.duration.count() > 0 ? Clock::now() + limit.duration : kNever;
    auto result = calls();
    deadline_ = kIdle;
    if (!result) Explain(result.error(), limit);
    return result;
  }

  /// Ends the call that is running, for good. Any thread may call this.
  void Abandon() { is_abandoned_ = true; }

 private:
  using Clock = Cancellation::Clock;
  static constexpr Clock::time_point kIdle = Clock::time_point::min();
  static constexpr Clock::time_point kNever = Clock::time_point::max();

  void Guard(const std::stop_token& stop);
  void Explain(Error& error, const TimeLimit& limit) const;

  std::unique_ptr<Connection> connection_;
  std::string place_;
  Cancellation cancellation_;
  std::atomic<Clock::time_point> deadline_ = kIdle;
  std::atomic<bool> is_abandoned_ = false;
  std::atomic<bool> is_late_ = false;
  std::jthread guard_;  // Last, so that it ends first.
};

}  // namespace haul
