#pragma once

// Batches as plain bytes, so that they can wait in a queue or a file. They never leave the machine.

#include <string_view>
#include <vector>

#include "types/column.h"

namespace haul {

/// What starts a packed batch: a std::size_t with its whole size, and one with its rows.
inline constexpr std::size_t kPackedHeadSize = 16;

/// Appends a batch without nested columns to those that `packed` has.
void Pack(const Batch& batch, const Schema& schema, Buffer& packed);

class Unpacker {
 public:
  explicit Unpacker(Schema schema) : schema_(std::move(schema)) {}

  /// Views into `packed`, which are valid until the next call.
  std::span<const Batch> Unpack(const Buffer& packed);

 private:
  Column TakeColumn(const Type& type, std::size_t rows, const char*& from);

  Schema schema_;
  std::vector<Batch> batches_;
  Arena texts_;
};

}  // namespace haul
