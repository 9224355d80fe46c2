#include "format/connector.h"

namespace haul {

FormatConnector BinaryConnector() {
  return {.name = "Binary",
          .dataset = {.unsupported = {"compression"}},
          .read_settings = {.cosmetic = {"compressionProperties"}}};
}

}  // namespace haul
