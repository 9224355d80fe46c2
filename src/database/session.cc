#include "database/session.h"

#include <fmt/format.h>

#include "base/text.h"

namespace haul {

Result<std::unique_ptr<Session>> Session::Open(const Database& database,
                                               const Cancellation& cancellation) {
  std::unique_ptr<Connection> connection =
      HAUL_TRY(Within(database.place, database.connect(cancellation)));
  return std::make_unique<Session>(std::move(connection), database.place, cancellation);
}

Session::Session(std::unique_ptr<Connection> connection, std::string place,
                 Cancellation cancellation)
    : connection_(std::move(connection)),
      place_(std::move(place)),
      cancellation_(std::move(cancellation)),
      guard_([this](const std::stop_token& stop) { Guard(stop); }) {}

void Session::Guard(const std::stop_token& stop) {
  while (Cancellation(stop).Sleep(std::chrono::milliseconds(50))) {
    const Clock::time_point deadline = deadline_;
    if (deadline == kIdle) continue;
    if (Clock::now() > deadline) is_late_ = true;
    if (is_late_ || is_abandoned_ || !cancellation_.Check()) connection_->Interrupt();
  }
}

void Session::Explain(Error& error, const TimeLimit& limit) const {
  if (const Result<> going = cancellation_.Check(); !going) {
    error = going.error();
  } else if (is_late_) {
    error = {.fault = Fault::kIo,
             .code = limit.property == "writeBatchTimeout" ? "SqlBatchWriteTimeout"
                                                           : "SqlOperationFailed",
             .where = place_,
             .message = fmt::format("the statement timed out after {}",
                                    Count(limit.duration.count(), "second")),
             .remedy = fmt::format("Raise {}.", limit.property)};
  } else {
    error = error.Within(place_);
  }
}

}  // namespace haul
