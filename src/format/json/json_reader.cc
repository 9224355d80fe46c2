#include "format/json/json_reader.h"

#include <fmt/format.h>

#include "base/text.h"
#include "format/json/evidence.h"
#include "format/json/row_source.h"
#include "format/loose_text.h"
#include "types/json_text.h"

namespace haul::json {
namespace {

using Text = std::string_view;

constexpr std::size_t kBatchValues = 8 << 10;
constexpr std::size_t kFewestBatchRows = 64;

/// After a wrong guess, any text can look like one endless record. Rather than hold it, give up.
constexpr std::size_t kLongestGuessedRecord = 8 << 20;
constexpr std::int64_t kNowhere = -1;

/// What the readers of one file share.
struct OpenFile {
  SharedContent text;
  Arrangement arrangement;
  Schema schema;
  std::shared_ptr<const TreePath> collection;
};

bool IsComplex(Text value) { return value[0] == '{' || value[0] == '['; }

class JsonSliceReader final : public SliceReader {
 public:
  JsonSliceReader(const OpenFile& file, const Slice& slice, std::vector<ColumnRequest> requests)
      : file_(file),
        slice_(slice),
        requests_(std::move(requests)),
        buffers_(requests_.size()),
        batch_rows_(std::max(kBatchValues / std::max(requests_.size(), 1UZ), kFewestBatchRows)) {
    for (const ColumnRequest& request : requests_) columns_.push_back(file.schema[request.index]);
  }

  Result<bool> Next(Batch& batch, std::vector<BadRow>& bad_rows) override {
    if (!rows_) HAUL_TRY(Begin());
    if (!rows_) return false;
    const std::size_t bad_before = bad_rows.size();
    const Result<bool> has_rows = Collect(bad_rows);
    const std::int64_t end = rows_->cursor().position();
    progress_.lines = rows_->cursor().lines();
    progress_.bytes += end - std::exchange(progress_.end, end);
    progress_.oddities = rows_->oddities();
    // A failure may come of the limit on guessed records; if not, it will come again.
    if (!has_rows && !slice_.is_exact) progress_.begin = kNowhere;
    // A record that is at fault says more than what goes wrong after it.
    if (!has_rows && bad_rows.size() == bad_before) return has_rows;
    if (has_rows && !*has_rows) return false;
    batch.rows = origins_.size();
    batch.columns.resize(requests_.size());
    for (std::size_t i = 0; i < requests_.size(); ++i) batch.columns[i] = Gather(i);
    return true;
  }

  RowOrigin Locate(std::size_t row) override { return rows_->OriginOf(origins_[row]); }

  [[nodiscard]] std::string Heading() const override { return ""; }
  [[nodiscard]] ReadProgress Progress() const override { return progress_; }

 private:
  Result<> Begin() {
    file_.text->WillRead(slice_.begin, slice_.end - slice_.begin);
    const std::optional<std::int64_t> begin =
        slice_.is_exact ? slice_.begin
                        : HAUL_TRY(file_.arrangement.GuessStart(*file_.text, slice_.begin));
    if (!begin) return {};
    progress_ = {.begin = *begin, .end = *begin};
    rows_ = std::make_unique<RowSource>(
        RecordCursor(*file_.text, file_.arrangement, *begin,
                     slice_.is_exact ? kMaxRecordBytes : kLongestGuessedRecord),
        slice_.end, &columns_, file_.collection.get());
    return {};
  }

  Result<bool> Collect(std::vector<BadRow>& bad_rows) {
    origins_.Clear();
    values_.Clear();
    if (is_drained_ && !HAUL_TRY(rows_->Refill())) return false;
    for (is_drained_ = false; origins_.size() < batch_rows_ && !is_drained_;) {
      const std::optional<RowSource::Row> row = HAUL_TRY(rows_->Next(bad_rows));
      is_drained_ = !row;
      if (!row) break;
      origins_.Push(row->origin);
      values_.Append(row->values);
    }
    return true;
  }

  Column Gather(std::size_t column) {
    ColumnBuffer& buffer = buffers_[column];
    const std::size_t width = columns_.size();
    const bool keeps_json = columns_[column].type.kind == Kind::kJson;
    const LooseSpelling spelling(requests_[column]);
    Text* const texts = buffer.Start<Text>(origins_.size());
    std::uint8_t* const present = buffer.present.Resize(origins_.size());
    std::size_t count = 0;
    for (std::size_t row = 0; row < origins_.size(); ++row) {
      const Text value = values_[row * width + column];
      const bool is_present = !value.empty() && (keeps_json || value[0] != 'n');
      present[row] = is_present ? 1 : 0;
      if (!is_present) continue;
      if (IsComplex(value)) {
        char* to = buffer.text.Allocate(value.size());
        texts[count++] = {to, Compact(value, to)};
      } else {
        texts[count++] = keeps_json ? value : TextOf(value, spelling, buffer.text);
      }
    }
    return buffer.View(count);
  }

  static Text TextOf(Text scalar, const LooseSpelling& spelling, Arena& arena) {
    if (scalar[0] == 't' || scalar[0] == 'f') return spelling.OfBoolean(scalar);
    if (scalar[0] != '"') return spelling.OfNumber(scalar, arena);
    const Text inner(scalar.data() + 1, scalar.size() - 2);
    if (!inner.contains('\\')) return inner;
    char* to = arena.Allocate(inner.size());
    return {to, UnescapeJson(inner, to)};
  }

  const OpenFile& file_;
  const Slice slice_;
  const std::vector<ColumnRequest> requests_;
  std::vector<ColumnBuffer> buffers_;
  const std::size_t batch_rows_;
  Schema columns_;

  std::unique_ptr<RowSource> rows_;
  bool is_drained_ = true;
  Array<Text> origins_;
  Array<Text> values_;  // By row.
  ReadProgress progress_{.begin = kNowhere};
};

class JsonFile final : public RowFile {
 public:
  explicit JsonFile(OpenFile file) : file_(std::move(file)) {}

  [[nodiscard]] const Schema& schema() const override { return file_.schema; }
  [[nodiscard]] std::int64_t size() const override { return file_.text->extent().bytes; }

  [[nodiscard]] std::vector<Slice> Split(std::int64_t bytes) const override {
    return SplitText(*file_.text, 0, bytes);
  }

  [[nodiscard]] std::unique_ptr<SliceReader> Read(
      const Slice& slice, const std::vector<ColumnRequest>& columns) const override {
    return std::make_unique<JsonSliceReader>(file_, slice, columns);
  }

 private:
  OpenFile file_;
};

/// Reads all of a file, for the types of its columns and, if it has none yet, for their names.
class Survey {
 public:
  explicit Survey(OpenFile& file)
      : schema_(file.schema),
        rows_(RecordCursor(*file.text, file.arrangement, 0, kMaxRecordBytes), INT64_MAX,
              schema_.empty() ? nullptr : &schema_, file.collection.get()) {}

  Result<> Run() {
    const Result<> read = ReadAll();
    const bool has_no_columns = schema_.empty() && evidence_.empty();
    // Bad rows are for the copy to deal with, unless there is nothing else.
    if (first_bad_ && (!read || has_no_columns)) {
      return Fail(first_bad_->error.Within(fmt::format("line {}", first_bad_->origin.line + 1)));
    }
    if (!read) return Within(fmt::format("line {}", rows_.cursor().lines() + 1), read);
    if (schema_.empty()) {
      for (std::size_t i = 0; i < evidence_.size(); ++i) {
        if (is_seen_[i])
          schema_.push_back({.name = rows_.names()[i], .holds = evidence_[i].type()});
      }
      return {};
    }
    for (std::size_t i = 0; i < evidence_.size(); ++i) {
      if (!schema_[i].holds) schema_[i].holds = evidence_[i].type();
    }
    return {};
  }

 private:
  Result<> ReadAll() {
    std::vector<BadRow> bad_rows;
    while (HAUL_TRY(rows_.Refill())) {
      const Result<> added = AddHeldRows(bad_rows);
      if (!first_bad_ && !bad_rows.empty()) first_bad_ = bad_rows[0];
      bad_rows.clear();
      HAUL_TRY(added);
      if (evidence_.size() > kMaxColumns) {
        return Fail(BadData(
            "JsonInvalidDataFormat",
            fmt::format("the records have more than {}", Count(kMaxColumns, "different member")),
            "Map the paths that are wanted."));
      }
    }
    return {};
  }

  Result<> AddHeldRows(std::vector<BadRow>& bad_rows) {
    while (true) {
      const std::optional<RowSource::Row> row = HAUL_TRY(rows_.Next(bad_rows));
      if (!row) return {};
      Add(row->values);
    }
  }

  void Add(std::span<const Text> values) {
    evidence_.resize(values.size());
    is_seen_.resize(values.size());
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (values[i].empty()) continue;
      evidence_[i].Add(values[i]);
      is_seen_[i] = true;
    }
  }

  Schema& schema_;
  RowSource rows_;
  std::vector<Evidence> evidence_;
  std::vector<bool> is_seen_;  // A broken record may have named a member that no other has.
  std::optional<BadRow> first_bad_;
};

class JsonReader final : public ReadFormat {
 public:
  JsonReader(std::string signature, Projection projection)
      : signature_(std::move(signature)), projection_(std::move(projection)) {}

  [[nodiscard]] Result<std::shared_ptr<const RowFile>> OpenContent(
      SharedContent content, const Schema* known) const override {
    const Arrangement arrangement = HAUL_TRY(Arrangement::Of(*content));
    OpenFile file{.text = std::move(content),
                  .arrangement = arrangement,
                  .schema = known != nullptr ? *known : projection_.columns,
                  .collection = projection_.collection};
    const bool needs_types =
        !projection_.keeps_json &&
        std::ranges::any_of(file.schema, [](const Field& field) { return !field.holds; });
    if (known == nullptr && (file.schema.empty() || needs_types)) HAUL_TRY(Survey(file).Run());
    for (std::size_t i = 0; i < file.schema.size(); ++i) {
      Field& field = file.schema[i];
      const bool is_typed = i < projection_.columns.size() && projection_.columns[i].holds;
      field.is_loose =
          known != nullptr ? field.type.kind != Kind::kJson : is_typed || !projection_.keeps_json;
      field.type = {.kind = field.is_loose ? Kind::kString : Kind::kJson};
    }
    return std::make_shared<JsonFile>(std::move(file));
  }

  [[nodiscard]] std::shared_ptr<const ReadFormat> Projected(
      const Projection& projection) const override {
    return std::make_shared<JsonReader>(signature_, projection);
  }

  [[nodiscard]] std::string_view place_name() const override { return "line"; }
  [[nodiscard]] std::string Signature() const override { return signature_; }

 private:
  std::string signature_;
  Projection projection_;
};

}  // namespace

std::shared_ptr<const ReadFormat> NewJsonReader(std::string signature) {
  return std::make_shared<JsonReader>(std::move(signature), Projection());
}

}  // namespace haul::json
