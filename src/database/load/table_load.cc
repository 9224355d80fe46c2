#include "database/load/table_load.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <ranges>

#include "database/load/columns.h"
#include "database/query.h"

namespace haul {
namespace {

/// A refused row has about this many others tried twice more.
constexpr std::int64_t kRowsPerTry = 16'384;

}  // namespace

template <typename Calls>
auto TableLoad::Watch(const Calls& calls, const TimeLimit& limit) -> decltype(calls()) {
  auto result = session_->Watch(limit, calls);
  const std::string& database = sink_.dataset.database.place;
  if (!result && result.error().where.starts_with(database)) {
    result.error().where.replace(0, database.size(), sink_.Place());
  }
  return result;
}

Result<std::unique_ptr<TableLoad>> TableLoad::Begin(const DatabaseSink& sink, Options options,
                                                    const Cancellation& cancellation) {
  std::unique_ptr<Session> session = HAUL_TRY(Session::Open(sink.dataset.database, cancellation));
  return std::make_unique<TableLoad>(sink, std::move(options), std::move(session));
}

TableLoad::TableLoad(const DatabaseSink& sink, Options options, std::unique_ptr<Session> session)
    : sink_(sink),
      options_(std::move(options)),
      session_(std::move(session)),
      connection_(session_->connection()),
      dialect_(connection_.dialect()),
      target_{.table = sink.dataset.table,
              .batch_rows = sink.batch_rows,
              .locks_table = sink.locks_table,
              .procedure = sink.procedure ? &*sink.procedure : nullptr} {}

Result<> TableLoad::Open() {
  if (dialect_.rolls_back_definitions) HAUL_TRY(BeginTransaction());
  if (HAUL_TRY(MustScriptComeFirst())) HAUL_TRY(RunScripts());
  return {};
}

Result<std::optional<SqlTable>> TableLoad::LookAtTable() {
  return Watch(
      [&] { return Open().and_then([&] { return connection_.Describe(target_.table); }); });
}

Result<SqlColumns> TableLoad::Prepare(const Schema& schema) {
  return Watch([&]() -> Result<SqlColumns> {
    HAUL_TRY(Open());
    if (schema.empty()) return SqlColumns();
    const bool has_changes = sink_.upsert && sink_.upsert->has_changes;
    const Schema fields(schema.begin(), schema.end() - (has_changes ? 2 : 0));
    HAUL_TRY(FindTable(fields));
    target_.columns = HAUL_TRY(MatchColumns(fields, table_, warnings_));
    schema_ = SchemaOf(target_.columns);
    sums_ = std::make_unique<RowSums>(target_.columns);
    HAUL_TRY(ChooseWay());
    const SqlColumns& given = has_changes ? destination().columns : target_.columns;
    unpacker_ = std::make_unique<Unpacker>(SchemaOf(given));
    return given;
  });
}

/// The script may make or change the table, and can safely come first if it can be rolled back.
Result<bool> TableLoad::MustScriptComeFirst() {
  if (sink_.scripts_before.empty() || dialect_.rolls_back_definitions) return true;
  if (sink_.script_time() == ScriptTime::kFirst || sink_.action == TableAction::kRecreate) {
    return true;
  }
  return !sink_.procedure && !HAUL_TRY(connection_.Describe(target_.table));
}

Result<> TableLoad::BeginTransaction() {
  if (std::exchange(is_in_transaction_, true)) return {};
  const bool reads_twice = options_.verifies && !sink_.upsert && dialect_.stable_read_hint.empty();
  return connection_.Begin(reads_twice ? Isolation::kRepeatableRead : Isolation::kDefault, "");
}

Result<> TableLoad::RunScript(const std::string& script) {
  const std::unique_ptr<Results> results = HAUL_TRY(connection_.RunScript(script, {}));
  std::ignore = HAUL_TRY(Drain(*results));
  return {};
}

Result<> TableLoad::RunScripts() {
  if (std::exchange(has_run_script_, true) || sink_.scripts_before.empty()) return {};
  const std::string property(sink_.scripts_property);
  for (const std::string& script : sink_.scripts_before) {
    HAUL_TRY(Within(property, RunScript(script)));
  }
  if (!is_in_transaction_ || HAUL_TRY(connection_.IsInTransaction())) return {};
  warnings_.push_back(property + " ended the load's transaction, so no failure undoes it.");
  is_in_transaction_ = false;
  return dialect_.rolls_back_definitions ? BeginTransaction() : Result<>();
}

Result<> TableLoad::FindTable(const Schema& schema) {
  std::optional<SqlTable> table =
      HAUL_TRY(sink_.procedure ? connection_.DescribeType(sink_.procedure->table_type)
                               : connection_.Describe(target_.table));
  if (table && sink_.action == TableAction::kRecreate) {
    HAUL_TRY(RunScript("DROP TABLE " + dialect_.Quoted(target_.table)));
    table.reset();
  }
  if (!table && sink_.creates_table) {
    const std::vector<std::string> keys = sink_.upsert.value_or(Upsert()).keys;
    std::ignore = HAUL_TRY(
        Execute(connection_, HAUL_TRY(CreateStatement(target_.table, schema, keys, dialect_))));
    table = HAUL_TRY(connection_.Describe(target_.table));
  }
  if (!table) {
    return Fail({.fault = Fault::kNotFound,
                 .code = "SqlOperationFailed",
                 .message = sink_.procedure
                                ? "there is no table type " + sink_.procedure->table_type.Plain()
                                : "there is no such table",
                 .remedy = sink_.procedure ? "" : "Create it, or set tableOption to autoCreate."});
  }
  table_ = *std::move(table);
  return {};
}

bool TableLoad::HasLastingScriptToRun() const {
  return !has_run_script_ && sink_.script_time() != ScriptTime::kInTransaction;
}

Result<> TableLoad::ChooseWay() {
  const bool skips = options_.refuse && !options_.is_filled;
  sifts_ = skips && !dialect_.savepoint.empty() && table_.rolls_back;
  if (!table_.rolls_back) {
    warnings_.emplace_back(
        "The table has no transactions. If the last step fails, some rows remain.");
  }
  const bool script_waits = HasLastingScriptToRun();
  const bool would_help = script_waits || (skips && !sifts_) || !table_.rolls_back;
  const bool has_interim = sink_.upsert || (would_help && !dialect_.create_temporary.empty());
  if (sink_.procedure || !has_interim) return {};
  interim_ =
      std::make_unique<Interim>(connection_, sink_, table_, target_.columns, !options_.is_filled);
  return interim_->Create(sifts_);
}

/// From here on, the target changes.
Result<> TableLoad::EnterTarget() {
  if (HasLastingScriptToRun()) {
    if (std::exchange(is_in_transaction_, false)) HAUL_TRY(connection_.Commit());
  } else {
    HAUL_TRY(BeginTransaction());
  }
  HAUL_TRY(RunScripts());
  HAUL_TRY(BeginTransaction());
  if (sink_.action == TableAction::kTruncate) {
    HAUL_TRY(RunScript((dialect_.rolls_back_definitions ? "TRUNCATE TABLE " : "DELETE FROM ") +
                       dialect_.Quoted(target_.table)));
  }
  if (schema_.empty() || sink_.procedure) return {};
  if (sink_.locks_table) {
    std::ignore = HAUL_TRY(
        Execute(connection_, fmt::format(fmt::runtime(dialect_.lock_table),
                                         fmt::arg("table", dialect_.Quoted(target_.table)))));
  }
  if (options_.verifies && !sink_.upsert)
    before_ = HAUL_TRY(sums_->OfQuery(connection_, TableQuery()));
  return {};
}

Result<> TableLoad::StartRows() {
  if (std::exchange(has_started_rows_, true)) return {};
  return interim_ ? BeginTransaction() : EnterTarget();
}

const LoadTarget& TableLoad::destination() const { return interim_ ? interim_->target() : target_; }

std::string TableLoad::TableQuery() const {
  return fmt::format("SELECT {} FROM {} {}", ColumnList(target_.columns, dialect_),
                     dialect_.Quoted(target_.table), dialect_.stable_read_hint);
}

Result<> TableLoad::Add(const Buffer& packed) {
  HAUL_TRY(Watch([&] { return StartRows(); }));
  const std::span<const Batch> batches = unpacker_->Unpack(packed);
  const auto send = [&]() -> Result<> {
    if (sifts_) {
      RowRange rows{.begin = rows_, .end = rows_};
      for (const Batch& batch : batches) rows.end += static_cast<std::int64_t>(batch.rows);
      HAUL_TRY(Sift(connection_, rows, std::bind_front(&TableLoad::SendRange, this, batches),
                    options_.refuse));
      rows_ = rows.end;
      return {};
    }
    if (!loader_) loader_ = HAUL_TRY(connection_.Load(destination()));
    for (const Batch& batch : batches) {
      HAUL_TRY(Send(*loader_, batch, rows_));
      Count(batch);
      rows_ += static_cast<std::int64_t>(batch.rows);
    }
    return {};
  };
  return Watch(send, sink_.batch_time_limit);
}

Result<> TableLoad::Send(Loader& loader, const Batch& batch, std::int64_t first_row) {
  if (!interim_ || interim_->has_changes()) return loader.Add(batch);
  numbers_.Resize(batch.rows);
  std::ranges::iota(numbers_, first_row);
  all_present_.resize(batch.rows, 1);
  Batch numbered = batch;
  numbered.columns.push_back(
      {.present = all_present_, .data = numbers_.data(), .count = batch.rows});
  return loader.Add(numbered);
}

/// `batches` start at the row `rows_`.
Result<> TableLoad::SendRange(std::span<const Batch> batches, RowRange rows) {
  const std::unique_ptr<Loader> loader = HAUL_TRY(connection_.Load(destination()));
  std::vector<Batch> parts;
  for (std::int64_t start = rows_; const Batch& batch : batches) {
    const std::int64_t begin = std::max(rows.begin, start);
    const std::int64_t end = std::min(rows.end, start + static_cast<std::int64_t>(batch.rows));
    if (begin < end) {
      Batch rest = batch;
      Batch& part = parts.emplace_back();
      SplitOff(static_cast<std::size_t>(begin - start), schema_, rest, part);
      SplitOff(static_cast<std::size_t>(end - begin), schema_, rest, part);
      HAUL_TRY(Send(*loader, part, begin));
    }
    start += static_cast<std::int64_t>(batch.rows);
  }
  HAUL_TRY(loader->Finish());
  for (const Batch& part : parts) Count(part);
  return {};
}

void TableLoad::Count(const Batch& batch) {
  if (options_.verifies) sums_->Add(batch, sent_);
  if (options_.may_be_repeat)
    sums_->ForEachRow(batch, [&](std::uint64_t sum) { ++row_counts_[sum]; });
}

std::span<const Batch> TableLoad::Expect(const Buffer& packed) {
  const std::span<const Batch> batches = unpacker_->Unpack(packed);
  for (const Batch& batch : batches) Count(batch);
  return batches;
}

Result<std::int64_t> TableLoad::Fill(const Filler& fill) {
  return Watch(
      [&] { return StartRows().and_then([&] { return fill(connection_, destination()); }); });
}

Result<> TableLoad::Apply() {
  HAUL_TRY(Watch([&] { return StartRows(); }));
  if (loader_) HAUL_TRY(Watch([&] { return loader_->Finish(); }, sink_.batch_time_limit));
  loader_.reset();
  return interim_ ? Watch([&] { return ApplyInterim(*interim_); }) : Result<>();
}

Result<> TableLoad::ApplyInterim(Interim& interim) {
  const auto read_interim = [&] { return sums_->OfQuery(connection_, interim.RowsQuery()); };
  if (options_.verifies) HAUL_TRY(sums_->Compare(sent_, HAUL_TRY(read_interim())));
  bool has_refused = false;
  const RowRefusal refuse = [&](std::int64_t row, const Error& why) {
    has_refused = true;
    return options_.refuse(row, why);
  };
  const bool screens = options_.refuse && !options_.is_filled && !sifts_;
  if (screens) HAUL_TRY(interim.ScreenNulls(refuse));
  HAUL_TRY(interim.Supersede(figures_));
  // The script is about to do what cannot be undone.
  if (HasLastingScriptToRun() && !options_.refuse && !options_.is_filled)
    HAUL_TRY(interim.CheckFitsEmptyTable());
  HAUL_TRY(EnterTarget());
  if (screens) HAUL_TRY(interim.ScreenKeys(refuse));
  if (!sifts_) HAUL_TRY(interim.Apply(std::nullopt, figures_));
  for (std::int64_t row = 0; sifts_ && row < rows_; row += kRowsPerTry) {
    HAUL_TRY(Sift(
        connection_, {.begin = row, .end = std::min(row + kRowsPerTry, rows_)},
        [&](RowRange rows) { return interim.Apply(rows, figures_); },
        [&](std::int64_t refused, const Error& why) {
          return interim.Forget(refused).and_then([&] { return refuse(refused, why); });
        }));
  }
  if (options_.verifies && has_refused) {
    sent_ = HAUL_TRY(read_interim());
    if (sink_.upsert) sent_.rows += figures_["rowsSuperseded"];
  }
  return {};
}

Result<Checksums> TableLoad::Verify() {
  if (schema_.empty()) return sent_;
  HAUL_TRY(Watch([&]() -> Result<> {
    if (sink_.upsert) return interim_->CheckMatches(*sums_);
    return sums_->Compare(sent_,
                          Gain(before_, HAUL_TRY(sums_->OfQuery(connection_, TableQuery()))));
  }));
  return sent_;
}

Result<bool> TableLoad::IsRepeat() {
  if (row_counts_.empty()) return false;
  // The table has each row once from this load, and must have it as often again.
  for (std::int64_t& count : std::views::values(row_counts_)) count *= 2;
  HAUL_TRY(Watch([&] {
    return sums_->Scan(connection_, TableQuery(), [&](const Batch& batch) {
      sums_->ForEachRow(batch, [&](std::uint64_t sum) {
        if (const auto ours = row_counts_.find(sum); ours != row_counts_.end()) --ours->second;
      });
    });
  }));
  return std::ranges::all_of(std::views::values(row_counts_),
                             [](std::int64_t lacking) { return lacking <= 0; });
}

Result<> TableLoad::Commit() {
  if (interim_) HAUL_TRY(Watch([&] { return interim_->Drop(); }));
  const auto run_scripts = [&]() -> Result<> {
    for (const std::string& script : sink_.scripts_after) {
      HAUL_TRY(Within("postSQLs", RunScript(script)));
    }
    return {};
  };
  const auto commit = [&] { return connection_.Commit(); };
  const bool can_be_undone = std::ranges::all_of(sink_.scripts_after, [&](const std::string& each) {
    return TimeOf(each, dialect_) == ScriptTime::kInTransaction;
  });
  return Watch([&] {
    return can_be_undone ? run_scripts().and_then(commit) : commit().and_then(run_scripts);
  });
}

}  // namespace haul
