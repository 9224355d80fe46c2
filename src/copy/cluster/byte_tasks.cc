#include "copy/cluster/byte_tasks.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <ranges>

#include "base/parallel.h"
#include "copy/cluster/shares.h"
#include "copy/cluster/spread.h"
#include "copy/cluster/task_site.h"

namespace haul {
namespace {

using Clock = std::chrono::system_clock;

struct SentTransfer {
  std::vector<SourceFile> files;
  std::string sink_path;
  NLOHMANN_DEFINE_TYPE_INTRUSIVE(SentTransfer, files, sink_path)
};

/// A Transfer, without its pointer.
struct TransferReceipt {
  static TransferReceipt Of(const Transfer& transfer, std::span<const SourceFile> files) {
    return {.staged = transfer.staged,
            .culprit = transfer.culprit != nullptr ? transfer.culprit - files.data() : -1,
            .bytes_read = transfer.bytes_read,
            .checksum = transfer.checksum,
            .start = transfer.times.start.time_since_epoch().count(),
            .end = transfer.times.end.time_since_epoch().count()};
  }

  [[nodiscard]] Transfer For(std::span<const SourceFile> files) const {
    return {.staged = staged,
            .culprit = culprit >= 0 ? files.data() + culprit : nullptr,
            .bytes_read = bytes_read,
            .checksum = checksum,
            .times = {.start = Clock::time_point(Clock::duration(start)),
                      .end = Clock::time_point(Clock::duration(end))}};
  }

  Result<StagedFile> staged;
  std::ptrdiff_t culprit = -1;
  std::int64_t bytes_read = 0;
  std::uint64_t checksum = 0;
  Clock::rep start = 0;
  Clock::rep end = 0;
  NLOHMANN_DEFINE_TYPE_INTRUSIVE(TransferReceipt, staged, culprit, bytes_read, checksum, start, end)
};

}  // namespace

Result<> SpreadTransfers(Spread& spread, std::span<const PlannedTransfer> transfers,
                         const std::function<Result<>(std::span<FinishedTransfer>)>& take) {
  const auto shares = ShareOut(transfers, spread.task_bytes());
  const auto own = [&](std::size_t task) {
    Json sent = Json::array();
    for (const auto& [files, sink_path] : shares[task]) {
      sent.push_back(SentTransfer{.files = {std::from_range, files}, .sink_path = sink_path});
    }
    return sent;
  };
  const auto take_parcel = [&](std::size_t task, ParcelReader& parcel) -> Result<> {
    std::vector<FinishedTransfer> finished;
    for (const PlannedTransfer& planned : shares[task]) {
      const Transfer transfer = HAUL_TRY(parcel.NextMessage<TransferReceipt>()).For(planned.files);
      if (!transfer.staged && transfer.culprit != nullptr) {
        HAUL_TRY(spread.ConfirmFailure(transfer.culprit->entry, transfer.staged.error()));
      }
      finished.emplace_back(planned.files, transfer);
    }
    return take(finished);
  };
  return spread.Run("copying", nullptr, shares.size(), own, take_parcel);
}

Result<std::vector<StagedFile>> WorkOnBytes(const Json& own, const TaskSite& site) {
  const CopyDefinition& copy = site.copy;
  auto sent = HAUL_TRY(FromJson<std::vector<SentTransfer>>(own));
  std::vector<TransferReceipt> receipts(sent.size());
  const auto transfer_one = [&](std::size_t i) {
    auto& [files, sink_path] = sent[i];
    for (SourceFile& file : files) file.entry = site.AsSeenHere(file.entry);
    const auto goes_on = [&](std::int64_t /*bytes*/) { return site.context.cancellation.Check(); };
    Transfer transfer = TransferFiles(files, sink_path, copy, site.staging, goes_on);
    const Result<> screened = transfer.staged ? Result<>() : site.Screen(transfer.staged.error());
    receipts[i] = TransferReceipt::Of(transfer, files);
    return screened;
  };
  HAUL_TRY(InParallel(sent.size(), TransfersAtOnce(copy, site.context), transfer_one));
  std::vector<StagedFile> staged;
  for (const TransferReceipt& receipt : receipts) {
    HAUL_TRY(site.parcel.AddMessage(receipt));
    if (receipt.staged) staged.push_back(*receipt.staged);
  }
  return staged;
}

}  // namespace haul
