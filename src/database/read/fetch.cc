#include "database/read/fetch.h"

#include <algorithm>

#include "database/packed_batch.h"
#include "database/query.h"
#include "database/read/partitions.h"

namespace haul {
namespace {

constexpr std::size_t kBatchesAhead = 16;

}  // namespace

Result<std::unique_ptr<Fetch>> Fetch::Start(const DatabaseSource& source,
                                            const Cancellation& cancellation) {
  auto started = std::make_unique<Fetch>(source);
  Fetch& fetch = *started;
  HAUL_TRY(fetch.Connect(cancellation));
  fetch.working_ = fetch.sessions_.size();
  for (const std::unique_ptr<Session>& session : fetch.sessions_) {
    fetch.threads_.emplace_back([&fetch, &session] {
      const Result<> worked = fetch.Work(*session);
      const std::scoped_lock lock(fetch.mutex_);
      if (!worked && !fetch.error_) {
        fetch.error_ = worked.error();
        // A query that fails has no row to blame, or to skip.
        if (fetch.error_->fault == Fault::kBadData) fetch.error_->fault = Fault::kIo;
      }
      --fetch.working_;
      fetch.changed_.notify_all();
    });
  }
  std::unique_lock lock(fetch.mutex_);
  fetch.changed_.wait(lock, [&] { return !fetch.columns_.empty() || fetch.error_; });
  if (!fetch.columns_.empty()) return started;
  return Fail(fetch.error_.value_or(Error()));
}

Fetch::~Fetch() {
  const std::scoped_lock lock(mutex_);
  error_ = Error{.fault = Fault::kCancelled};
  for (const std::unique_ptr<Session>& session : sessions_) session->Abandon();
  changed_.notify_all();
}

Result<> Fetch::Connect(const Cancellation& cancellation) {
  const Database& database = source_.dataset.database;
  const auto open = [&]() -> Result<Session*> {
    return sessions_.emplace_back(HAUL_TRY(Session::Open(database, cancellation))).get();
  };
  Session* first = HAUL_TRY(open());
  Connection& connection = first->connection();
  family_ = connection.dialect().family;
  const bool is_cut = source_.partitioning.by != Partitioning::By::kNothing;
  has_transactions_ = is_cut || source_.isolation != Isolation::kDefault;
  std::string snapshot;
  HAUL_TRY(first->Watch(source_.time_limit, [&]() -> Result<> {
    if (has_transactions_) HAUL_TRY(connection.Begin(source_.isolation, ""));
    if (is_cut) snapshot = HAUL_TRY(connection.ShareSnapshot());
    queries_ = HAUL_TRY(PartitionQueries(source_, connection));
    return {};
  }));
  const std::size_t wanted = std::min({queries_.size(), source_.parts, source_.most_connections});
  while (sessions_.size() < wanted && !database.is_embedded) {
    Session* more = HAUL_TRY(open());
    HAUL_TRY(
        more->Watch({}, [&] { return more->connection().Begin(source_.isolation, snapshot); }));
  }
  return {};
}

Result<> Fetch::Work(Session& session) {
  const auto take_part = [&] {
    const std::scoped_lock lock(mutex_);
    return error_ ? SIZE_MAX : next_part_++;
  };
  for (std::size_t part = 0; (part = take_part()) < queries_.size();) {
    HAUL_TRY(ReadPart(session, part));
  }
  if (!has_transactions_) return {};
  return session.Watch({}, [&] { return session.connection().Commit(); });
}

Result<> Fetch::ReadPart(Session& session, std::size_t part) {
  Connection& connection = session.connection();
  const TimeLimit& limit = source_.time_limit;
  std::unique_ptr<Results> results;
  const SqlColumns* columns = HAUL_TRY(session.Watch(limit, [&]() -> Result<const SqlColumns*> {
    const std::string& query = queries_[part];
    if (source_.procedure) {
      results = HAUL_TRY(source_.procedure->Start(connection));
    } else {
      results =
          HAUL_TRY(source_.query.empty() ? connection.Run(query) : connection.RunScript(query, {}));
    }
    return results->NextResult();
  }));
  HAUL_TRY(Within(source_.Place(), NoteColumns(columns)));
  const Schema schema = SchemaOf(*columns);
  Buffer packed;
  for (Batch batch; HAUL_TRY(session.Watch(limit, [&] { return results->Next(batch); }));) {
    packed.Clear();
    Pack(batch, schema, packed);
    HAUL_TRY(Hand(packed));
  }
  // A later statement of the same text may yet fail.
  HAUL_TRY(session.Watch(limit, [&] { return Drain(*results); }));
  return {};
}

Result<> Fetch::NoteColumns(const SqlColumns* columns) {
  if (columns == nullptr || columns->empty()) {
    return Fail(
        {.fault = Fault::kIo,
         .code = source_.procedure ? "SqlInvalidDbStoredProcedure" : "SqlInvalidDbQueryString",
         .message = "it has run, but gave no result",
         .remedy = "End it with a SELECT, or run it in a Script activity."});
  }
  const std::scoped_lock lock(mutex_);
  if (columns_.empty()) columns_ = *columns;
  changed_.notify_all();
  if (SchemaOf(columns_) == SchemaOf(*columns)) return {};
  return Fail({.fault = Fault::kInconsistent,
               .code = "SqlOperationFailed",
               .message = "its partitions do not have the same columns in the same order",
               .remedy = "Name the columns in a query."});
}

Result<> Fetch::Hand(Buffer& packed) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return ready_.size() < kBatchesAhead || error_; });
  if (error_) return Fail(*error_);
  ready_.push_back(std::exchange(packed, {}));
  if (!spare_.empty()) {
    packed = std::move(spare_.back());
    spare_.pop_back();
  }
  changed_.notify_all();
  return {};
}

Result<bool> Fetch::Next(Buffer& packed) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return !ready_.empty() || error_ || working_ == 0; });
  if (error_) return Fail(*error_);
  if (ready_.empty()) return false;
  spare_.push_back(std::exchange(packed, std::move(ready_.front())));
  ready_.pop_front();
  changed_.notify_all();
  return true;
}

}  // namespace haul
