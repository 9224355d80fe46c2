#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "history/sqlite.h"
#include "pipeline/invocation.h"
#include "server/triggers/recurrence.h"
#include "store/descriptor.h"

namespace haul {

/// That a trigger is to run one of its pipelines: for a time, a window or a file.
struct Firing {
  static constexpr std::string_view kWaiting = "Waiting";
  static constexpr std::string_view kRunning = "Running";

  std::int64_t number = 0;
  std::string pipeline;
  std::size_t call = 0;  ///< Among the trigger's.
  Invocation invocation;
  Second begin;
  Second end;
  std::string status{kWaiting};  ///< At last, that of its run.
  std::string run_id;            ///< Of the latest attempt, which is noted before it starts.
  std::string resumes;           ///< The interrupted run that this attempt goes on from.
  std::int64_t failures = 0;
  Second not_before;
  std::string message;
};

/// How far a trigger has come.
struct Standing {
  std::string defined_state;  ///< Its `runtimeState` when `is_started` was set.
  bool is_started = false;
  std::optional<Second> cursor;  ///< All up to here has fired. For files, the first listing.
};

/// What the triggers of one factory have done and have yet to do, in SQLite. One process has it
/// open at a time, and one thread uses it at a time.
class Ledger {
 public:
  using Versions = std::map<std::string, std::string>;  ///< By path.

  static Result<Ledger> Open(const std::filesystem::path& state_folder, const std::string& factory);

  /// All that `changes` does is kept, or none.
  Result<> Atomically(const std::function<Result<>()>& changes);

  Result<Standing> StandingOf(const std::string& trigger);
  Result<> Set(const std::string& trigger, const Standing& standing);

  /// A new one, if its number is 0.
  Result<> Save(const Firing& firing);

  /// Those that wait or run, oldest first.
  Result<std::vector<Firing>> Unfinished(const std::string& trigger);
  Result<std::vector<Firing>> Running();

  /// Newest first, from before the one of that number.
  Result<std::vector<Firing>> Latest(std::int64_t before, std::int64_t most);
  Result<std::optional<Firing>> Find(const std::string& id);

  /// Whether all its windows so far that overlap a span have succeeded.
  Result<bool> HasSucceeded(const std::string& trigger, Second begin, Second end);

  /// Forgets what ended before `oldest`, but for windows that others may still wait for.
  Result<> Prune(Second oldest);

  Result<Versions> FilesSeenBy(const std::string& trigger);

  /// An empty `version` forgets the file.
  Result<> NoteFile(const std::string& trigger, const std::string& path,
                    const std::string& version);

 private:
  Ledger(Descriptor lock, Sqlite database)
      : lock_(std::move(lock)), database_(std::move(database)) {}

  Result<std::vector<Firing>> Select(std::string_view clauses,
                                     std::initializer_list<Sqlite::Argument> arguments);

  Descriptor lock_;
  Sqlite database_;
};

}  // namespace haul
