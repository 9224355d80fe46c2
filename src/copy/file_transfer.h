#pragma once

#include <cstdint>
#include <functional>

#include "copy/copy_log.h"
#include "copy/definition.h"

namespace haul {

/// What came of copying one file's bytes into staging.
struct Transfer {
  Result<StagedFile> staged;
  bool is_source_at_fault = false;  ///< Only then can an error be a reason to skip the file.
  std::int64_t bytes_read = 0;
  std::uint64_t checksum = 0;  ///< XXH3 of the bytes, if they were verified.
  CopyLog::Times times;
};

/// Copies a file and, if the copy verifies, reads it back. Any thread may call this.
/// `on_bytes` hears of each block, and stops the transfer by failing.
Transfer TransferFile(const SourceFile& file, const std::string& sink_path,
                      const CopyDefinition& copy, Staging& staging,
                      const std::function<Result<>(std::int64_t)>& on_bytes);

}  // namespace haul
