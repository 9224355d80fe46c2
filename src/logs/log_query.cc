#include "logs/log_query.h"

#include <arrow/array/builder_binary.h>
#include <arrow/array/builder_time.h>
#include <arrow/record_batch.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <tuple>

#include "base/text.h"
#include "database/embedded/duckdb.h"
#include "logs/openrowset.h"
#include "types/calendar.h"
#include "types/nested_text.h"
#include "types/utf8.h"

namespace haul {
namespace {

constexpr std::int64_t kBatchBytes = 16 << 20;
constexpr std::array kTextColumns = {"Level",        "OperationName", "OperationItem",
                                     "Message",      "PipelineName",  "PipelineRunId",
                                     "ActivityName", "ActivityRunId", "LogFile"};

using Texts = std::array<std::string_view, kTextColumns.size()>;

Result<> Check(const arrow::Status& status) {
  if (status.ok()) return {};
  return Fail({.fault = Fault::kInternal, .code = "InvalidLog", .message = status.message()});
}

class LogTable {
 public:
  explicit LogTable(DuckConnection& database) : database_(database) {}

  Result<> Add(const Moment& time, const Texts& texts) {
    HAUL_TRY(Check(times_.Append(
        static_cast<std::int64_t>(Int128{time.seconds} * kNanosPerSecond + time.nanos))));
    for (std::size_t i = 0; i < texts.size(); ++i) {
      HAUL_TRY(Check(texts.at(i).empty() ? texts_.at(i).AppendNull()
                                         : texts_.at(i).Append(texts.at(i))));
      bytes_ += std::ssize(texts.at(i));
    }
    return bytes_ < kBatchBytes ? Result<>() : Flush();
  }

  Result<> Flush() {
    const std::int64_t rows = times_.length();
    arrow::FieldVector fields = {arrow::field("Timestamp", times_.type())};
    arrow::ArrayVector columns(1);
    HAUL_TRY(Check(times_.Finish(columns.data())));
    for (std::size_t i = 0; i < texts_.size(); ++i) {
      fields.push_back(arrow::field(kTextColumns.at(i), arrow::utf8()));
      HAUL_TRY(Check(texts_.at(i).Finish(&columns.emplace_back())));
    }
    bytes_ = 0;
    return database_.Insert(fmt::format("INSERT INTO logs FROM \"{}\"", kGivenRows),
                            {arrow::RecordBatch::Make(arrow::schema(fields), rows, columns)});
  }

 private:
  DuckConnection& database_;
  arrow::TimestampBuilder times_{arrow::timestamp(arrow::TimeUnit::NANO),
                                 arrow::default_memory_pool()};
  std::array<arrow::StringBuilder, kTextColumns.size()> texts_;
  std::int64_t bytes_ = 0;
};

Result<> Load(const LogFolder& logs, DuckConnection& database) {
  std::ignore = HAUL_TRY(database.Execute(
      fmt::format("CREATE TEMPORARY TABLE logs (Timestamp TIMESTAMP_NS, {} VARCHAR)",
                  fmt::join(kTextColumns, " VARCHAR, "))));
  LogTable table(database);
  for (const LoggedRun& run : logs.runs()) {
    const RunIdentity& identity = run.identity;
    const std::string activity = ValidUtf8(identity.activity_name);
    const std::string activity_run = ValidUtf8(identity.activity_run_id);
    for (const std::string& file : run.files) {
      const std::string name = ValidUtf8(logs.Describe(file));
      HAUL_TRY(logs.ForEachEntry(file, [&](const LogEntry& entry) {
        return table.Add(entry.time, {entry.level, entry.operation, entry.item, entry.message,
                                      identity.pipeline_name, identity.pipeline_run_id, activity,
                                      activity_run, name});
      }));
    }
  }
  return table.Flush();
}

Result<std::string> ConditionFor(const LogFolder& logs, const std::string& bulk_path) {
  std::vector<std::string> files;
  for (const LoggedRun& run : logs.runs()) std::ranges::copy(run.files, std::back_inserter(files));
  std::vector<std::string> names;
  for (const std::size_t i : MatchBulkPath(bulk_path, files, logs.path())) {
    names.push_back(SqlText(ValidUtf8(logs.Describe(files[i]))));
  }
  if (!names.empty()) {
    return fmt::format("LogFile COLLATE \"binary\" IN ({})", fmt::join(names, ", "));
  }
  // What follows a question mark may be a signature.
  return Fail({.fault = Fault::kNotFound,
               .code = "InvalidQuery",
               .where = logs.Describe(logs.path()),
               .message = fmt::format("no log file here matches {}",
                                      Quote(bulk_path.substr(0, bulk_path.find('?'))))});
}

void SetRows(const arrow::RecordBatch& batch, ResultRows& answer) {
  const auto count = static_cast<std::size_t>(batch.num_rows());
  const std::vector<std::uint8_t> all(count, 1);
  answer.rows.assign(count, {});
  ColumnBuffer json;
  std::vector<Flaw> none;
  for (const std::shared_ptr<arrow::Array>& column : batch.columns()) {
    NestedWriter()({.present = all, .count = count, .nested = column}, json, none);
    const Column cells = json.View(count);
    for (std::size_t row = 0; row < count; ++row) {
      answer.rows[row].emplace_back(cells.values<std::string_view>()[row]);
    }
  }
}

Result<> Answer(DuckConnection& database, const std::string& sql, const TakeRows& take) {
  const std::shared_ptr<arrow::RecordBatchReader> reader = HAUL_TRY(database.Query(sql));
  ResultRows answer{.columns = reader->schema()->field_names()};
  while (const std::shared_ptr<arrow::RecordBatch> batch = HAUL_TRY(FromDuck(reader->Next()))) {
    SetRows(*batch, answer);
    take(answer);
  }
  if (answer.rows.empty()) take(answer);
  return {};
}

}  // namespace

Result<> QueryLogs(const LogFolder& logs, const std::string& query, const TakeRows& take) {
  const std::string sql =
      HAUL_TRY(TranslateSynapseQuery(query, std::bind_front(ConditionFor, std::cref(logs))));
  const std::shared_ptr<DuckDb> instance = HAUL_TRY(DuckDb::Open());
  const std::unique_ptr<DuckConnection> database = HAUL_TRY(DuckConnection::Open(instance));
  HAUL_TRY(Load(logs, *database));
  return Answer(*database, sql, take).transform_error([](Error error) {
    error.fault = Fault::kBadData;
    error.code = "InvalidQuery";
    return error;
  });
}

}  // namespace haul
