#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "copy/copy_log.h"
#include "copy/definition.h"

namespace haul {

/// What came of copying one file's bytes into staging.
struct Transfer {
  Result<StagedFile> staged;
  const SourceFile* culprit = nullptr;  ///< Only an error that has one is a reason to skip it.
  std::int64_t bytes_read = 0;
  std::uint64_t checksum = 0;  ///< XXH3 of the bytes, uncompressed, if they were verified.
  CopyLog::Times times;
};

/// Copies a file, or packs some into one archive, and reads the result back if the copy verifies.
/// Any thread may call this.
/// `on_bytes` hears of each block, and stops the transfer by failing.
Transfer TransferFiles(std::span<const SourceFile> files, const std::string& sink_path,
                       const CopyDefinition& copy, Staging& staging,
                       const std::function<Result<>(std::int64_t)>& on_bytes);

}  // namespace haul
