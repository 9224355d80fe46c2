#include "format/connector.h"

#include "format/orc/orc_reader.h"
#include "format/orc/orc_writer.h"

namespace haul {
namespace {

/// ADF's manual and its API each have their own name for the key.
Node CodecNode(const Node& dataset) {
  return dataset[dataset["compressionCodec"].exists() ? "compressionCodec" : "orcCompressionCodec"];
}

Result<std::string> CodecOf(const Node& dataset) {
  const std::vector<std::string> names = {"snappy", "none", "zlib", "lz4", "zstd", "lzo"};
  return names[HAUL_TRY(CodecNode(dataset).Choice(names))];
}

Result<std::shared_ptr<const ReadFormat>> NewReader(const Node& dataset, const Node& /*settings*/) {
  return NewOrcReader(HAUL_TRY(CodecOf(dataset)));
}

Result<std::shared_ptr<const WriteFormat>> NewWriter(const Node& dataset,
                                                     const Node& /*settings*/) {
  const std::string codec = HAUL_TRY(CodecOf(dataset));
  if (codec != "lzo") return NewOrcWriter(codec);
  return CodecNode(dataset).Unsupported("neither haul nor ADF's Copy writes LZO", "Use snappy.");
}

}  // namespace

FormatConnector OrcConnector() {
  return {.name = "Orc",
          .dataset = {.used = {"orcCompressionCodec", "compressionCodec"},
                      .unsupported = {"compression"}},
          .reader = NewReader,
          .writer = NewWriter};
}

}  // namespace haul
