#include "server/triggers/ledger.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <xxhash.h>

#include <array>

namespace haul {
namespace {

using Row = Sqlite::Row;

constexpr std::int64_t kFormatVersion = 1;
constexpr std::int64_t kNoCursor = INT64_MIN;

// Times are seconds since 1970, and `invocation` is JSON.
constexpr std::array kSchema = {
    "CREATE TABLE triggers (name TEXT PRIMARY KEY, defined_state TEXT NOT NULL, "
    "is_started INTEGER NOT NULL, cursor INTEGER NOT NULL)",
    "CREATE TABLE firings (number INTEGER PRIMARY KEY, pipeline TEXT NOT NULL, call INTEGER NOT "
    "NULL, "
    "invocation TEXT NOT NULL, span_begin INTEGER NOT NULL, span_end INTEGER NOT NULL, "
    "status TEXT NOT NULL, run_id TEXT NOT NULL, resumes TEXT NOT NULL, failures INTEGER NOT NULL, "
    "not_before INTEGER NOT NULL, message TEXT NOT NULL, "
    "owner TEXT AS (invocation ->> 'name') STORED)",
    "CREATE INDEX firings_by_status ON firings (status, owner, span_begin)",
    "CREATE TABLE files (owner TEXT NOT NULL, path TEXT NOT NULL, version TEXT NOT NULL, "
    "PRIMARY KEY (owner, path)) WITHOUT ROWID"};

std::int64_t Stored(Second time) { return time.time_since_epoch().count(); }
Second TimeIn(const Row& row, int column) {
  return Second(std::chrono::seconds(row.Integer(column)));
}

}  // namespace

Result<Ledger> Ledger::Open(const std::filesystem::path& state_folder, const std::string& factory) {
  const std::filesystem::path folder = state_folder / "triggers";
  std::error_code ignored;  // Opening a file in it gives the reason.
  std::filesystem::create_directories(folder, ignored);
  const std::string name = fmt::format("{:016x}", XXH3_64bits(factory.data(), factory.size()));
  Descriptor lock = HAUL_TRY(Descriptor::Open(folder / (name + ".lock"), O_RDWR | O_CREAT));
  if (flock(lock.number(), LOCK_EX | LOCK_NB) != 0) {
    return Fail(
        {.fault = Fault::kIo,
         .code = "AlreadyServed",
         .where = factory,
         .message = "another haul serve has this factory, and its triggers would fire twice"});
  }
  Sqlite database = HAUL_TRY(Sqlite::Open(folder / (name + ".sqlite")));
  HAUL_TRY(database.Initialise(kFormatVersion, kSchema));
  return Ledger(std::move(lock), std::move(database));
}

Result<> Ledger::Atomically(const std::function<Result<>()>& changes) {
  HAUL_TRY(database_.Run("BEGIN"));
  Result<> done = changes().and_then([&] { return database_.Run("COMMIT"); });
  if (!done) std::ignore = database_.Run("ROLLBACK");
  return done;
}

Result<Standing> Ledger::StandingOf(const std::string& trigger) {
  Standing standing;
  HAUL_TRY(database_.Run("SELECT defined_state, is_started, cursor FROM triggers WHERE name = ?",
                         {trigger}, [&](const Row& row) -> Result<> {
                           standing = {.defined_state = std::string(row.Text(0)),
                                       .is_started = row.Integer(1) != 0};
                           if (row.Integer(2) != kNoCursor) standing.cursor = TimeIn(row, 2);
                           return {};
                         }));
  return standing;
}

Result<> Ledger::Set(const std::string& trigger, const Standing& standing) {
  return database_.Run("REPLACE INTO triggers VALUES (?, ?, ?, ?)",
                       {trigger, standing.defined_state, standing.is_started,
                        standing.cursor.transform(Stored).value_or(kNoCursor)});
}

Result<> Ledger::Save(const Firing& firing) {
  return database_.Run(
      "REPLACE INTO firings VALUES (nullif(?, 0), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
      {firing.number, firing.pipeline, static_cast<std::int64_t>(firing.call),
       Dump(firing.invocation.ToJson()), Stored(firing.begin), Stored(firing.end), firing.status,
       firing.run_id, firing.resumes, firing.failures, Stored(firing.not_before), firing.message});
}

Result<std::vector<Firing>> Ledger::Select(std::string_view clauses,
                                           std::initializer_list<Sqlite::Argument> arguments) {
  std::vector<Firing> firings;
  HAUL_TRY(database_.Run(fmt::format("SELECT * FROM firings {}", clauses), arguments,
                         [&](const Row& row) -> Result<> {
                           const Json invocation = HAUL_TRY(ParseJson(row.Text(3)));
                           firings.push_back({.number = row.Integer(0),
                                              .pipeline = std::string(row.Text(1)),
                                              .call = static_cast<std::size_t>(row.Integer(2)),
                                              .invocation = Invocation::FromJson(invocation),
                                              .begin = TimeIn(row, 4),
                                              .end = TimeIn(row, 5),
                                              .status = std::string(row.Text(6)),
                                              .run_id = std::string(row.Text(7)),
                                              .resumes = std::string(row.Text(8)),
                                              .failures = row.Integer(9),
                                              .not_before = TimeIn(row, 10),
                                              .message = std::string(row.Text(11))});
                           return {};
                         }));
  return firings;
}

Result<std::vector<Firing>> Ledger::Unfinished(const std::string& trigger) {
  return Select("WHERE status IN ('Waiting', 'Running') AND owner = ? ORDER BY number LIMIT 1000",
                {trigger});
}

Result<std::vector<Firing>> Ledger::Running() { return Select("WHERE status = 'Running'", {}); }

Result<std::vector<Firing>> Ledger::Latest(std::int64_t before, std::int64_t most) {
  return Select("WHERE number < ? ORDER BY number DESC LIMIT ?", {before, most});
}

Result<std::optional<Firing>> Ledger::Find(const std::string& id) {
  const std::vector<Firing> found = HAUL_TRY(Select("WHERE invocation ->> 'id' = ?", {id}));
  return found.empty() ? std::nullopt : std::optional(found[0]);
}

Result<bool> Ledger::HasSucceeded(const std::string& trigger, Second begin, Second end) {
  return HAUL_TRY(database_.Integer("SELECT 1 FROM firings WHERE status IN ('Waiting', 'Running', "
                                    "'Failed', 'Cancelled') AND "
                                    "owner = ? AND span_begin < ? AND span_end > ? LIMIT 1",
                                    {trigger, Stored(end), Stored(begin)})) == 0;
}

Result<> Ledger::Prune(Second oldest) {
  return database_.Run(
      "DELETE FROM firings WHERE not_before < ? AND (status = 'Succeeded' OR (span_begin = "
      "span_end "
      "AND status IN ('Failed', 'Cancelled')))",
      {Stored(oldest)});
}

Result<Ledger::Versions> Ledger::FilesSeenBy(const std::string& trigger) {
  Versions versions;
  HAUL_TRY(database_.Run("SELECT path, version FROM files WHERE owner = ?", {trigger},
                         [&](const Row& row) -> Result<> {
                           versions.emplace(row.Text(0), row.Text(1));
                           return {};
                         }));
  return versions;
}

Result<> Ledger::NoteFile(const std::string& trigger, const std::string& path,
                          const std::string& version) {
  return version.empty()
             ? database_.Run("DELETE FROM files WHERE owner = ? AND path = ?", {trigger, path})
             : database_.Run("REPLACE INTO files VALUES (?, ?, ?)", {trigger, path, version});
}

}  // namespace haul
