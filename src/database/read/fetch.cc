#include "database/read/fetch.h"

#include <algorithm>

#include "base/worker_pool.h"
#include "database/packed_batch.h"
#include "database/query.h"
#include "database/read/partitions.h"

namespace haul {
namespace {

// Room for a whole run of pages.
constexpr std::size_t kBytesAhead = 8 << 20;

}  // namespace

Result<std::unique_ptr<Fetch>> Fetch::Start(const DatabaseSource& source,
                                            const Cancellation& cancellation) {
  auto started = std::make_unique<Fetch>(source);
  Fetch& fetch = *started;
  HAUL_TRY(fetch.Connect(cancellation));
  fetch.working_ = fetch.sessions_.size();
  fetch.ready_ = std::vector<Queue>(fetch.pages_ ? fetch.working_ : 1);
  for (std::size_t reader = 0; reader < fetch.sessions_.size(); ++reader) {
    fetch.threads_.emplace_back([&fetch, reader] {
      const Result<> worked = fetch.Work(reader);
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
  sessions_.push_back(HAUL_TRY(Session::Open(source_.dataset.database, cancellation)));
  family_ = sessions_[0]->connection().dialect().family;
  return HAUL_TRY(ShareByPages(cancellation)) ? Result<>() : ShareByPartitions(cancellation);
}

/// Nobody has asked for this, so it makes do with the connections that the server grants.
Result<bool> Fetch::ShareByPages(const Cancellation& cancellation) {
  const std::size_t wanted =
      std::min({WorkerPool::AvailableCores(), source_.parts, source_.most_connections});
  if (wanted == 1 || source_.partitioning.by != Partitioning::By::kNothing) return false;
  Connection& first = sessions_[0]->connection();
  std::string snapshot;
  HAUL_TRY(sessions_[0]->Watch(source_.time_limit, [&]() -> Result<> {
    const PageRuns pages(source_, first);
    if (pages.size() == 1) return {};
    const Result<std::string> shared =
        pages.Join(first, "").and_then([&] { return first.ShareSnapshot(); });
    if (!shared) return first.Rollback();
    snapshot = *shared;
    pages_.emplace(pages);
    return {};
  }));
  if (!pages_) return false;
  while (sessions_.size() < std::min(wanted, pages_->size())) {
    Result<std::unique_ptr<Session>> more = Session::Open(source_.dataset.database, cancellation);
    const auto join = [&] { return pages_->Join((*more)->connection(), snapshot); };
    if (!more || !(*more)->Watch(source_.time_limit, join)) break;
    sessions_.push_back(*std::move(more));
  }
  return has_transactions_ = true;
}

Result<> Fetch::ShareByPartitions(const Cancellation& cancellation) {
  const Database& database = source_.dataset.database;
  Connection& first = sessions_[0]->connection();
  has_transactions_ = source_.needs_transaction();
  const auto [queries, snapshot] = HAUL_TRY(
      sessions_[0]->Watch(source_.time_limit, [&] { return BeginReading(source_, first); }));
  queries_ = queries;
  const std::size_t wanted = std::min({queries_.size(), source_.parts, source_.most_connections});
  while (sessions_.size() < wanted && !database.is_embedded) {
    Session& more = *sessions_.emplace_back(HAUL_TRY(Session::Open(database, cancellation)));
    HAUL_TRY(more.Watch({}, [&] { return more.connection().Begin(source_.isolation, snapshot); }));
  }
  return {};
}

Result<> Fetch::Work(std::size_t reader) {
  Session& session = *sessions_[reader];
  for (std::size_t run = reader; pages_ && run < pages_->size(); run += sessions_.size()) {
    HAUL_TRY(ReadPart(session, pages_->Query(run), ready_[reader]));
    HAUL_TRY(Hand({}, ready_[reader]));
  }
  const auto take_part = [&] {
    const std::scoped_lock lock(mutex_);
    return error_ ? SIZE_MAX : next_part_++;
  };
  for (std::size_t part = 0; (part = take_part()) < queries_.size();) {
    HAUL_TRY(ReadPart(session, queries_[part], ready_[0]));
  }
  if (!has_transactions_) return {};
  return session.Watch({}, [&] { return session.connection().Commit(); });
}

Result<> Fetch::ReadPart(Session& session, const std::string& query, Queue& queue) {
  Connection& connection = session.connection();
  const TimeLimit& limit = source_.time_limit;
  std::unique_ptr<Results> results;
  const SqlColumns* columns = HAUL_TRY(session.Watch(limit, [&]() -> Result<const SqlColumns*> {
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
  for (Batch batch; HAUL_TRY(session.Watch(limit, [&] { return results->Next(batch); }));) {
    Buffer packed = SpareBuffer();
    Pack(batch, schema, packed);
    HAUL_TRY(Hand(std::move(packed), queue));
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

Buffer Fetch::SpareBuffer() {
  const std::scoped_lock lock(mutex_);
  if (spare_.empty()) return {};
  Buffer spare = std::move(spare_.back());
  spare_.pop_back();
  spare.Clear();
  return spare;
}

Result<> Fetch::Hand(Buffer packed, Queue& queue) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return queue.bytes < kBytesAhead || error_; });
  if (error_) return Fail(*error_);
  queue.bytes += packed.size();
  queue.batches.push_back(std::move(packed));
  if (&queue == &ready_[turn_]) changed_.notify_all();
  return {};
}

Result<bool> Fetch::Next(Buffer& packed) {
  std::unique_lock lock(mutex_);
  for (;; turn_ = (turn_ + 1) % ready_.size()) {
    Queue& queue = ready_[turn_];
    changed_.wait(lock, [&] { return !queue.batches.empty() || error_ || working_ == 0; });
    if (error_) return Fail(*error_);
    if (queue.batches.empty()) return false;
    Buffer next = std::move(queue.batches.front());
    queue.batches.pop_front();
    queue.bytes -= next.size();
    changed_.notify_all();
    if (next.empty()) continue;
    spare_.push_back(std::exchange(packed, std::move(next)));
    return true;
  }
}

}  // namespace haul
