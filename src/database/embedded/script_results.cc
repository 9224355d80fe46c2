#include "database/embedded/script_results.h"

#include <arrow/buffer.h>
#include <arrow/io/interfaces.h>
#include <arrow/ipc/reader.h>
#include <arrow/ipc/writer.h>
#include <arrow/record_batch.h>
#include <arrow/util/byte_size.h>

#include "database/embedded/arrow_columns.h"
#include "store/temporary_file.h"

namespace haul::embedded {
namespace {

constexpr std::int64_t kBatchBytes = 256 << 10;

}  // namespace

/// Results in Arrow's stream format, one after the other. It is read once all is written.
class ScriptResults::Spool final : public arrow::io::OutputStream, public arrow::io::InputStream {
 public:
  explicit Spool(std::shared_ptr<TemporaryFile> file) : file_(std::move(file)) {}

  using OutputStream::Write;
  arrow::Status Write(const void* data, std::int64_t size) override {
    const Result<> written =
        file_->Append({static_cast<const char*>(data), static_cast<std::size_t>(size)});
    return written ? arrow::Status() : arrow::Status::IOError(written.error().Describe());
  }

  arrow::Result<std::int64_t> Read(std::int64_t size, void* to) override {
    const Result<std::size_t> read =
        file_->Read(read_, {static_cast<char*>(to), static_cast<std::size_t>(size)});
    if (!read) return arrow::Status::IOError(read.error().Describe());
    read_ += static_cast<std::int64_t>(*read);
    return static_cast<std::int64_t>(*read);
  }

  arrow::Result<std::shared_ptr<arrow::Buffer>> Read(std::int64_t size) override {
    ARROW_ASSIGN_OR_RAISE(const std::shared_ptr<arrow::Buffer> buffer, arrow::AllocateBuffer(size));
    ARROW_ASSIGN_OR_RAISE(size, Read(size, buffer->mutable_data()));
    return arrow::SliceBuffer(buffer, 0, size);
  }

  [[nodiscard]] arrow::Result<std::int64_t> Tell() const override { return file_->extent().bytes; }
  arrow::Status Close() override { return {}; }
  [[nodiscard]] bool closed() const override { return false; }

 private:
  std::shared_ptr<TemporaryFile> file_;
  std::int64_t read_ = 0;
};

ScriptResults::ScriptResults(Session& session) : session_(session) {}
ScriptResults::~ScriptResults() = default;

Result<ScriptResults::Rows> ScriptResults::Start(const std::string& query, SqlColumns columns) {
  std::shared_ptr<arrow::RecordBatchReader> reader = HAUL_TRY(session_.Query(query));
  if (columns.empty()) columns = HAUL_TRY(ColumnsOf(*reader->schema()));
  return Rows{.columns = std::move(columns), .reader = std::move(reader)};
}

Result<std::int64_t> ScriptResults::Keep(const std::string& query, SqlColumns columns) {
  if (!spool_) spool_ = std::make_unique<Spool>(HAUL_TRY(TemporaryFile::Create()));
  Rows rows = HAUL_TRY(Start(query, std::move(columns)));
  const auto reader = std::exchange(rows.reader, nullptr);
  const auto writer =
      HAUL_TRY(FromDuck(arrow::ipc::MakeStreamWriter(spool_.get(), reader->schema())));
  std::int64_t count = 0;
  Result<std::shared_ptr<arrow::RecordBatch>> chunk;
  while ((chunk = session_.Fetch(*reader)) && *chunk) {
    HAUL_TRY(FromDuck(writer->WriteRecordBatch(**chunk)));
    count += (*chunk)->num_rows();
  }
  // A script may catch the failure and go on. Then the rows before it are a result, as on a server.
  HAUL_TRY(FromDuck(writer->Close()));
  waiting_.push_back(std::move(rows));
  if (!chunk) return Fail(chunk.error());
  return count;
}

Result<> ScriptResults::Stream(const std::string& query, SqlColumns columns) {
  waiting_.push_back(HAUL_TRY(Start(query, std::move(columns))));
  return {};
}

Result<const SqlColumns*> ScriptResults::NextResult() {
  while (HAUL_TRY(FetchChunk())) {
  }
  if (waiting_.empty()) return nullptr;
  current_ = std::move(waiting_.front());
  waiting_.pop_front();
  if (!current_.reader) {
    current_.reader = HAUL_TRY(FromDuck(arrow::ipc::RecordBatchStreamReader::Open(spool_.get())));
  }
  buffers_.resize(current_.columns.size());
  return &current_.columns;
}

Result<bool> ScriptResults::FetchChunk() {
  if (!current_.reader) return false;
  chunk_ = HAUL_TRY(session_.Fetch(*current_.reader));
  if (!chunk_) {
    current_.reader = nullptr;
    return false;
  }
  next_row_ = 0;
  batch_rows_ = chunk_->num_rows() / (1 + arrow::util::TotalBufferSize(*chunk_) / kBatchBytes) + 1;
  return true;
}

Result<bool> ScriptResults::Next(Batch& batch) {
  while (!chunk_ || next_row_ == chunk_->num_rows()) {
    if (!HAUL_TRY(FetchChunk())) return false;
  }
  const std::shared_ptr<arrow::RecordBatch> rows = chunk_->Slice(next_row_, batch_rows_);
  next_row_ += rows->num_rows();
  batch.rows = static_cast<std::size_t>(rows->num_rows());
  batch.columns.resize(buffers_.size());
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    batch.columns[i] = HAUL_TRY(FromArrow(rows->columns()[i], current_.columns[i], buffers_[i]));
  }
  return true;
}

}  // namespace haul::embedded
