#include "copy/byte_copy.h"

#include <fmt/format.h>

#include <atomic>
#include <ranges>
#include <set>

#include "base/ordered_stream.h"
#include "base/parallel.h"
#include "base/text.h"
#include "copy/cluster/byte_tasks.h"
#include "copy/cluster/spread.h"
#include "copy/file_transfer.h"
#include "copy/naming.h"
#include "copy/overlap.h"
#include "copy/permission_copy.h"

namespace haul {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::size_t kMostFilesPerJob = 32;
constexpr std::int64_t kMostBytesPerJob = 4 << 20;

// A flush costs more than copying a small file, so files are published in batches of this much.
constexpr std::size_t kBatchFiles = 2048;
constexpr std::int64_t kBatchBytes = 256 << 20;
constexpr auto kBatchTime = std::chrono::seconds(2);

class ByteCopy {
 public:
  ByteCopy(const CopyDefinition& copy, const CopyContext& context, ResumeState& resume,
           CopyLog& log, CopyReport& report, Spread* spread)
      : copy_(copy),
        context_(context),
        resume_(resume),
        log_(log),
        report_(report),
        spread_(spread) {}

  Result<> Run(const std::vector<SourceFile>& files) {
    // First, since it completes the publish in which an earlier run may have died.
    staging_ = HAUL_TRY(BeginStagingFor(copy_.sink, spread_));
    HAUL_TRY(Plan(files));
    if (PublishesEach()) staging_->WillPublishSingly();
    report_.verification.has_run = copy_.verifies;
    const Result<> transferred = spread_ != nullptr ? TransferOnCluster() : TransferAll();
    if (!transferred && is_all_or_nothing_) return transferred;
    // What was finished before a failure is kept, for the next run to pass over.
    const Result<> published = PublishBatch();
    return transferred ? published : transferred;
  }

 private:
  Result<> Plan(const std::vector<SourceFile>& files) {
    Namer namer(copy_, context_.run.activity_run_id, files);
    Overlap overlap(*copy_.source.store, files, *copy_.sink.store);
    std::vector<CopiedFile> resumed;
    const bool packs_all = copy_.sink.compression.is_archive() && !copy_.sink.file_name.empty();
    for (const auto chunk :
         std::views::chunk(files, packs_all ? std::max(std::ssize(files), 1L) : 1)) {
      const std::span<const SourceFile> group(chunk);
      Result<std::string> path = namer.PathFor(group[0]);
      if (!path) {
        HAUL_TRY(path.error().fault == Fault::kInvalidName && !packs_all
                     ? log_.FileFailed(group[0], path.error())
                     : Fail(path.error()));
      } else if (!HAUL_TRY(Resume(group, resumed))) {
        if (overlap.IsSource(*path)) {
          is_all_or_nothing_ = true;
          if (copy_.sink.store->is_remote()) replaced_.insert(*path);
        }
        for (const SourceFile& file : group) progress_.total_bytes += file.entry.size;
        planned_.push_back({.files = group, .sink_path = *std::move(path)});
      }
    }
    report_.files_resumed = std::ssize(resumed);
    is_resumable_ = files.size() > 1 || copy_.source.deletes_files;
    return resumed.empty() ? Result<>() : Conclude(resumed);
  }

  /// Whether an earlier run has published all of `files`, which then join `resumed`.
  Result<bool> Resume(std::span<const SourceFile> files, std::vector<CopiedFile>& resumed) {
    std::vector<ResumeState::Note> notes;
    for (const SourceFile& file : files) {
      const auto note = resume_.Find(file.entry.path, *copy_.sink.store);
      if (!note || note->source != file.entry) return false;
      notes.push_back(*note);
    }
    const auto now = std::chrono::system_clock::now();
    for (const auto& [file, note] : std::views::zip(files, notes)) {
      if (!note.is_logged) {
        HAUL_TRY(log_.FileCopied(file, note.sink.path, {.start = now, .end = now}));
      }
      resumed.emplace_back(&file, note.sink.path);
    }
    return true;
  }

  Result<> TransferAll() {
    using Part = std::vector<FinishedTransfer>;
    const bool is_remote = copy_.source.store->is_remote() || copy_.sink.store->is_remote();
    const std::vector<std::span<const PlannedTransfer>> jobs =
        GroupTransfers(planned_, is_remote ? 1 : kMostFilesPerJob, kMostBytesPerJob);
    report_.parallel_copies = std::clamp(jobs.size(), 1UZ, TransfersAtOnce(copy_, context_));
    std::optional<WorkerPool> own_workers;
    if (is_remote) own_workers.emplace(report_.parallel_copies);
    OrderedStream<Part> stream(own_workers ? *own_workers : context_.io_workers, jobs.size(),
                               report_.parallel_copies, [&](std::size_t job) {
                                 return [this, tasks = jobs[job]] {
                                   return Step<Part>{.part = TransferEach(tasks)};
                                 };
                               });
    Result<> taken;
    while (std::optional<Part> part = taken || PublishesEach() ? stream.Next() : std::nullopt) {
      taken = TakeAll(*part, std::move(taken));
      if (!taken) is_stopping_ = true;  // Or the stream would wait for large files to end.
    }
    return taken;
  }

  Result<> TransferOnCluster() {
    return SpreadTransfers(*spread_, planned_, [this](std::span<FinishedTransfer> finished) {
      std::ignore = InParallel(finished.size(), copy_.sink.store->connections(), [&](auto i) {
        if (finished[i].transfer.staged && PublishesEach()) PublishOne(finished[i].transfer);
        return Result<>();
      });
      for (const FinishedTransfer& each : finished) progress_.bytes += each.transfer.bytes_read;
      context_.on_progress(progress_);
      return TakeAll(finished, {});
    });
  }

  /// Returns the first failure, which may be `so_far`.
  Result<> TakeAll(std::span<FinishedTransfer> all, Result<> so_far) {
    for (FinishedTransfer& finished : all) {
      if (so_far) {
        so_far = Take(std::move(finished));
      } else if (PublishesEach() && finished.transfer.staged) {
        std::ignore = Take(std::move(finished));  // It is visible, so it counts.
      }
    }
    return so_far;
  }

  /// A remote store has no flush to share, so there a file appears as soon as it is whole.
  [[nodiscard]] bool PublishesEach() const {
    return copy_.sink.store->is_remote() && !is_all_or_nothing_;
  }

  void PublishOne(Transfer& transfer) {
    transfer.culprit = nullptr;
    transfer.staged = staging_->Publish({{*transfer.staged}}).transform([](const auto& entries) {
      return StagedFile{.hidden = entries[0], .path = entries[0].path};
    });
  }

  std::vector<FinishedTransfer> TransferEach(std::span<const PlannedTransfer> tasks) {
    const auto on_bytes = [this](std::int64_t bytes) -> Result<> {
      if (is_stopping_) return Fail({.fault = Fault::kCancelled});
      const std::scoped_lock lock(progress_mutex_);
      progress_.bytes = std::min(progress_.bytes + bytes, progress_.total_bytes);
      context_.on_progress(progress_);
      return context_.cancellation.Check();
    };
    std::vector<FinishedTransfer> finished;
    for (const PlannedTransfer& task : tasks) {
      if (is_stopping_) break;
      Transfer transfer = TransferFiles(task.files, task.sink_path, copy_, *staging_, on_bytes);
      if (transfer.staged && PublishesEach()) PublishOne(transfer);
      finished.emplace_back(task.files, std::move(transfer));
    }
    return finished;
  }

  Result<> Take(FinishedTransfer finished) {
    const Transfer& transfer = finished.transfer;
    report_.bytes_read += transfer.bytes_read;
    if (!transfer.staged) {
      const Error& error = transfer.staged.error();
      if (transfer.culprit == nullptr) return Fail(error);
      if (finished.files.size() > 1) return log_.FileFailedCopy(*transfer.culprit, error);
      return log_.FileFailed(*transfer.culprit, error, transfer.bytes_read);
    }
    report_.files_read += std::ssize(finished.files);
    batch_bytes_ += transfer.bytes_read;
    batch_.push_back(std::move(finished));
    HAUL_TRY(context_.cancellation.Check());
    const bool is_due = batch_.size() >= kBatchFiles || batch_bytes_ >= kBatchBytes ||
                        Clock::now() - batch_start_ >= kBatchTime;
    return is_due && !is_all_or_nothing_ ? PublishBatch() : Result<>();
  }

  Result<> PublishBatch() {
    const std::vector<FinishedTransfer> batch = std::exchange(batch_, {});
    if (batch.empty()) return {};
    std::vector<StagedFile> staged;
    std::vector<ResumeState::Note> notes;
    std::vector<CopiedFile> copied;
    for (const auto& [files, transfer] : batch) {
      staged.push_back(*transfer.staged);
      for (const SourceFile& file : files) {
        notes.push_back({.source = file.entry, .sink = transfer.staged->hidden});
        notes.back().sink.path = transfer.staged->path;
        copied.emplace_back(&file, transfer.staged->path);
      }
    }
    if (is_resumable_) report_.WarnIfUnresumable(resume_.Add(notes));
    if (!PublishesEach()) HAUL_TRY(staging_->Publish(staged));
    for (const auto& [files, transfer] : batch) {
      ++report_.files_written;
      report_.bytes_written += transfer.staged->hidden.size;
      if (copy_.verifies) {
        ++report_.verification.files;
        report_.verification.bytes += transfer.staged->hidden.size;
        report_.verification.checksum += transfer.checksum;
      }
      for (const SourceFile& file : files) {
        HAUL_TRY(log_.FileCopied(file, transfer.staged->path, transfer.times));
      }
    }
    HAUL_TRY(Conclude(copied));
    batch_bytes_ = 0;
    batch_start_ = Clock::now();
    return {};
  }

  /// What is left to do for files whose copies are durable.
  Result<> Conclude(const std::vector<CopiedFile>& copied) {
    HAUL_TRY(log_.Checkpoint());
    if (is_resumable_ && copy_.log.is_reliable) report_.WarnIfUnresumable(resume_.MarkLogged());
    HAUL_TRY(permissions_.Apply(copied));
    if (!copy_.source.deletes_files) return {};
    Store& store = *copy_.source.store;
    std::mutex reporting;
    return InParallel(copied.size(), store.connections(), [&](std::size_t i) -> Result<> {
      const Entry& listed = copied[i].source->entry;
      const Result<Entry> now = store.Stat(listed.path);
      if (!now) return now.error().fault == Fault::kNotFound ? Result<>() : Fail(now.error());
      const bool is_as_listed = *now == listed && !replaced_.contains(listed.path);
      if (is_as_listed) HAUL_TRY(store.Delete(listed.path));
      const std::scoped_lock lock(reporting);
      if (is_as_listed) {
        ++report_.files_deleted;
      } else {
        report_.Warn(
            fmt::format("{} was not deleted: it has been written to, by this copy or since.",
                        Quote(copied[i].source->relative_path)));
      }
      return {};
    });
  }

  const CopyDefinition& copy_;
  const CopyContext& context_;
  ResumeState& resume_;
  CopyLog& log_;
  CopyReport& report_;
  Spread* spread_;
  PermissionCopy permissions_{copy_};
  std::unique_ptr<Staging> staging_;
  std::vector<PlannedTransfer> planned_;
  // So it is if a source is replaced, or if the sources are the files of archives.
  bool is_all_or_nothing_ = copy_.source.compression.is_archive();
  // Sources that it writes over. On S3, the same bytes in the same second look unchanged.
  std::set<std::string> replaced_;
  bool is_resumable_ = false;
  std::atomic<bool> is_stopping_ = false;
  std::mutex progress_mutex_;
  Progress progress_{.phase = "copying"};
  std::vector<FinishedTransfer> batch_;
  std::int64_t batch_bytes_ = 0;
  Clock::time_point batch_start_ = Clock::now();
};

}  // namespace

Result<> CopyBytes(const std::vector<SourceFile>& files, const CopyDefinition& copy,
                   const CopyContext& context, ResumeState& resume, CopyLog& log,
                   CopyReport& report, Spread* spread) {
  return ByteCopy(copy, context, resume, log, report, spread).Run(files);
}

}  // namespace haul
