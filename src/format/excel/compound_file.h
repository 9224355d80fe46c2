#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "store/content.h"

namespace haul::excel {

/// The container of .xls files and of encrypted workbooks: a small file system, held in memory.
class CompoundFile {
 public:
  static Result<CompoundFile> Read(const ByteContent& content);

  /// The stream of this name, in any letter case; nothing if there is none.
  [[nodiscard]] Result<std::optional<std::string>> Stream(std::string_view name) const;

 private:
  Result<> ReadTables();

  std::string bytes_;
  std::size_t sector_size_ = 0;
  std::string table_;  // For each sector, the next of its stream.
  std::string directory_;
};

}  // namespace haul::excel
