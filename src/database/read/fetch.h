#pragma once

#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "database/read/page_runs.h"
#include "database/read/source.h"

namespace haul {

/// One reading of a source. Each connection has a thread, which stays a little ahead of Next().
///
///     connection 0   [partition 0][partition 2]
///     connection 1   [partition 1   ][partition 3]      packed batches, in no fixed order
///
/// Runs of pages are dealt out in turn instead, and keep their order.
class Fetch {
 public:
  /// Returns once the columns are known. The source must outlive it.
  static Result<std::unique_ptr<Fetch>> Start(const DatabaseSource& source,
                                              const Cancellation& cancellation);

  explicit Fetch(const DatabaseSource& source) : source_(source) {}
  Fetch(const Fetch&) = delete;
  Fetch& operator=(const Fetch&) = delete;

  /// Abandons the queries that still run.
  ~Fetch();

  [[nodiscard]] const SqlColumns& columns() const { return columns_; }
  [[nodiscard]] std::string_view family() const { return family_; }

  /// Puts one packed batch in `packed`, whose memory it takes for a later one. False at the end.
  Result<bool> Next(Buffer& packed);

 private:
  struct Queue {
    std::deque<Buffer> batches;  // An empty one ends a run of pages.
    std::size_t bytes = 0;
  };

  Result<> Connect(const Cancellation& cancellation);
  Result<bool> ShareByPages(const Cancellation& cancellation);
  Result<> ShareByPartitions(const Cancellation& cancellation);
  Result<> Work(std::size_t reader);
  Result<> ReadPart(Session& session, const std::string& query, Queue& queue);
  Result<> NoteColumns(const SqlColumns* columns);
  Buffer SpareBuffer();
  Result<> Hand(Buffer packed, Queue& queue);

  const DatabaseSource& source_;
  std::string_view family_;
  std::vector<std::string> queries_;
  std::optional<PageRuns> pages_;  // In place of those.
  std::vector<std::unique_ptr<Session>> sessions_;
  bool has_transactions_ = false;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::size_t next_part_ = 0;
  std::size_t working_ = 0;
  SqlColumns columns_;  // Empty until a result has come.
  std::optional<Error> error_;
  std::vector<Queue> ready_;  // With pages, one for each connection.
  std::size_t turn_ = 0;
  std::vector<Buffer> spare_;
  std::vector<std::jthread> threads_;  // Last, so that they end first.
};

}  // namespace haul
