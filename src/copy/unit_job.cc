#include "copy/unit_job.h"

#include <algorithm>

namespace haul {
namespace {

/// A step ends once it holds this much, or has read this much: progress and Ctrl-C wait for it.
constexpr std::int64_t kStepMemory = 256 << 10;
constexpr std::int64_t kStepInput = 32 << 20;

constexpr std::size_t kMostOpenFiles = 4;

std::int64_t LineOf(const BadRow& row) { return row.origin.line; }

}  // namespace

Result<OpenedRows> OpenFiles::Get(std::size_t input) {
  const Input& wanted = pass_.plan.inventory.inputs[input];
  const auto open = [&] {
    return OpenRows(pass_.store, pass_.format, wanted.file.entry,
                    &pass_.plan.inventory.shapes[wanted.shape].schema);
  };
  if (wanted.slices.size() == 1) return open();
  const std::scoped_lock lock(mutex_);
  if (!open_.contains(input)) {
    if (open_.size() == kMostOpenFiles) open_.erase(open_.begin());
    open_.emplace(input, HAUL_TRY(open()));
  }
  return open_[input];
}

void OpenFiles::Close(std::size_t input) {
  const std::scoped_lock lock(mutex_);
  open_.erase(input);
}

UnitJob::UnitJob(const Pass& pass, OpenFiles& files, std::size_t unit,
                 std::optional<std::int64_t> exact_begin)
    : pass_(pass),
      files_(files),
      index_(unit),
      unit_(pass.plan.units[unit]),
      layout_(*pass.plan.tables[pass.plan.targets[unit_.target].table].layout),
      exact_begin_(exact_begin),
      input_(unit_.first_input),
      progress_{.begin = exact_begin.value_or(-1)},
      rows_in_target_(unit_.rows_before) {}

Step<TentativePart> UnitJob::TakeStep() {
  step_ = {.part = {.part = {.unit = index_}}, .last = false};
  const Result<> worked = Work();
  if (reader_) NoteProgress();
  if (!worked && !step_.part.failure) {
    const bool is_in_a_row =
        worked.error().fault == Fault::kBadData && worked.error().where.empty() && reader_;
    step_.part.failure = {
        .input = std::min(input_, unit_.first_input + unit_.inputs - 1),
        .cause = {.origin = {.line = is_in_a_row ? progress_.lines : -1}, .error = worked.error()}};
  }
  step_.part.progress = progress_;
  step_.part.is_last = step_.last = step_.last || !worked;
  return std::move(step_);
}

Result<> UnitJob::Work() {
  if (pass_.encodes && !encoder_) encoder_ = layout_.NewEncoder();
  if (pass_.sums && !checksummer_) checksummer_.emplace(layout_.stored(), layout_.empty_is_null());
  while (step_.bytes < kStepMemory && step_.part.part.receipt.bytes_read < kStepInput) {
    if (!reader_) HAUL_TRY(OpenInput());
    const bool has_batch = HAUL_TRY(reader_->Next(read_, bad_rows_));
    NoteProgress();
    if (has_batch) {
      HAUL_TRY(MapBatch());
      continue;
    }
    HAUL_TRY(CloseInput());
    step_.last = input_ == unit_.first_input + unit_.inputs;
    if (step_.last) return EndPortion();
  }
  return {};
}

Result<> UnitJob::OpenInput() {
  const Input& input = pass_.plan.inventory.inputs[input_];
  const Route& route = pass_.plan.routes[input.shape];
  opened_ = HAUL_TRY(files_.Get(input_));
  Slice slice = input.slices[unit_.slice];
  if (exact_begin_) slice = {.begin = *exact_begin_, .end = slice.end};
  reader_ = opened_.rows->Read(slice, route.requests);
  mapper_ =
      std::make_unique<RowMapper>(route, input.file, pass_.dataset_folder, pass_.allows_truncation);
  progress_ = {};
  return {};
}

Result<> UnitJob::CloseInput() {
  step_.part.part.receipt.oddities += progress_.oddities;
  reader_.reset();
  HAUL_TRY(opened_.bytes->CheckUnchanged(pass_.plan.inventory.inputs[input_].file.entry));
  ++input_;
  return {};
}

void UnitJob::NoteProgress() {
  const ReadProgress now = reader_->Progress();
  step_.part.part.receipt.bytes_read += now.bytes - progress_.bytes;
  progress_ = now;
}

Result<> UnitJob::MapBatch() {
  Receipt& receipt = step_.part.part.receipt;
  receipt.rows_read += static_cast<std::int64_t>(read_.rows + bad_rows_.size());
  std::span<const RowMapper::Misfit> misfits;
  mapped_.rows = 0;
  if (read_.rows > 0) {
    misfits = mapper_->Map(read_, mapped_);
    mapper_->CountTruncated(receipt.truncated_values);
  }
  if (pass_.refusals != nullptr) {
    AddRefused(misfits);
    return bad_rows_.empty() ? Result<>() : Reject(std::exchange(bad_rows_, {}), {});
  }
  std::optional<BadRow> fatal;
  for (const RowMapper::Misfit& misfit : misfits) {
    const BadRow& row = bad_rows_.emplace_back(reader_->Locate(misfit.row),
                                               mapper_->ColumnOf(misfit), mapper_->Explain(misfit));
    if (!fatal && misfit.flaw.verdict == Verdict::kDayFirst) fatal = row;
  }
  // Where rows share a line, one that the reader refused is the last of its batch.
  std::ranges::rotate(bad_rows_, bad_rows_.end() - std::ssize(misfits));
  if (!bad_rows_.empty()) HAUL_TRY(Reject(std::exchange(bad_rows_, {}), std::move(fatal)));

  std::size_t next_row = 0;
  for (const RowMapper::Misfit& misfit : misfits) {
    SplitOff(misfit.row - next_row, layout_.stored(), mapped_, good_);
    HAUL_TRY(Keep(good_));
    SplitOff(1, layout_.stored(), mapped_, good_);
    next_row = misfit.row + 1;
  }
  return Keep(mapped_);
}

/// In place of the batch's bad rows, which an earlier pass has given.
void UnitJob::AddRefused(std::span<const RowMapper::Misfit> misfits) {
  bad_rows_.clear();
  const std::int64_t first = rows_kept_;
  rows_kept_ += static_cast<std::int64_t>(read_.rows - misfits.size());
  const auto refused = pass_.refusals->find(index_);
  if (refused == pass_.refusals->end()) return;
  for (const auto& [number, error] : std::ranges::subrange(
           refused->second.lower_bound(first), refused->second.lower_bound(rows_kept_))) {
    auto row = static_cast<std::size_t>(number - first);
    for (const RowMapper::Misfit& misfit : misfits) row += misfit.row <= row ? 1 : 0;
    bad_rows_.push_back({.origin = reader_->Locate(row), .error = error});
  }
}

Result<> UnitJob::Reject(std::vector<BadRow> rows, std::optional<BadRow> fatal) {
  std::ranges::stable_sort(rows, {}, LineOf);
  if (!pass_.skips_bad_rows) fatal = rows[0];
  if (fatal) {
    step_.part.failure = {.input = input_, .cause = *fatal};
    return Fail(fatal->error);
  }
  std::vector<Rejects>& all = step_.part.part.rejects;
  if (all.empty() || all.back().input != input_) {
    all.push_back({.input = input_, .heading = reader_->Heading()});
  }
  for (BadRow& row : rows) {
    constexpr std::size_t kOverhead = 512;
    step_.bytes +=
        static_cast<std::int64_t>(row.origin.text.size() + row.origin.values.size() + kOverhead);
    all.back().rows.push_back(std::move(row));
  }
  return {};
}

Result<> UnitJob::Keep(Batch& rows) {
  const Schema& schema = layout_.stored();
  const std::int64_t limit = pass_.max_rows_per_file > 0 ? pass_.max_rows_per_file : INT64_MAX;
  while (rows.rows > 0) {
    const std::int64_t count =
        std::min(static_cast<std::int64_t>(rows.rows), limit - rows_in_target_ % limit);
    SplitOff(static_cast<std::size_t>(count), schema, rows, fitting_);
    if (pass_.observes) {
      std::vector<Demands>& demands = step_.part.part.demands;
      demands.resize(schema.size());
      for (std::size_t i = 0; i < schema.size(); ++i) {
        demands[i].Observe(schema[i].type, fitting_.columns[i]);
      }
    }
    if (checksummer_) checksummer_->Add(fitting_, checksums_);
    if (encoder_) HAUL_TRY(encoder_->Add(fitting_));
    step_.part.part.receipt.rows_kept += count;
    rows_in_target_ += count;
    rows_in_portion_ += count;
    if (rows_in_target_ % limit == 0 || (encoder_ && encoder_->IsFull())) HAUL_TRY(EndPortion());
  }
  return {};
}

Result<> UnitJob::EndPortion() {
  if (std::exchange(rows_in_portion_, 0) == 0) return {};
  Portion portion{.checksums = std::exchange(checksums_, {})};
  if (pass_.max_rows_per_file > 0) {
    portion.file_number = (rows_in_target_ - 1) / pass_.max_rows_per_file;
  }
  if (encoder_) portion.fragment = HAUL_TRY(encoder_->Finish());
  step_.bytes += static_cast<std::int64_t>(sizeof portion + portion.fragment.metadata.size());
  for (const Buffer& bytes : portion.fragment.bytes) {
    step_.bytes += static_cast<std::int64_t>(bytes.capacity() + kPadding);
  }
  step_.part.part.receipt.oddities += portion.fragment.oddities;
  step_.part.part.portions.push_back(std::move(portion));
  return {};
}

}  // namespace haul
