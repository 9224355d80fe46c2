#include "copy/file_transfer.h"

#include <fmt/format.h>

#define XXH_STATIC_LINKING_ONLY
#include <xxhash.h>

#include <algorithm>

#include "copy/new_file.h"
#include "copy/read_back.h"
#include "store/path.h"
#include "store/unpacked_store.h"

namespace haul {
namespace {

/// The size of some bytes and, if it is wanted, their XXH3.
class Measure {
 public:
  explicit Measure(bool hashes) : hashes_(hashes) { XXH3_64bits_reset(&state_); }

  void Add(std::string_view block) {
    size_ += std::ssize(block);
    if (hashes_) XXH3_64bits_update(&state_, block.data(), block.size());
  }

  [[nodiscard]] std::int64_t size() const { return size_; }
  [[nodiscard]] std::uint64_t checksum() const { return XXH3_64bits_digest(&state_); }

 private:
  XXH3_state_t state_{};
  std::int64_t size_ = 0;
  bool hashes_;
};

class FileTransfer {
 public:
  FileTransfer(const CopyDefinition& copy, const std::function<Result<>(std::int64_t)>& on_bytes,
               Transfer& transfer)
      : copied_(copy.verifies), copy_(copy), on_bytes_(on_bytes), transfer_(transfer) {}

  Result<StagedFile> Run(std::span<const SourceFile> files, const std::string& sink_path,
                         Staging& staging) {
    for (const SourceFile& file : files) {
      transfer_.culprit = &file;
      const std::shared_ptr<InputFile> input = HAUL_TRY(copy_.source.store->Reopen(file.entry));
      if (!output_) {
        const NewFile wanted = HAUL_TRY(NewFileFor(*input, sink_path, copy_));
        if (const std::optional<Entry> adopted = HAUL_TRY(Adopt(staging, file.entry, wanted))) {
          return StagedFile{.hidden = *adopted, .path = sink_path};
        }
        HAUL_TRY(OfSink(Create(staging, wanted)));
      }
      HAUL_TRY(Append(
          file, *HAUL_TRY(Decompressed(ContentOf(input), copy_.source.compression.file_codec()))));
      HAUL_TRY(input->CheckUnchanged(file.entry));
    }
    transfer_.checksum = copied_.checksum();
    StagedFile staged = {.hidden = HAUL_TRY(OfSink(output_->Close())), .path = sink_path};
    if (copy_.verifies) HAUL_TRY(Verify(staged));
    return staged;
  }

 private:
  Result<std::optional<Entry>> Adopt(Staging& staging, const Entry& source, const NewFile& file) {
    if (copy_.verifies || !KeepsBytes(copy_)) return std::nullopt;
    std::optional<Entry> adopted = HAUL_TRY(staging.Adopt(*copy_.source.store, source, file));
    if (adopted) HAUL_TRY(on_bytes_(transfer_.bytes_read = source.size));
    return adopted;
  }

  Result<> Create(Staging& staging, const NewFile& file) {
    const Compression& compression = copy_.sink.compression;
    output_ = HAUL_TRY(staging.Create(file));
    if (compression.is_archive()) {
      std::unique_ptr<ArchiveWriter> archive = NewArchiveWriter(std::move(output_), compression);
      archive_ = archive.get();
      output_ = std::move(archive);
    } else {
      output_ = Compressing(std::move(output_), compression.codec, compression.is_thorough);
    }
    return {};
  }

  Result<> Append(const SourceFile& file, const ByteContent& content) {
    if (archive_ != nullptr) {
      const std::string path = PlainPath(file, copy_.source);
      const bool keeps_folders = !copy_.sink.file_name.empty();
      const auto size = HAUL_TRY(content.Measure());
      HAUL_TRY(OfSink(archive_->Begin({.name = keeps_folders ? path : NameOf(path), .size = size},
                                      file.entry.modified)));
    }
    const std::int64_t stored_end = transfer_.bytes_read + file.entry.size;
    HAUL_TRY(content.ForEachBlock([&](std::string_view block) {
      copied_.Add(block);
      transfer_.bytes_read = std::min(transfer_.bytes_read + std::ssize(block), stored_end);
      return OfSink(output_->Append(block)).and_then([&] { return on_bytes_(std::ssize(block)); });
    }));
    transfer_.bytes_read = stored_end;
    return {};
  }

  Result<> Verify(const StagedFile& staged) {
    Measure written(true);
    std::string difference;
    if (const Result<> read = ReadStaged(staged.hidden, written); !read) {
      if (read.error().fault != Fault::kBadData) return OfSink(read);
      difference = "it does not read back: " + read.error().message;
    } else if (written.size() != copied_.size()) {
      difference =
          fmt::format("the source has {} bytes, and its copy {}", copied_.size(), written.size());
    } else if (written.checksum() != copied_.checksum()) {
      difference = fmt::format("the source has the checksum {:016x}, and its copy {:016x}",
                               copied_.checksum(), written.checksum());
    }
    return difference.empty() ? Result<>() : Fail(Mismatch(copy_.sink, staged.path, difference));
  }

  Result<> ReadStaged(const Entry& hidden, Measure& measure) {
    const Compression& compression = copy_.sink.compression;
    UnpackedStore store(copy_.sink.store, compression);
    for (const Entry& file :
         compression.is_archive() ? HAUL_TRY(store.Unpack(hidden)) : std::vector{hidden}) {
      const SharedContent content =
          HAUL_TRY(Decompressed(ContentOf(HAUL_TRY(store.Reopen(file))), compression.file_codec()));
      HAUL_TRY(content->ForEachBlock([&](std::string_view block) {
        measure.Add(block);
        return on_bytes_(0);
      }));
    }
    return {};
  }

  template <typename T>
  Result<T> OfSink(Result<T> result) {
    if (!result) transfer_.culprit = nullptr;
    return result;
  }

  Measure copied_;
  const CopyDefinition& copy_;
  const std::function<Result<>(std::int64_t)>& on_bytes_;
  Transfer& transfer_;
  std::unique_ptr<OutputFile> output_;
  ArchiveWriter* archive_ = nullptr;  // `output_`, if it is one.
};

}  // namespace

std::vector<std::span<const PlannedTransfer>> GroupTransfers(
    std::span<const PlannedTransfer> transfers, std::size_t most_files, std::int64_t most_bytes) {
  std::vector<std::span<const PlannedTransfer>> groups;
  while (!transfers.empty()) {
    std::size_t count = 0;
    for (std::int64_t bytes = 0;
         count < std::min(transfers.size(), most_files) && bytes < most_bytes; ++count) {
      bytes += transfers[count].files[0].entry.size;
    }
    groups.push_back(transfers.first(count));
    transfers = transfers.subspan(count);
  }
  return groups;
}

std::size_t TransfersAtOnce(const CopyDefinition& copy, const CopyContext& context) {
  const Store& source = *copy.source.store;
  const Store& sink = *copy.sink.store;
  const std::size_t threads = source.is_remote() || sink.is_remote()
                                  ? std::max(source.connections(), sink.connections())
                                  : context.io_workers.size();
  return std::min(threads, copy.most_files_at_once);
}

Transfer TransferFiles(std::span<const SourceFile> files, const std::string& sink_path,
                       const CopyDefinition& copy, Staging& staging,
                       const std::function<Result<>(std::int64_t)>& on_bytes) {
  Transfer transfer{.times = {.start = std::chrono::system_clock::now()}};
  transfer.staged = FileTransfer(copy, on_bytes, transfer).Run(files, sink_path, staging);
  transfer.times.end = std::chrono::system_clock::now();
  return transfer;
}

}  // namespace haul
