#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "factory/dataset.h"
#include "format/reader.h"

namespace haul::warehouse {

/// What a pool is told of the files that it is to read.
struct FileFormat {
  enum class Type : std::uint8_t { kText, kParquet, kOrc };

  /// Nothing unless the dataset has one of those types. Its properties must have been checked.
  static std::optional<FileFormat> Of(const Dataset& dataset);

  /// Reads the files as a pool would: it knows no escape character and no other text for NULL,
  /// and pads no row.
  [[nodiscard]] Result<std::shared_ptr<const ReadFormat>> Reader() const;

  [[nodiscard]] bool is_text() const { return type == Type::kText; }

  Type type = Type::kParquet;
  std::string codec = "snappy";  ///< Here and below: as a dataset names it, in lower case.

  // Only text has these.
  std::string encoding;
  std::string column_delimiter;
  std::string row_delimiter;
  std::string quote;
  bool has_header = false;
};

}  // namespace haul::warehouse
