#include "copy/row_mapper.h"

#include <fmt/format.h>
#include <simdutf.h>

#include <algorithm>

#include "base/text.h"
#include "store/path.h"

namespace haul {
namespace {

using From = ColumnOrigin::From;

std::optional<std::string> ConstantOf(const ColumnOrigin& origin, const SourceFile& file,
                                      const std::string& dataset_folder) {
  if (origin.from == From::kPartition) return file.partitions[origin.index].second;
  if (origin.from != From::kFilePath) return origin.constant;
  const std::string& path = file.entry.path;
  return path != dataset_folder && IsWithin(path, dataset_folder) ? RelativeTo(path, dataset_folder)
                                                                  : file.relative_path;
}

std::string RemedyForMalformed(std::string_view text, const Route::Step& step) {
  const Kind kind = step.to.kind;
  if (Trim(text).empty() || EqualsIgnoringCase(text, "null") || text == "\\N" || text == "NA" ||
      text == "N/A") {
    return "If it stands for NULL, set the dataset's nullValue.";
  }
  if (kind == Kind::kBoolean) {
    return "For 1 and 0, set translator.typeConversionSettings.treatBooleanAsNumber.";
  }
  if (kind >= Kind::kDate && kind <= Kind::kTimeSpan) {
    return step.style.pattern ? "It must match the format exactly."
                              : "Set the column's format or culture in the mapping.";
  }
  return "Correct it, change the column's type in the mapping, or set enableSkipIncompatibleRow.";
}

/// How to say what is wrong with a value, and the setting that would fix it.
std::pair<std::string_view, std::string> Diagnose(Verdict verdict, std::string_view text,
                                                  const Route::Step& step) {
  switch (verdict) {
    case Verdict::kLossy:
      return {"would lose something as",
              "Map it to a type that holds it, or set "
              "translator.typeConversionSettings.allowDataTruncation."};
    case Verdict::kOutOfRange:
      return {"is out of the range of", "Map it to a wider type."};
    case Verdict::kTooLong:
      return {"is too long for",
              "Widen the column, or set enableSkipIncompatibleRow. Text is never cut."};
    case Verdict::kDigitGroups:
      return {"is not a valid",
              fmt::format("Its marks do not fit {}: set translator.typeConversionSettings.culture.",
                          step.style.culture->name)};
    case Verdict::kDayFirst:
      return {"has its day first, so other rows could get day and month swapped as",
              "Set the column's format, such as dd/MM/yyyy, or its culture in the mapping."};
    default:
      return {"is not a valid", RemedyForMalformed(text, step)};
  }
}

}  // namespace

RowMapper::RowMapper(const Route& route, const SourceFile& file, const std::string& dataset_folder,
                     bool allows_truncation)
    : route_(route), allows_truncation_(allows_truncation), lanes_(route.lanes.size()) {
  for (std::size_t i = 0; i < lanes_.size(); ++i) {
    const Route::Lane& lane = route.lanes[i];
    lanes_[i].buffers.resize(lane.steps.size());
    if (lane.origin.from != From::kFile) {
      lanes_[i].constant.emplace(ConstantOf(lane.origin, file, dataset_folder));
    }
  }
}

std::span<const RowMapper::Misfit> RowMapper::Map(const Batch& batch, Batch& mapped) {
  misfits_.clear();
  truncated_.clear();
  mapped.rows = batch.rows;
  mapped.columns.resize(lanes_.size());
  for (std::size_t i = 0; i < lanes_.size(); ++i) {
    Lane& lane = lanes_[i];
    lane.source = lane.constant ? lane.constant->View(batch.rows)
                                : batch.columns[route_.lanes[i].origin.index];
    Column& column = mapped.columns[i] = lane.source;
    for (std::size_t step = 0; step < lane.buffers.size(); ++step) {
      route_.lanes[i].steps[step].kernel(column, lane.buffers[step], flaws_);
      column.data = lane.buffers[step].values.data();
      column.nested = nullptr;
      if (!flaws_.empty()) NoteFlaws(i, step);
    }
    if (const auto& rule = route_.lanes[i].for_null; rule && column.has_nulls()) {
      ApplyNullRule(i, *rule, column);
    }
  }
  // A day-first date stands for its row, since no setting may let it be skipped.
  std::ranges::stable_sort(misfits_, {}, [](const Misfit& misfit) {
    return std::pair(misfit.row, misfit.flaw.verdict != Verdict::kDayFirst);
  });
  misfits_.erase(std::ranges::unique(misfits_, {}, &Misfit::row).begin(), misfits_.end());
  return misfits_;
}

void RowMapper::NoteFlaws(std::size_t lane, std::size_t step) {
  const Column& source = lanes_[lane].source;
  std::size_t row = 0;
  std::size_t values_before = 0;
  for (const Flaw& flaw : flaws_) {
    if (!source.has_nulls()) row = values_before = flaw.index;
    while (values_before + source.present[row] <= flaw.index) {
      values_before += source.present[row++];
    }
    const bool is_allowed = flaw.verdict == Verdict::kLossy && allows_truncation_;
    (is_allowed ? truncated_ : misfits_)
        .push_back({.row = row, .lane = lane, .step = step, .flaw = flaw});
  }
  flaws_.clear();
}

void RowMapper::ApplyNullRule(std::size_t lane, const Route::NullRule& rule, Column& column) {
  const std::size_t rows = column.present.size();
  if (!rule.value) {
    for (std::size_t row = 0; row < rows; ++row) {
      if (column.present[row] != 0) continue;
      misfits_.push_back({.row = row, .lane = lane, .step = lanes_[lane].buffers.size()});
    }
    return;
  }
  ColumnBuffer& filled = lanes_[lane].filled;
  const std::size_t size = rule.value_size;
  char* to = filled.Start<char>(rows * size);
  const char* from = static_cast<const char*>(column.data);
  for (const std::uint8_t is_present : column.present) {
    std::memcpy(to, is_present != 0 ? from : rule.value.get(), size);
    from += is_present * size;
    to += size;
  }
  std::fill_n(filled.present.Resize(rows), rows, 1);
  column = filled.View(rows);
}

void RowMapper::CountTruncated(std::map<std::string, std::int64_t>& counts) const {
  for (const Misfit& value : truncated_) {
    if (!std::ranges::binary_search(misfits_, value.row, {}, &Misfit::row)) {
      ++counts[ColumnOf(value)];
    }
  }
}

Error RowMapper::Explain(const Misfit& misfit) const {
  const Route::Lane& lane = route_.lanes[misfit.lane];
  if (lane.for_null && misfit.step == lane.steps.size()) return lane.for_null->refusal;
  const Route::Step& step = lane.steps[misfit.step];
  ColumnBuffer scratch;
  const std::string_view text =
      ValueText(lane.source.type, lanes_[misfit.lane].source, misfit.flaw.index, scratch);
  auto [problem, remedy] = Diagnose(misfit.flaw.verdict, text, step);
  std::string value = Quote(text);
  if (misfit.flaw.verdict == Verdict::kTooLong && lane.source.type.kind == Kind::kString) {
    value += fmt::format(", of {} characters,", simdutf::count_utf8(text.data(), text.size()));
  }
  return {.fault = Fault::kBadData,
          .code = "TypeConversionFailure",
          .message = fmt::format("{} {} {}", value, problem,
                                 step.declared.empty() ? step.to.Name() : step.declared),
          .remedy = std::move(remedy)};
}

}  // namespace haul
