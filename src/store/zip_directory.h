#pragma once

#include <cstdint>
#include <string>

#include "store/compression.h"

namespace haul {

/// Supplies what stands around the entries of a zip archive that is written once from start to
/// end. An entry's data is pieces of Codec::kDeflate, which may have been made in parallel.
class ZipDirectory {
 public:
  /// What stands before an entry's pieces. `modified` is as in an Entry.
  std::string Begin(const std::string& name, std::int64_t modified);

  /// What stands after them.
  Result<std::string> End(const Digest& plain, std::int64_t piece_bytes);

  /// What ends the archive.
  [[nodiscard]] std::string Finish() const;

 private:
  std::string name_;
  std::string common_;  // The fields that an entry's two headers share.
  std::int64_t start_ = 0;
  std::int64_t position_ = 0;
  std::int64_t entries_ = 0;
  std::string directory_;
};

}  // namespace haul
