#include "copy/file_transfer.h"

#include <fmt/format.h>

#define XXH_STATIC_LINKING_ONLY
#include <xxhash.h>

#include "copy/read_back.h"

namespace haul {
namespace {

/// Small enough to stay in cache from the read through the hash to the write.
constexpr std::int64_t kBlockBytes = 256 << 10;

/// Gives `take` all of a file, and returns its XXH3 if `hashes`.
Result<std::uint64_t> ForEachBlock(const InputFile& file, bool hashes,
                                   const std::function<Result<>(std::string_view)>& take) {
  thread_local Buffer block;
  XXH3_state_t state{};
  XXH3_64bits_reset(&state);
  for (std::int64_t offset = 0; offset < file.entry().size; offset += kBlockBytes) {
    block.Resize(static_cast<std::size_t>(std::min(kBlockBytes, file.entry().size - offset)));
    HAUL_TRY(file.Read(offset, block));
    if (hashes) XXH3_64bits_update(&state, block.data(), block.size());
    HAUL_TRY(take(View(block)));
  }
  return XXH3_64bits_digest(&state);
}

class FileTransfer {
 public:
  FileTransfer(const CopyDefinition& copy, const std::function<Result<>(std::int64_t)>& on_bytes,
               Transfer& transfer)
      : copy_(copy), on_bytes_(on_bytes), transfer_(transfer) {}

  Result<StagedFile> Run(const Entry& source, const std::string& sink_path, Staging& staging) {
    transfer_.is_source_at_fault = true;
    const std::shared_ptr<InputFile> input = HAUL_TRY(copy_.source.store->Open(source.path));
    if (input->entry() != source) {
      return Fail(ChangedWhileRead(copy_.source.store->Describe(source.path)));
    }
    const std::unique_ptr<OutputFile> output =
        HAUL_TRY(OfSink(staging.Create(copy_.verifies ? Reuse::kAtOnce : Reuse::kUnlikely)));
    transfer_.checksum = HAUL_TRY(ForEachBlock(*input, copy_.verifies, [&](std::string_view block) {
      transfer_.bytes_read += std::ssize(block);
      return OfSink(output->Append(block)).and_then([&] { return on_bytes_(std::ssize(block)); });
    }));
    HAUL_TRY(input->CheckUnchanged(source));
    StagedFile staged = {.hidden = HAUL_TRY(OfSink(output->Close())), .path = sink_path};
    if (copy_.verifies) HAUL_TRY(Verify(staged));
    return staged;
  }

 private:
  Result<> Verify(const StagedFile& staged) {
    const std::shared_ptr<InputFile> written =
        HAUL_TRY(OfSink(copy_.sink.store->Open(staged.hidden.path)));
    if (written->entry().size != transfer_.bytes_read) {
      return Fail(Mismatch(copy_.sink, staged.path,
                           fmt::format("the source has {} bytes, and its copy {}",
                                       transfer_.bytes_read, written->entry().size)));
    }
    const std::uint64_t checksum = HAUL_TRY(OfSink(
        ForEachBlock(*written, true, [&](std::string_view /*block*/) { return on_bytes_(0); })));
    if (checksum == transfer_.checksum) return {};
    return Fail(Mismatch(copy_.sink, staged.path,
                         fmt::format("the source has the checksum {:016x}, and its copy {:016x}",
                                     transfer_.checksum, checksum)));
  }

  template <typename T>
  Result<T> OfSink(Result<T> result) {
    if (!result) transfer_.is_source_at_fault = false;
    return result;
  }

  const CopyDefinition& copy_;
  const std::function<Result<>(std::int64_t)>& on_bytes_;
  Transfer& transfer_;
};

}  // namespace

Transfer TransferFile(const SourceFile& file, const std::string& sink_path,
                      const CopyDefinition& copy, Staging& staging,
                      const std::function<Result<>(std::int64_t)>& on_bytes) {
  Transfer transfer{.times = {.start = std::chrono::system_clock::now()}};
  transfer.staged = FileTransfer(copy, on_bytes, transfer).Run(file.entry, sink_path, staging);
  transfer.times.end = std::chrono::system_clock::now();
  return transfer;
}

}  // namespace haul
