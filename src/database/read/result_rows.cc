#include "database/read/result_rows.h"

#include "database/native.h"
#include "database/packed_batch.h"
#include "database/query.h"
#include "database/read/fetch.h"
#include "store/spooled_store.h"

namespace haul {
namespace {

/// What the store, the format and the readers of one result share.
struct Reading {
  Result<> Start(TemporaryFile& file) {
    live = HAUL_TRY(Fetch::Start(source, cancellation));
    schema = NamedSchemaOf(live->columns());
    for (std::size_t i = 0; i < schema.size(); ++i) {
      schema[i].native = std::make_shared<SqlNative>(live->family(), live->columns()[i]);
    }
    return spools ? Spool(*std::exchange(live, nullptr), file) : Result<>();
  }

  /// For a copy that must plan again after it has streamed the rows once.
  Result<> SpoolAnew() {
    const std::unique_ptr<Fetch> fetch = HAUL_TRY(Fetch::Start(source, cancellation));
    if (!std::ranges::equal(fetch->columns(), schema, {}, &SqlColumn::type, &Field::type)) {
      return Fail(ChangedWhileRead(source.Place()));
    }
    const std::shared_ptr<TemporaryFile> file = HAUL_TRY(TemporaryFile::Create());
    HAUL_TRY(Spool(*fetch, *file));
    spooled = file;
    return {};
  }

  static Result<> Spool(Fetch& fetch, TemporaryFile& file) {
    for (Buffer packed; HAUL_TRY(fetch.Next(packed));) HAUL_TRY(file.Append(View(packed)));
    return {};
  }

  DatabaseSource source;
  bool spools = false;
  Cancellation cancellation;
  Schema schema;
  std::unique_ptr<Fetch> live;  ///< Until a reader takes it.
  SharedContent spooled;
};

class ResultReader final : public SliceReader {
 public:
  ResultReader(Reading& reading, std::vector<ColumnRequest> columns)
      : reading_(reading),
        live_(std::move(reading.live)),
        columns_(std::move(columns)),
        unpacker_(reading.schema) {}

  Result<bool> Next(Batch& batch, std::vector<BadRow>& /*bad_rows*/) override {
    if (!HAUL_TRY(live_ ? live_->Next(packed_) : ReadSpooled())) return false;
    whole_ = unpacker_.Unpack(packed_).data();
    batch.rows = whole_->rows;
    batch.columns.clear();
    for (const ColumnRequest& column : columns_)
      batch.columns.push_back(whole_->columns[column.index]);
    progress_.lines += static_cast<std::int64_t>(batch.rows);
    progress_.bytes += static_cast<std::int64_t>(packed_.size());
    return true;
  }

  RowOrigin Locate(std::size_t row) override {
    RowOrigin origin = OriginAsCsv(*whole_, row, reading_.schema);
    origin.line = progress_.lines - static_cast<std::int64_t>(whole_->rows - row);
    return origin;
  }

  [[nodiscard]] std::string Heading() const override { return HeadingAsCsv(reading_.schema); }
  [[nodiscard]] ReadProgress Progress() const override { return progress_; }

 private:
  Result<bool> ReadSpooled() {
    if (!reading_.spooled) HAUL_TRY(reading_.SpoolAnew());
    const ByteContent& file = *reading_.spooled;
    packed_.Clear();
    if (HAUL_TRY(file.AppendTo(packed_, progress_.bytes, kPackedHeadSize)) == 0) return false;
    const auto size = Load<std::size_t>(packed_.data());
    packed_.Clear();
    return HAUL_TRY(file.AppendTo(packed_, progress_.bytes, size)) > 0;
  }

  Reading& reading_;
  std::unique_ptr<Fetch> live_;
  std::vector<ColumnRequest> columns_;
  Unpacker unpacker_;
  Buffer packed_;
  const Batch* whole_ = nullptr;
  ReadProgress progress_;
};

class ResultRows final : public RowFile {
 public:
  explicit ResultRows(std::shared_ptr<Reading> reading) : reading_(std::move(reading)) {}

  [[nodiscard]] const Schema& schema() const override { return reading_->schema; }

  [[nodiscard]] std::int64_t size() const override {
    return reading_->spooled ? reading_->spooled->extent().bytes : 0;
  }

  [[nodiscard]] std::vector<Slice> Split(std::int64_t /*bytes*/) const override { return {{}}; }

  [[nodiscard]] std::unique_ptr<SliceReader> Read(
      const Slice& /*slice*/, const std::vector<ColumnRequest>& columns) const override {
    return std::make_unique<ResultReader>(*reading_, columns);
  }

 private:
  std::shared_ptr<Reading> reading_;
};

class ResultFormat final : public ReadFormat {
 public:
  explicit ResultFormat(std::shared_ptr<Reading> reading) : reading_(std::move(reading)) {}

  [[nodiscard]] Result<std::shared_ptr<const RowFile>> OpenContent(
      SharedContent content, const Schema* /*known*/) const override {
    if (reading_->spools) reading_->spooled = std::move(content);
    return std::make_shared<ResultRows>(reading_);
  }

  [[nodiscard]] std::string_view place_name() const override { return "row"; }
  [[nodiscard]] std::string Signature() const override { return "result"; }

 private:
  std::shared_ptr<Reading> reading_;
};

}  // namespace

TableSource OpenResult(DatabaseSource source, bool spools, const Cancellation& cancellation) {
  const bool is_table = source.query.empty() && !source.procedure;
  const std::string place = source.Place();
  std::string name = is_table ? source.dataset.table.Plain() + ".rows" : "result.rows";
  std::ranges::replace(name, '/', '_');
  spools |= !source.OnlyReads();
  const auto reading = std::make_shared<Reading>(std::move(source), spools, cancellation);
  return {.store = OpenSpooledSource(place, name, std::bind_front(&Reading::Start, reading)),
          .format = std::make_shared<ResultFormat>(reading),
          .has_name = is_table};
}

}  // namespace haul
