#include "copy/warehouse/rejecting_pass.h"

#include <fmt/format.h>

#include <algorithm>

#include "copy/row_source.h"
#include "copy/warehouse/warehousing.h"

namespace haul::warehouse {
namespace {

class Judge {
 public:
  Judge(const Plan& plan, const CopyDefinition& copy)
      : plan_(plan),
        copy_(copy),
        settings_(copy.warehousing->settings),
        tally_(settings_.rejects) {}

  Result<> Take(const Part& part) {
    const std::size_t input = plan_.units[part.unit].first_input;
    if (std::exchange(input_, input) != input) rows_before_input_ = rows_;
    std::int64_t row = rows_;
    rows_ += part.receipt.rows_read;
    for (const Rejects& rejects : part.rejects) {
      // A line gives a row's number exactly if each row has one, as PolyBase's text must.
      const std::int64_t offset = rows_before_input_ - LinesOf(rejects.heading);
      for (const BadRow& bad : rejects.rows) {
        row = std::min(std::max(row + 1, offset + bad.origin.line), rows_);
        if (!tally_.Pass(row - 1)) return Exceeded();
        last_ = bad.error;
        last_.where = fmt::format(
            "{}, {}",
            copy_.source.store->Describe(plan_.inventory.inputs[rejects.input].file.entry.path),
            PlaceOf(bad, *copy_.source.format));
        if (!tally_.Reject(row)) return Exceeded();
      }
    }
    return tally_.Pass(rows_) ? Result<>() : Exceeded();
  }

  [[nodiscard]] Result<> Finish() const { return tally_.Finish() ? Result<>() : Exceeded(); }

 private:
  [[nodiscard]] std::int64_t LinesOf(const std::string& heading) const {
    if (copy_.source.format->place_name() != "line") return 0;
    return std::max(std::ranges::count(heading, '\n'), std::ranges::count(heading, '\r'));
  }

  [[nodiscard]] Result<> Exceeded() const {
    // The row's own remedy may name settings that a pool passes over.
    const bool suits = copy_.warehousing->stage || last_.code != "TypeConversionFailure";
    return Fail({.fault = Fault::kBadData,
                 .code = std::string(ErrorCodeOf(settings_.method)),
                 .where = last_.where,
                 .message = fmt::format("{}, and {}", last_.message, tally_.Excess()),
                 .remedy = fmt::format("{}To skip more rows, raise {}.",
                                       suits && !last_.remedy.empty() ? last_.remedy + ' ' : "",
                                       settings_.rejects.setting)});
  }

  const Plan& plan_;
  const CopyDefinition& copy_;
  const Settings& settings_;
  RejectTally tally_;
  std::size_t input_ = 0;
  std::int64_t rows_before_input_ = 0;
  std::int64_t rows_ = 0;
  Error last_;
};

}  // namespace

Result<> RunRejectingPass(const Plan& plan, const CopyDefinition& copy, const CopyContext& context,
                          CopyLog& log, const std::function<Result<>(const Part&)>& take) {
  Pass pass = SourcePass(copy.warehousing->stage ? "staging" : "copying", plan, copy);
  pass.encodes = pass.skips_bad_rows = true;
  Judge judge(plan, copy);
  HAUL_TRY(RunPass(
      pass, context,
      [&](const Part& part) -> Result<> {
        HAUL_TRY(judge.Take(part));
        for (const Rejects& rejects : part.rejects) {
          HAUL_TRY(log.RowsSkipped(plan.inventory.inputs[rejects.input].file, rejects));
        }
        return take(part);
      },
      [&](const Unit& /*unit*/, const Input& input, const Error& error) {
        return log.FileFailedCopy(input.file, error);
      }));
  return judge.Finish();
}

}  // namespace haul::warehouse
