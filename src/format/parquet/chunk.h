#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "format/writer.h"

namespace haul::pq {

/// What the footer must say of a column chunk, apart from where it stands.
struct ChunkSummary {
  struct Counts {
    std::int64_t values = 0;
    std::int64_t nulls = 0;  ///< Negative if unknown.
    std::int64_t bytes = 0;
    std::int64_t uncompressed_bytes = 0;
    std::int64_t dictionary_bytes = 0;  ///< Of the dictionary page, which comes first.
    std::int32_t dictionary_coded_pages = 0;
    std::int32_t plain_pages = 0;
  };

  /// In PLAIN encoding, without a length.
  struct Extremes {
    std::string min;
    std::string max;
  };

  Counts counts;
  std::optional<Extremes> extremes;

  void AppendTo(std::string& metadata) const;
  static ChunkSummary TakeFrom(std::string_view& metadata);
};

/// Encodes one top-level field, a row group at a time. It throws as libparquet does.
class ChunkWriter {
 public:
  virtual ~ChunkWriter() = default;

  virtual Result<> Add(const Column& column) = 0;

  /// About how much memory the rows so far take.
  [[nodiscard]] virtual std::size_t bytes() const = 0;

  /// Adds a chunk and its summary for each of the field's leaves, and starts afresh.
  virtual void Finish(Fragment& row_group) = 0;
};

}  // namespace haul::pq
