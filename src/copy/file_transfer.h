#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "copy/copy_log.h"
#include "copy/definition.h"

namespace haul {

struct PlannedTransfer {
  std::span<const SourceFile> files;  ///< One, unless they are packed into one archive.
  std::string sink_path;
};

/// Runs of neighbours, each of which ends once it has so many files or bytes.
std::vector<std::span<const PlannedTransfer>> GroupTransfers(
    std::span<const PlannedTransfer> transfers, std::size_t most_files, std::int64_t most_bytes);

/// How many are worth making at once in one process, and allowed.
std::size_t TransfersAtOnce(const CopyDefinition& copy, const CopyContext& context);

/// What came of copying one file's bytes into staging.
struct Transfer {
  Result<StagedFile> staged;
  const SourceFile* culprit = nullptr;  ///< Only an error that has one is a reason to skip it.
  std::int64_t bytes_read = 0;
  std::uint64_t checksum = 0;  ///< XXH3 of the bytes, uncompressed, if they were verified.
  CopyLog::Times times;
};

struct FinishedTransfer {
  std::span<const SourceFile> files;
  Transfer transfer;
};

/// Copies a file, or packs some into one archive, and reads the result back if the copy verifies.
/// Any thread may call this.
/// `on_bytes` hears of each block, and stops the transfer by failing.
Transfer TransferFiles(std::span<const SourceFile> files, const std::string& sink_path,
                       const CopyDefinition& copy, Staging& staging,
                       const std::function<Result<>(std::int64_t)>& on_bytes);

}  // namespace haul
