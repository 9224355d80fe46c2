#include "database/embedded/duckdb.h"

#include <arrow/array/array_primitive.h>
#include <arrow/c/bridge.h>
#include <arrow/record_batch.h>

#include <algorithm>
#include <array>
#include <vector>

#include "database/connection.h"

namespace haul {
namespace {

using duck::Api;
using duck::Calls;
using duck::Handle;
using duck::Owned;
using duck::State;
using Chunk = Owned<&Api::destroy_data_chunk>;

Result<> FromErrorData(Handle error) {
  if (error == nullptr) return {};
  const Owned<&Api::destroy_error_data> owned(error);
  // Its message lacks the class: here out of range, conversion, constraint and invalid input.
  const bool is_of_data =
      std::ranges::contains(std::array{1, 2, 18, 32}, Calls().error_data_error_type(error));
  std::string_view message = Calls().error_data_message(error);
  constexpr std::string_view kOfAppender = "Failed to append: ";
  if (message.starts_with(kOfAppender)) message.remove_prefix(kOfAppender.size());
  return Fail(SqlError(is_of_data ? "22000" : "", message));
}

/// As an array that DuckDB takes.
struct TypeList {
  void Add(Handle type) { handles.push_back(owned.emplace_back(type).get()); }

  std::vector<duck::LogicalType> owned;
  std::vector<Handle> handles;
};

class ResultReader final : public arrow::RecordBatchReader {
 public:
  ResultReader() = default;
  ResultReader(const ResultReader&) = delete;
  ResultReader& operator=(const ResultReader&) = delete;
  ~ResultReader() override { Calls().destroy_result(&result_); }

  /// Unless it `streams`, the statement runs to its end now.
  Result<> Start(Handle statement, bool streams) {
    const auto execute = streams ? Calls().execute_prepared_streaming : Calls().execute_prepared;
    if (execute(statement, &result_) != State::kSuccess) {
      return Fail(DuckError(Calls().result_error(&result_)));
    }
    TypeList types;
    std::vector<const char*> names;
    for (duck::Index i = 0; i < Calls().column_count(&result_); ++i) {
      types.Add(Calls().column_logical_type(&result_, i));
      names.push_back(Calls().column_name(&result_, i));
    }
    *options_.out() = Calls().result_get_arrow_options(&result_);
    ArrowSchema schema{};
    HAUL_TRY(FromErrorData(Calls().to_arrow_schema(options_.get(), types.handles.data(),
                                                   names.data(), names.size(), &schema)));
    schema_ = HAUL_TRY(FromDuck(arrow::ImportSchema(&schema)));
    return {};
  }

  [[nodiscard]] std::shared_ptr<arrow::Schema> schema() const override { return schema_; }

  arrow::Status ReadNext(std::shared_ptr<arrow::RecordBatch>* batch) override {
    batch->reset();
    if (has_ended_) return {};
    const Chunk chunk(Calls().fetch_chunk(result_));
    if (const char* error = Calls().result_error(&result_)) return arrow::Status::IOError(error);
    has_ended_ = chunk.get() == nullptr;
    if (has_ended_) return {};
    ArrowArray array{};
    const Result<> made =
        FromErrorData(Calls().data_chunk_to_arrow(options_.get(), chunk.get(), &array));
    if (!made) return arrow::Status::IOError(made.error().message);
    return arrow::ImportRecordBatch(&array, schema_).Value(batch);
  }

 private:
  duck::QueryResult result_;
  Owned<&Api::destroy_arrow_options> options_;
  std::shared_ptr<arrow::Schema> schema_;
  bool has_ended_ = false;
};

/// Takes batches of one schema to a statement.
class Appender {
 public:
  explicit Appender(Handle connection) : connection_(connection) {}
  Appender(const Appender&) = delete;
  Appender& operator=(const Appender&) = delete;

  /// DuckDB would send the rows that it still has.
  ~Appender() { Calls().appender_clear(appender_.get()); }

  Result<> Add(const std::string& sql, const arrow::RecordBatch& rows) {
    const Chunk chunk = HAUL_TRY(ChunkOf(rows));
    if (appender_.get() == nullptr) HAUL_TRY(Start(sql, chunk));
    return Check(Calls().append_data_chunk(appender_.get(), chunk.get()));
  }

  Result<> Flush() { return Check(Calls().appender_flush(appender_.get())); }

 private:
  Result<Chunk> ChunkOf(const arrow::RecordBatch& rows) {
    if (schema_.get() == nullptr) {
      ArrowSchema schema{};
      HAUL_TRY(FromDuck(arrow::ExportSchema(*rows.schema(), &schema)));
      Handle error = Calls().schema_from_arrow(connection_, &schema, schema_.out());
      schema.release(&schema);
      HAUL_TRY(FromErrorData(error));
    }
    ArrowArray array{};
    HAUL_TRY(FromDuck(arrow::ExportRecordBatch(rows, &array)));
    Chunk chunk;  // It takes the array over.
    HAUL_TRY(FromErrorData(
        Calls().data_chunk_from_arrow(connection_, &array, schema_.get(), chunk.out())));
    return chunk;
  }

  Result<> Start(const std::string& sql, const Chunk& first) {
    TypeList types;
    for (duck::Index i = 0; i < Calls().data_chunk_get_column_count(first.get()); ++i) {
      types.Add(Calls().vector_get_column_type(Calls().data_chunk_get_vector(first.get(), i)));
    }
    return Check(Calls().appender_create_query(
        connection_, sql.c_str(), types.handles.size(), types.handles.data(),
        std::string(kGivenRows).c_str(), nullptr, appender_.out()));
  }

  Result<> Check(State state) {
    if (state == State::kSuccess) return {};
    HAUL_TRY(FromErrorData(Calls().appender_error_data(appender_.get())));
    return Fail(DuckError("DuckDB gave no reason"));
  }

  Handle connection_;
  Owned<&Api::destroy_arrow_converted_schema> schema_;
  Owned<&Api::appender_destroy> appender_;
};

}  // namespace

Error DuckError(std::string_view message) {
  // DuckDB has no SQLSTATE, so the class of an error is only in its first words.
  constexpr auto kOfData = std::to_array<std::string_view>(
      {"Constraint Error", "Conversion Error", "Invalid Input Error", "Out of Range Error"});
  const bool is_of_data = std::ranges::contains(kOfData, message.substr(0, message.find(':')));
  return SqlError(is_of_data ? "22000" : "", message);
}

Result<> FromDuck(const arrow::Status& status) {
  if (!status.ok()) return Fail(DuckError(status.message()));
  return {};
}

Result<std::shared_ptr<DuckDb>> DuckDb::Open() {
  HAUL_TRY(duck::Load());
  Owned<&Api::destroy_config> config;
  Calls().create_config(config.out());
  // A query must not make DuckDB download an extension.
  Calls().set_config(config.get(), "autoinstall_known_extensions", "false");
  auto opened = std::make_shared<DuckDb>();
  char* error = nullptr;
  if (Calls().open_ext(nullptr, opened->database_.out(), config.get(), &error) == State::kSuccess) {
    return opened;
  }
  const std::unique_ptr<char, duck::Destructor> message(error, Calls().free);
  return Fail(DuckError(message.get()));
}

Result<std::unique_ptr<DuckConnection>> DuckConnection::Open(std::shared_ptr<DuckDb> database) {
  auto opened = std::make_unique<DuckConnection>();
  if (Calls().connect(database->database_.get(), opened->connection_.out()) != State::kSuccess) {
    return Fail(DuckError("DuckDB has refused a connection"));
  }
  opened->database_ = std::move(database);
  return opened;
}

Result<std::shared_ptr<arrow::RecordBatchReader>> DuckConnection::Query(const std::string& sql) {
  Owned<&Api::destroy_extracted> statements;
  const duck::Index count =
      Calls().extract_statements(connection_.get(), sql.c_str(), statements.out());
  if (count == 0) {
    const char* error = Calls().extract_statements_error(statements.get());
    return Fail(DuckError(error != nullptr ? error : "there is no statement"));
  }
  std::shared_ptr<ResultReader> reader;
  for (duck::Index i = 0; i < count; ++i) {
    Owned<&Api::destroy_prepare> statement;
    if (Calls().prepare_extracted_statement(connection_.get(), statements.get(), i,
                                            statement.out()) != State::kSuccess) {
      return Fail(DuckError(Calls().prepare_error(statement.get())));
    }
    reader = std::make_shared<ResultReader>();
    HAUL_TRY(reader->Start(statement.get(), i + 1 == count));
  }
  return reader;
}

Result<std::int64_t> DuckConnection::Execute(const std::string& sql) {
  const std::shared_ptr<arrow::RecordBatchReader> reader = HAUL_TRY(Query(sql));
  std::int64_t rows = 0;
  while (const auto batch = HAUL_TRY(FromDuck(reader->Next()))) {
    const auto counts = std::dynamic_pointer_cast<arrow::Int64Array>(batch->column(0));
    if (counts && counts->length() > 0) rows = counts->Value(0);
  }
  return rows;
}

Result<> DuckConnection::Insert(const std::string& sql, arrow::RecordBatchVector rows) {
  Appender appender(connection_.get());
  for (std::shared_ptr<arrow::RecordBatch>& batch : rows) {
    HAUL_TRY(appender.Add(sql, *std::exchange(batch, nullptr)));
  }
  return rows.empty() ? Result<>() : appender.Flush();
}

void DuckConnection::Interrupt() { Calls().interrupt(connection_.get()); }

}  // namespace haul
