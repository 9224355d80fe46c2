#pragma once

#include <chrono>
#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "history/run_search.h"
#include "history/sqlite.h"
#include "pipeline/earlier_run.h"
#include "pipeline/record.h"
#include "store/descriptor.h"

namespace haul {

/// Whether the record of a run or activity says that it is queued or in progress.
bool IsUnfinished(const Json& record);

/// The runs of one state folder, which any number of processes may share. Any thread may use it.
class History {
 public:
  static constexpr std::chrono::days kRetention{45};

  struct StoredRun {
    /// Its arguments, under those that are `given`. Those must have the secret ones again.
    [[nodiscard]] Result<Json> ArgumentsUnder(Json given) const;
    [[nodiscard]] std::vector<std::string> SecretArguments() const;

    std::int64_t number = 0;
    Json run;    ///< As ToJson() gave it; but `Interrupted` if its process has died.
    Json start;  ///< What it takes to start it again.
  };

  static Result<std::shared_ptr<History>> Open(const std::filesystem::path& state_folder);

  History(Sqlite database, Descriptor locks)
      : database_(std::move(database)), locks_(std::move(locks)) {}

  /// Each stores a run as it is now. `start` says where its factory is.
  Result<> Note(const PipelineRun& run, const Json& start);
  Result<> Note(const ActivityRun& run);

  /// Forgets the runs that are older than kRetention.
  Result<> Prune();

  /// The latest runs that no other pipeline started, newest first.
  Result<std::vector<Json>> Latest(std::int64_t most);

  Result<std::vector<StoredRun>> Search(const RunSearch& search);

  /// The start of an id will do, if only one has it.
  Result<StoredRun> Find(const std::string& id);

  /// Its latest rerun; itself, if it has none.
  Result<StoredRun> LastOfGroup(const StoredRun& run);

  /// In the order in which they ended.
  Result<std::vector<Json>> ActivitiesOf(const StoredRun& run);

  /// The history must outlive the result.
  Result<std::shared_ptr<EarlierRun>> ToGoOnFrom(const StoredRun& run);

 private:
  Result<std::vector<StoredRun>> SelectRuns(std::string_view sql,
                                            std::initializer_list<Sqlite::Argument> arguments);
  Result<> Lock(std::int64_t number, short type);
  [[nodiscard]] bool IsAlive(std::int64_t number) const;

  std::recursive_mutex mutex_;
  Sqlite database_;
  Descriptor locks_;  // A process holds the byte at a run's number for as long as that runs.
  std::map<std::string, std::int64_t> open_rows_;  // Of what is in progress here, by id.
  std::int64_t last_activity_ = 0;
};

/// Writes all that happens to a history. A run goes on even if that fails.
class HistoryWriter final : public Observer {
 public:
  HistoryWriter(History& history, Json start) : history_(history), start_(std::move(start)) {}

  [[nodiscard]] const Result<>& first_failure() const { return first_failure_; }

  void PipelineStarted(const PipelineRun& run) override { Keep(history_.Note(run, start_)); }
  void PipelineLeftQueue(const PipelineRun& run) override { Keep(history_.Note(run, start_)); }
  void PipelineEnded(const PipelineRun& run) override { Keep(history_.Note(run, start_)); }
  void ActivityStarted(const ActivityRun& run) override { Keep(history_.Note(run)); }
  void ActivityEnded(const ActivityRun& run) override { Keep(history_.Note(run)); }

 private:
  void Keep(const Result<>& written) {
    if (first_failure_) first_failure_ = written;
  }

  History& history_;
  Json start_;
  Result<> first_failure_;
};

}  // namespace haul
