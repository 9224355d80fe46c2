#pragma once

// PostgreSQL's types, and their values in its binary format.

#include <cstdint>
#include <string_view>

#include "database/table.h"
#include "types/kernel.h"

namespace haul {

struct PgType {
  std::uint32_t oid = 0;
  int modifier = -1;
};

struct PgCodec {
  /// With `takes_values`, the type that loses least on the way in, where that is not ADF's.
  static PgCodec For(PgType type, bool takes_values);

  SqlColumn column;  ///< Without its names.

  /// For a type whose binary format haul lacks: the one that the server casts it to and from.
  PgType cast;
  std::string_view cast_name;

  /// From and to the bytes of the values, as text. Null where those are the values.
  Kernel decode;
  Kernel encode;
};

}  // namespace haul
