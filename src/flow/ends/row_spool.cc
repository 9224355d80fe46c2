#include "flow/ends/row_spool.h"

#include <algorithm>
#include <ranges>
#include <span>
#include <utility>

#include "database/packed_batch.h"
#include "flow/ends/nested_bytes.h"
#include "store/spooled_store.h"

namespace haul::flow {

class RowSpool::Reader final : public SliceReader {
 public:
  Reader(const RowSpool& spool, const Slice& slice, std::vector<ColumnRequest> requests)
      : spool_(spool),
        end_(slice.end),
        requests_(std::move(requests)),
        unpacker_(spool.plain_),
        progress_{.begin = slice.begin, .end = slice.begin} {}

  Result<bool> Next(Batch& batch, std::vector<BadRow>& /*bad_rows*/) override {
    if (progress_.end == end_) return false;
    const Block& block = spool_.blocks_[static_cast<std::size_t>(progress_.end++)];
    HAUL_TRY(Load(block.offset, block.plain_size, plain_));
    HAUL_TRY(Load(block.offset + std::ssize(plain_), block.nested_size, nested_));
    const Batch& plain = unpacker_.Unpack(plain_)[0];
    whole_.rows = batch.rows = plain.rows;
    whole_.columns.clear();
    for (auto next = plain.columns.begin(); const Field& field : spool_.schema_) {
      whole_.columns.push_back(field.type.nested ? Column() : *next++);
    }
    HAUL_TRY(UnpackNested(View(nested_), spool_.schema_, whole_, flags_));
    batch.columns.clear();
    for (const ColumnRequest& each : requests_) batch.columns.push_back(whole_.columns[each.index]);
    progress_.lines += static_cast<std::int64_t>(batch.rows);
    progress_.bytes += std::ssize(plain_) + std::ssize(nested_);
    return true;
  }

  RowOrigin Locate(std::size_t row) override {
    RowOrigin origin = OriginAsCsv(whole_, row, spool_.schema_);
    origin.line = progress_.lines - static_cast<std::int64_t>(whole_.rows - row);
    return origin;
  }

  [[nodiscard]] std::string Heading() const override { return HeadingAsCsv(spool_.schema_); }
  [[nodiscard]] ReadProgress Progress() const override { return progress_; }

 private:
  Result<> Load(std::int64_t offset, std::size_t size, Buffer& buffer) {
    buffer.Clear();
    if (size == 0 || HAUL_TRY(spool_.file_->AppendTo(buffer, offset, size)) == size) return {};
    return Fail({.fault = Fault::kIo, .message = "a temporary file has lost some of its rows"});
  }

  const RowSpool& spool_;
  std::int64_t end_;
  std::vector<ColumnRequest> requests_;
  Unpacker unpacker_;
  ReadProgress progress_;
  Buffer plain_;
  Buffer nested_;
  Arena flags_;
  Batch whole_;
};

/// Both the format and its only file.
class RowSpool::File final : public RowFile, public ReadFormat {
 public:
  explicit File(std::shared_ptr<const RowSpool> spool) : spool_(std::move(spool)) {}

  [[nodiscard]] Result<std::shared_ptr<const RowFile>> OpenContent(
      SharedContent /*content*/, const Schema* /*known*/) const override {
    return std::make_shared<File>(spool_);
  }
  [[nodiscard]] std::string_view place_name() const override { return "row"; }
  [[nodiscard]] std::string Signature() const override { return "data flow"; }

  [[nodiscard]] const Schema& schema() const override { return spool_->schema_; }
  [[nodiscard]] std::int64_t size() const override { return spool_->file_->extent().bytes; }
  [[nodiscard]] std::vector<Slice> Split(std::int64_t bytes) const override {
    return spool_->Split(0, std::ssize(spool_->blocks_), bytes);
  }
  [[nodiscard]] std::unique_ptr<SliceReader> Read(
      const Slice& slice, const std::vector<ColumnRequest>& columns) const override {
    return std::make_unique<Reader>(*spool_, slice, columns);
  }

 private:
  std::shared_ptr<const RowSpool> spool_;
};

Result<std::shared_ptr<RowSpool>> RowSpool::Create(Schema schema) {
  std::shared_ptr<TemporaryFile> file = HAUL_TRY(TemporaryFile::Create());
  return std::make_shared<RowSpool>(std::move(schema), std::move(file));
}

RowSpool::RowSpool(Schema schema, std::shared_ptr<TemporaryFile> file)
    : schema_(std::move(schema)), plain_(schema_), file_(std::move(file)) {
  std::erase_if(plain_, [](const Field& field) { return field.type.nested != nullptr; });
}

Result<> RowSpool::Add(const std::string& group, const Batch& batch) {
  std::vector<Block>& blocks = groups_[group];
  if (batch.rows == 0) return {};
  Batch plain = batch;
  std::erase_if(plain.columns, [](const Column& column) { return column.nested != nullptr; });
  packed_.Clear();
  Pack(plain, plain_, packed_);
  Block& block = blocks.emplace_back(static_cast<std::int64_t>(batch.rows), file_->extent().bytes,
                                     packed_.size());
  HAUL_TRY(PackNested(batch, schema_, packed_));
  block.nested_size = packed_.size() - block.plain_size;
  rows_ += block.rows;
  return file_->Append(View(packed_));
}

std::int64_t RowSpool::Drop(const std::string& group) {
  const std::int64_t before = rows_;
  for (const Block& block : groups_[group]) rows_ -= block.rows;
  groups_.erase(group);
  return before - rows_;
}

Source RowSpool::AsSource(const std::string& place) {
  blocks_ = groups_ | std::views::values | std::views::join | std::ranges::to<std::vector>();
  return {.store = OpenSpooledSource(place, "rows", [](TemporaryFile&) { return Result<>(); }),
          .selection = {.recursive = false},
          .format = std::make_shared<File>(shared_from_this()),
          .is_table = true};
}

Inventory RowSpool::ByGroup(const Entry& entry, std::int64_t slice_bytes) const {
  Inventory inventory{.shapes = {{.schema = schema_}}};
  for (std::int64_t begin = 0; const auto& [name, blocks] : groups_) {
    Input& input = inventory.inputs.emplace_back(SourceFile{.entry = entry, .relative_path = name});
    input.slices = Split(begin, begin + std::ssize(blocks), slice_bytes);
    for (const Block& block : blocks) {
      input.bytes += static_cast<std::int64_t>(block.plain_size + block.nested_size);
    }
    begin += std::ssize(blocks);
  }
  return inventory;
}

std::vector<Slice> RowSpool::Split(std::int64_t begin, std::int64_t end, std::int64_t bytes) const {
  std::vector<Slice> slices = {{.begin = begin, .end = begin}};
  std::size_t size = 0;
  for (std::int64_t at = begin; at < end; slices.back().end = ++at) {
    if (size > 0 && std::cmp_greater_equal(size, bytes)) {
      slices.push_back({.begin = at});
      size = 0;
    }
    const Block& block = blocks_[static_cast<std::size_t>(at)];
    size += block.plain_size + block.nested_size;
  }
  return slices;
}

}  // namespace haul::flow
