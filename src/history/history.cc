#include "history/history.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include "base/text.h"

namespace haul {
namespace {

using Row = Sqlite::Row;

constexpr std::int64_t kFormatVersion = 1;

// `record` and `start` are JSON. Numbers are never used again, as locks are taken by them.
constexpr std::array kSchema = {
    "CREATE TABLE runs (number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, "
    "started INTEGER NOT NULL, parent_id TEXT NOT NULL, place TEXT NOT NULL, "
    "record TEXT NOT NULL, start TEXT NOT NULL, factory TEXT AS (start ->> 'factory') STORED, "
    "pipeline TEXT COLLATE NOCASE AS (record ->> 'pipelineName') STORED, "
    "status TEXT COLLATE NOCASE AS (record ->> 'status') STORED, "
    "group_id TEXT AS (record ->> 'runGroupId') STORED, "
    "invoker TEXT COLLATE NOCASE AS (record ->> '$.invokedBy.name') STORED, "
    "updated TEXT AS (record ->> 'lastUpdated') STORED)",
    // It has all that a search can ask for, so that only the runs that are found are read.
    "CREATE INDEX runs_by_factory ON runs (factory, number, updated, pipeline, status, invoker, "
    "started, group_id, parent_id)",
    "CREATE INDEX runs_by_group ON runs (group_id)",
    "CREATE INDEX runs_unfinished ON runs (status) WHERE status IN ('Queued', 'InProgress')",
    "CREATE INDEX runs_by_start ON runs (started)",
    "CREATE INDEX runs_by_parent ON runs (parent_id, place)",
    "CREATE TABLE activity_runs (run INTEGER NOT NULL, number INTEGER NOT NULL, "
    "place TEXT NOT NULL, is_input_whole INTEGER NOT NULL, is_output_whole INTEGER NOT NULL, "
    "record TEXT NOT NULL, PRIMARY KEY (run, number))"};

std::int64_t SecondsOf(std::chrono::system_clock::time_point time) {
  return std::chrono::floor<std::chrono::seconds>(time).time_since_epoch().count();
}

void MarkInterrupted(Json& record) {
  if (IsUnfinished(record)) record["status"] = StatusName(Status::kInterrupted);
}

Result<Json> ParseRecord(std::string_view text) {
  // Not ParseJson(): a record lies some levels deeper than the values in it may.
  Json record = Json::parse(text, nullptr, false);
  if (record.is_object()) return record;
  return Fail({.fault = Fault::kIo,
               .code = "HistoryUnavailable",
               .message = "a record of the history is damaged"});
}

Status StatusOf(const Json& record) {
  for (const Status status : {Status::kSucceeded, Status::kFailed, Status::kTimedOut}) {
    if (record.value("status", "") == StatusName(status)) return status;
  }
  return Status::kInterrupted;
}

}  // namespace

bool IsUnfinished(const Json& record) {
  const std::string status = record.value("status", "");
  return status == StatusName(Status::kQueued) || status == StatusName(Status::kInProgress);
}

std::vector<std::string> History::StoredRun::SecretArguments() const {
  return start.value("secretArguments", std::vector<std::string>());
}

Result<Json> History::StoredRun::ArgumentsUnder(Json given) const {
  for (const std::string& name : SecretArguments()) {
    if (FindMember(given, name) != nullptr) continue;
    return Fail({.fault = Fault::kBadDefinition,
                 .code = "BadRequest",
                 .message = fmt::format("the parameter {} is secret, so history does not have it",
                                        Quote(name)),
                 .remedy = fmt::format("Give it again with -p {}=VALUE.", name)});
  }
  const Json earlier = start.value("arguments", Json::object());
  for (const auto& [name, value] : earlier.items()) {
    if (FindMember(given, name) == nullptr) given[name] = value;
  }
  return given;
}

Result<std::shared_ptr<History>> History::Open(const std::filesystem::path& state_folder) {
  std::error_code ignored;  // Opening a file in it gives the reason.
  std::filesystem::create_directories(state_folder, ignored);
  Descriptor locks = HAUL_TRY(Descriptor::Open(state_folder / "history.lock", O_RDWR | O_CREAT));
  const std::filesystem::path file = state_folder / "history.sqlite";
  // SQLite does not wait for another process that is changing the journal's mode.
  flock(locks.number(), LOCK_EX);
  Sqlite database = HAUL_TRY(Sqlite::Open(file));
  HAUL_TRY(database.Initialise(kFormatVersion, kSchema));
  flock(locks.number(), LOCK_UN);
  return std::make_shared<History>(std::move(database), std::move(locks));
}

Result<> History::Note(const PipelineRun& run, const Json& start) {
  const std::scoped_lock lock(mutex_);
  const std::string record = Dump(ToJson(run));
  if (const auto row = open_rows_.find(run.id); row != open_rows_.end()) {
    const std::int64_t number = row->second;
    if (HasEnded(run.status)) open_rows_.erase(row);
    HAUL_TRY(database_.Run("UPDATE runs SET record = ? WHERE number = ?", {record, number}));
    return HasEnded(run.status) ? Lock(number, F_UNLCK) : Result<>();
  }
  if (HasEnded(run.status)) return {};
  Json own = start;
  own.update({{"trigger", run.trigger.ToJson()},
              {"arguments", run.arguments},
              {"secretArguments", run.secret_arguments}});
  // The lock is taken before the row is committed, so that nobody finds it without.
  return database_.Run(
      "INSERT INTO runs (id, started, parent_id, place, record, start) VALUES (?, ?, ?, ?, ?, ?) "
      "RETURNING number",
      {run.id, SecondsOf(run.period.start), run.parent != nullptr ? run.parent->id : "", run.place,
       record, Dump(own)},
      [&](const Row& row) { return Lock(open_rows_[run.id] = row.Integer(0), F_WRLCK); });
}

Result<> History::Note(const ActivityRun& run) {
  const std::scoped_lock lock(mutex_);
  const auto owner = open_rows_.find(run.run->id);
  if (owner == open_rows_.end()) return {};
  const std::int64_t number = ++last_activity_;
  const std::string record = Dump(ToJson(run));
  if (const auto row = open_rows_.extract(run.id)) {
    return database_.Run(
        "UPDATE activity_runs SET number = ?, is_output_whole = ?, record = ? WHERE run = ? AND "
        "number = ?",
        {number, run.is_output_whole, record, owner->second, row.mapped()});
  }
  if (run.status == Status::kInProgress) open_rows_[run.id] = number;
  return database_.Run(
      "INSERT INTO activity_runs VALUES (?, ?, ?, ?, ?, ?)",
      {owner->second, number, run.Place(), run.is_input_whole, run.is_output_whole, record});
}

Result<> History::Prune() {
  const std::scoped_lock lock(mutex_);
  const std::int64_t oldest = SecondsOf(std::chrono::system_clock::now() - kRetention);
  for (const StoredRun& each :
       HAUL_TRY(SelectRuns("SELECT number, record, start FROM runs WHERE started < ?", {oldest}))) {
    if (IsAlive(each.number)) continue;
    // The run goes first: without its activities, a rerun would repeat them.
    HAUL_TRY(database_.Run("DELETE FROM runs WHERE number = ?", {each.number}));
    HAUL_TRY(database_.Run("DELETE FROM activity_runs WHERE run = ?", {each.number}));
  }
  return {};
}

Result<std::vector<Json>> History::Latest(std::int64_t most) {
  std::vector<Json> runs;
  for (StoredRun& each : HAUL_TRY(SelectRuns("SELECT number, record, start FROM runs WHERE "
                                             "parent_id = '' ORDER BY number DESC LIMIT ?",
                                             {most}))) {
    runs.push_back(std::move(each.run));
  }
  return runs;
}

Result<std::vector<History::StoredRun>> History::Search(const RunSearch& search) {
  const std::scoped_lock lock(mutex_);
  // So that a search by status finds them as they are.
  for (const StoredRun& each : HAUL_TRY(SelectRuns(
           "SELECT number, record, start FROM runs WHERE status IN ('Queued', 'InProgress')",
           {}))) {
    if (each.run["status"] != StatusName(Status::kInterrupted)) continue;
    HAUL_TRY(database_.Run("UPDATE runs SET record = ? WHERE number = ?",
                           {Dump(each.run), each.number}));
  }
  const auto [sql, values] = search.ToSql();
  return SelectRuns(sql, {values});
}

Result<History::StoredRun> History::Find(const std::string& id) {
  const std::string start = ToLower(id);
  std::vector<StoredRun> found =
      HAUL_TRY(SelectRuns("SELECT number, record, start FROM runs WHERE id BETWEEN ? AND ? LIMIT 2",
                          {start, start + '~'}));
  if (found.size() == 1 && !id.empty()) return std::move(found[0]);
  return Fail(
      {.fault = Fault::kBadDefinition,
       .code = "BadRequest",
       .message = fmt::format("{} run's id starts with {}", found.empty() ? "no" : "more than one",
                              Quote(id)),
       .remedy = fmt::format("haul runs lists those of the last {} days.", kRetention.count())});
}

Result<History::StoredRun> History::LastOfGroup(const StoredRun& run) {
  const std::vector<StoredRun> later =
      HAUL_TRY(SelectRuns("SELECT number, record, start FROM runs WHERE number > ? AND "
                          "group_id = ? ORDER BY number DESC LIMIT 1",
                          {run.number, run.run.value("runGroupId", "")}));
  return later.empty() ? run : later[0];
}

Result<std::vector<Json>> History::ActivitiesOf(const StoredRun& run) {
  const std::scoped_lock lock(mutex_);
  std::vector<Json> activities;
  HAUL_TRY(database_.Run("SELECT record FROM activity_runs WHERE run = ? ORDER BY number",
                         {run.number}, [&](const Row& row) -> Result<> {
                           activities.push_back(HAUL_TRY(ParseRecord(row.Text(0))));
                           return {};
                         }));
  if (!IsUnfinished(run.run)) std::ranges::for_each(activities, MarkInterrupted);
  return activities;
}

Result<std::shared_ptr<EarlierRun>> History::ToGoOnFrom(const StoredRun& run) {
  const std::scoped_lock lock(mutex_);
  auto earlier = std::make_shared<EarlierRun>();
  earlier->status = StatusOf(run.run);
  earlier->parameters = run.run.value("parameters", Json::object());
  earlier->group_id = run.run.value("runGroupId", "");
  earlier->trigger = Invocation::FromJson(run.start.value("trigger", Json::object()));
  HAUL_TRY(database_.Run(
      "SELECT place, is_input_whole, is_output_whole, record FROM activity_runs WHERE run = ? "
      "ORDER BY number",
      {run.number}, [&](const Row& row) -> Result<> {
        Json record = HAUL_TRY(ParseRecord(row.Text(3)));
        earlier->activities[std::string(row.Text(0))] = {.status = StatusOf(record),
                                                         .input = std::move(record["input"]),
                                                         .output = std::move(record["output"]),
                                                         .error = std::move(record["error"]),
                                                         .is_input_whole = row.Integer(1) != 0,
                                                         .is_output_whole = row.Integer(2) != 0};
        return {};
      }));
  earlier->child_at = [this, id = run.run.value("runId", "")](
                          const std::string& place) -> Result<std::shared_ptr<const EarlierRun>> {
    const std::vector<StoredRun> children = HAUL_TRY(SelectRuns(
        "SELECT number, record, start FROM runs WHERE parent_id = ? AND place = ? ORDER BY number",
        {id, place}));
    if (children.empty()) return nullptr;
    return ToGoOnFrom(children.back());
  };
  return earlier;
}

Result<std::vector<History::StoredRun>> History::SelectRuns(
    std::string_view sql, std::initializer_list<Sqlite::Argument> arguments) {
  const std::scoped_lock lock(mutex_);
  std::vector<StoredRun> runs;
  HAUL_TRY(database_.Run(sql, arguments, [&](const Row& row) -> Result<> {
    runs.emplace_back(row.Integer(0), HAUL_TRY(ParseRecord(row.Text(1))),
                      HAUL_TRY(ParseRecord(row.Text(2))));
    return {};
  }));
  for (StoredRun& each : runs) {
    if (!IsUnfinished(each.run) || open_rows_.contains(each.run.value("runId", "")) ||
        IsAlive(each.number))
      continue;
    // It may have ended, and let go of its lock, since it was read.
    HAUL_TRY(database_.Run("SELECT record FROM runs WHERE number = ?", {each.number},
                           [&](const Row& row) -> Result<> {
                             each.run = HAUL_TRY(ParseRecord(row.Text(0)));
                             return {};
                           }));
    MarkInterrupted(each.run);
  }
  return runs;
}

Result<> History::Lock(std::int64_t number, short type) {
  struct flock range = {.l_type = type, .l_whence = SEEK_SET, .l_start = number, .l_len = 1};
  if (fcntl(locks_.number(), F_OFD_SETLK, &range) != 0)
    return SystemFailure("lock it", locks_.path());
  return {};
}

bool History::IsAlive(std::int64_t number) const {
  // Through a descriptor of its own, since one does not see its own locks.
  const Result<Descriptor> other = Descriptor::Open(locks_.path(), O_RDONLY);
  struct flock range = {.l_type = F_RDLCK, .l_whence = SEEK_SET, .l_start = number, .l_len = 1};
  return other && fcntl(other->number(), F_OFD_GETLK, &range) == 0 && range.l_type != F_UNLCK;
}

}  // namespace haul
