// Feeds DuckDB from haul's readers.
//
// DuckDB cannot take a row back, and a slice of text only guesses where its first row starts. So
// such a slice is read whole before any of it is handed over, and then waits for the slice before
// it to say where that ended. As all slices are read at once, the wait is short.

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <numeric>
#include <ranges>
#include <utility>

#include "copy/row_mapper.h"
#include "flow/ends/source_table.h"
#include "flow/ends/types.h"
#include "flow/ends/vectors.h"
#include "flow/engine/held_chunk.h"

namespace haul::flow {
namespace {

/// An ordinal is its slice's number, and then so many bits of its place in the slice.
constexpr int kRowBits = 38;

/// For an estimate of rows, by which DuckDB chooses the smaller side of a join.
constexpr std::int64_t kTypicalValueBytes = 8;

/// One file, which its slices share.
class SharedFile {
 public:
  explicit SharedFile(const Input& listed) : input(listed) {}

  Result<OpenedRows> Open(const SourceTable& table) {
    const std::scoped_lock lock(mutex_);
    if (!opened_) {
      opened_ = OpenRows(*table.source.store, *table.source.format, input.file.entry,
                         &table.inventory.shapes[input.shape].schema);
    }
    return *opened_;
  }

  [[nodiscard]] bool has_guesses() const { return !input.slices.back().is_exact; }

  /// Where the slices before this one have ended, and their lines; or why one of them failed.
  Result<ReadProgress> AwaitTurn(std::size_t slice) {
    std::unique_lock lock(mutex_);
    turn_.wait(lock, [&] { return settled_ == slice; });
    return before_;
  }

  void PassTurn(Result<ReadProgress> reached) {
    const std::scoped_lock lock(mutex_);
    before_ = std::move(reached);
    ++settled_;
    turn_.notify_all();
  }

  const Input& input;

 private:
  std::mutex mutex_;
  std::condition_variable turn_;
  std::optional<Result<OpenedRows>> opened_;
  std::size_t settled_ = 0;
  Result<ReadProgress> before_;
};

struct Claim {
  std::shared_ptr<SharedFile> file;
  std::size_t slice = 0;
  std::int64_t number = 0;  ///< Among all slices.
};

class SourceScan final : public Scan {
 public:
  explicit SourceScan(std::shared_ptr<SourceTable> read) : table(std::move(read)) {}

  Result<> Prepare(const std::vector<std::size_t>& wanted) {
    Schema found;
    for (std::size_t place = 0; place < wanted.size(); ++place) {
      if (wanted[place] == 0) ordinal_place = place;
      if (wanted[place] == 0 || wanted[place] > table->merged.size()) continue;
      const Field& field = found.emplace_back(table->merged[wanted[place] - 1]);
      const FlowType& type = table->types[wanted[place] - 1];
      stored.push_back({.type = type.is_nested() ? field.type : StoredTypeOf(type)});
      lanes.emplace_back(place, &type);
    }
    for (const std::vector<BoundColumn>& columns : table->columns) {
      routes.push_back(HAUL_TRY(Route::To(found, stored, columns, {})));
    }
    table->receipt = {};
    return {};
  }

  [[nodiscard]] std::size_t threads() const override {
    std::size_t slices = 0;
    for (const Input& input : table->inventory.inputs) slices += input.slices.size();
    return slices;
  }

  ScanPart NewPart() override;

  std::optional<Claim> NextClaim() {
    const std::scoped_lock lock(mutex_);
    if (!next_.file) {
      if (inputs_begun_ == table->inventory.inputs.size()) return std::nullopt;
      next_.file = std::make_shared<SharedFile>(table->inventory.inputs[inputs_begun_++]);
      next_.slice = 0;
    }
    Claim claim = next_;
    ++next_.number;
    if (++next_.slice == next_.file->input.slices.size()) next_.file = nullptr;
    return claim;
  }

  const std::shared_ptr<SourceTable> table;
  Schema stored;
  std::vector<std::pair<std::size_t, const FlowType*>> lanes;  ///< For those: place in a chunk.
  std::optional<std::size_t> ordinal_place;
  std::vector<Route> routes;  ///< For each shape.

 private:
  std::mutex mutex_;
  std::size_t inputs_begun_ = 0;
  Claim next_;
};

class SlicePart {
 public:
  explicit SlicePart(SourceScan& scan) : scan_(scan), table_(*scan.table) {}

  Result<std::size_t> Fill(const Chunk& chunk) {
    model_ = chunk;
    while (lent_ == filled_) {
      HAUL_TRY(table_.cancellation.Check());
      lent_ = filled_ = 0;
      if (reader_) {
        HAUL_TRY(Placed(Read(1)));
      } else if (std::optional<Claim> claim = scan_.NextClaim()) {
        claim_ = *std::move(claim);
        HAUL_TRY(Begin());
      } else {
        return 0;
      }
      table_.Note(std::exchange(receipt_, {}));
    }
    const HeldChunk& held = chunks_[lent_++];
    held.LendTo(chunk);
    return held.rows;
  }

 private:
  Result<> Begin() {
    SharedFile& file = *claim_.file;
    const Slice& slice = file.input.slices[claim_.slice];
    lines_before_ = claim_.slice == 0 ? std::optional(0L) : std::nullopt;
    if (!file.has_guesses()) return Placed(Start(slice));

    const bool is_last = claim_.slice + 1 == file.input.slices.size();
    const auto read_whole = [&](const Slice& range) {
      return Start(range).and_then([&] { return Read(SIZE_MAX); });
    };
    Result<> read = is_last ? Result<>() : read_whole(slice);
    const Result<ReadProgress> before = file.AwaitTurn(claim_.slice);
    if (!before) {
      file.PassTurn(before);
      return Fail(before.error());
    }
    lines_before_ = before->lines;
    const Slice exact = {.begin = before->end, .end = slice.end};
    // None waits for the last, which in a compressed file may be of any length.
    if (is_last) return Placed(Start(exact));
    if (claim_.slice > 0 && progress_.begin != before->end) read = read_whole(exact);
    read = Placed(std::move(read));
    file.PassTurn(read.transform([&] {
      return ReadProgress{.end = progress_.end, .lines = before->lines + progress_.lines};
    }));
    return read;
  }

  Result<> Start(const Slice& slice) {
    reader_.reset();
    filled_ = 0;
    receipt_ = {};
    progress_ = {.begin = -1};
    bad_rows_.clear();
    mapped_.rows = 0;
    ordinal_ = claim_.number << kRowBits;
    const Input& input = claim_.file->input;
    const Route& route = scan_.routes[input.shape];
    opened_ = HAUL_TRY(claim_.file->Open(table_));
    reader_ = opened_.rows->Read(slice, route.requests);
    mapper_ = std::make_unique<RowMapper>(route, input.file, table_.source.dataset_folder, true);
    return {};
  }

  /// Until so many chunks are full, or the slice ends.
  Result<> Read(std::size_t most_chunks) {
    while (reader_) {
      if (mapped_.rows == 0) {
        HAUL_TRY(ReadBatch());
        continue;
      }
      if (filled_ == 0 || chunks_[filled_ - 1].rows == kChunkRows) {
        if (filled_ == most_chunks) break;
        if (filled_ == chunks_.size()) chunks_.emplace_back(model_);
        chunks_[filled_++].Clear();
      }
      HAUL_TRY(AddRows(chunks_[filled_ - 1]));
    }
    return {};
  }

  Result<> ReadBatch() {
    const Result<bool> has_batch = reader_->Next(read_, bad_rows_);
    const std::int64_t bytes_before = std::exchange(progress_, reader_->Progress()).bytes;
    receipt_.bytes_read += progress_.bytes - bytes_before;
    if (!HAUL_TRY(has_batch)) {
      receipt_.oddities += progress_.oddities;
      reader_.reset();
      return opened_.bytes->CheckUnchanged(claim_.file->input.file.entry);
    }
    if (bad_rows_.empty() && read_.rows > 0) {
      for (const RowMapper::Misfit& misfit : mapper_->Map(read_, mapped_) | std::views::take(1)) {
        bad_rows_.emplace_back(reader_->Locate(misfit.row), mapper_->ColumnOf(misfit),
                               mapper_->Explain(misfit));
        bad_rows_[0].error.remedy.clear();  // It would name the settings of a Copy.
      }
      mapper_->CountTruncated(receipt_.truncated_values);
    }
    if (!bad_rows_.empty()) return Fail(bad_rows_[0].error);
    return {};
  }

  Result<> AddRows(HeldChunk& held) {
    const Chunk chunk = held.view();
    SplitOff(std::min(mapped_.rows, kChunkRows - held.rows), scan_.stored, mapped_, head_);
    for (const auto& [column, lane] : std::views::zip(head_.columns, scan_.lanes)) {
      HAUL_TRY(ToVector(column, *lane.second, chunk[lane.first], held.rows));
    }
    if (scan_.ordinal_place) {
      std::int64_t* ordinals = chunk[*scan_.ordinal_place].values<std::int64_t>() + held.rows;
      std::iota(ordinals, ordinals + head_.rows, ordinal_);
    }
    held.rows += head_.rows;
    ordinal_ += static_cast<std::int64_t>(head_.rows);
    receipt_.rows_read += static_cast<std::int64_t>(head_.rows);
    return {};
  }

  Result<> Placed(Result<> read) {
    if (read || read.error().fault != Fault::kBadData) return read;
    if (lines_before_ && (!bad_rows_.empty() || read.error().where.empty())) {
      BadRow row = bad_rows_.empty() ? BadRow{.origin = {.line = progress_.lines}} : bad_rows_[0];
      row.origin.line += *lines_before_ + 1;
      read.error().where = PlaceOf(row, *table_.source.format);
    }
    return Within(table_.source.store->Describe(claim_.file->input.file.entry.path),
                  std::move(read));
  }

  SourceScan& scan_;
  SourceTable& table_;
  Chunk model_{nullptr};

  Claim claim_;
  OpenedRows opened_;
  std::unique_ptr<SliceReader> reader_;  // Until the slice ends.
  std::unique_ptr<RowMapper> mapper_;
  std::optional<std::int64_t> lines_before_;
  ReadProgress progress_;
  Receipt receipt_;
  std::int64_t ordinal_ = 0;

  Batch read_;
  Batch mapped_;  // The rows of that which are in no chunk yet.
  Batch head_;
  std::vector<BadRow> bad_rows_;
  std::deque<HeldChunk> chunks_;
  std::size_t filled_ = 0;
  std::size_t lent_ = 0;
};

ScanPart SourceScan::NewPart() {
  return [part = std::make_unique<SlicePart>(*this), step = table->step](const Chunk& chunk) {
    return Within(step, part->Fill(chunk));
  };
}

}  // namespace

TableFunction ScanOf(std::string name, const std::shared_ptr<SourceTable>& table) {
  TableFunction function{.name = std::move(name)};
  function.columns.emplace_back(SourceTable::kOrdinal, "BIGINT");
  for (std::size_t i = 0; i < table->types.size(); ++i) {
    function.columns.emplace_back(SourceTable::SqlNameOf(i), table->types[i].Sql());
  }
  function.estimated_rows = 1 + table->bytes / kTypicalValueBytes / std::ssize(function.columns);
  function.open = [table](const std::vector<std::size_t>& wanted) -> Result<std::unique_ptr<Scan>> {
    auto scan = std::make_unique<SourceScan>(table);
    HAUL_TRY(scan->Prepare(wanted));
    return scan;
  };
  return function;
}

}  // namespace haul::flow
