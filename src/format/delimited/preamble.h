#pragma once

#include <cstdint>
#include <string>

#include "format/delimited/dialect.h"
#include "store/content.h"
#include "types/type.h"

namespace haul::delimited {

/// What stands before a file's rows, and the columns that the first row sets.
struct Preamble {
  static Result<Preamble> Read(const ByteContent& file, const Dialect& dialect);

  Schema schema;
  std::string text;  ///< A byte order mark, skipped lines and the header.
  std::int64_t lines = 0;
};

}  // namespace haul::delimited
