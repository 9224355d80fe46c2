#include "format/connector.h"

namespace haul {

FormatConnector BinaryConnector() {
  return {.name = "Binary", .dataset = {.used = {"compression"}}, .compression = ReadCompression};
}

}  // namespace haul
