#pragma once

#include <string_view>
#include <vector>

#include "database/postgres/client.h"

namespace haul {

/// Turns rows in the format of a binary COPY into batches.
class PgRowDecoder {
 public:
  explicit PgRowDecoder(std::span<const PgColumn> columns);

  [[nodiscard]] SqlColumns& columns() { return columns_; }

  /// Their names for a query to select, each with the cast that it needs. Empty if none does.
  [[nodiscard]] std::string Casts() const;
  [[nodiscard]] std::string Aliases() const;

  /// `rows` holds `count` whole rows. The batch points into it.
  Result<> Decode(const Buffer& rows, std::size_t count, Batch& batch);

 private:
  struct Lane {
    PgCodec codec;
    Array<std::uint8_t> present;
    Array<std::string_view> raw;
    ColumnBuffer decoded;
  };

  void Split(const char* from, std::size_t count);

  SqlColumns columns_;
  std::vector<Lane> lanes_;
};

}  // namespace haul
