#include "format/connector.h"

namespace haul {

Result<Compression> ReadCompression(const Node& dataset) {
  const Node compression = dataset["compression"];
  if (!compression.IsSet()) return Compression();
  HAUL_TRY(compression.Check({.used = {"type", "level"}}));
  return Compression::From(compression["type"], compression["level"]);
}

}  // namespace haul
