#include "format/connector.h"

#include <array>

#include "base/text.h"
#include "format/parquet/parquet_reader.h"
#include "format/parquet/parquet_writer.h"

namespace haul {
namespace {

using Codec = std::pair<std::string_view, arrow::Compression::type>;

// The first is the default.
constexpr auto kCodecs = std::to_array<Codec>({
    {"snappy", arrow::Compression::SNAPPY},
    {"none", arrow::Compression::UNCOMPRESSED},
    {"gzip", arrow::Compression::GZIP},
    {"zstd", arrow::Compression::ZSTD},
    {"brotli", arrow::Compression::BROTLI},
    {"lz4", arrow::Compression::LZ4},
    {"lz4hadoop", arrow::Compression::LZ4_HADOOP},
});

Result<Codec> CodecOf(const Node& dataset) {
  const Node name = dataset["compressionCodec"];
  if (EqualsIgnoringCase(HAUL_TRY(name.TextOr("")), "lzo")) {
    return name.Unsupported("neither haul nor ADF's Copy supports LZO", "Use snappy.");
  }
  std::vector<std::string> names;
  for (const Codec& codec : kCodecs) names.emplace_back(codec.first);
  return kCodecs.at(HAUL_TRY(name.Choice(names)));
}

Result<std::shared_ptr<const ReadFormat>> NewReader(const Node& dataset, const Node& /*settings*/) {
  return pq::NewParquetReader(std::string(HAUL_TRY(CodecOf(dataset)).first));
}

Result<std::shared_ptr<const WriteFormat>> NewWriter(const Node& dataset,
                                                     const Node& /*settings*/) {
  const auto [name, codec] = HAUL_TRY(CodecOf(dataset));
  return pq::NewParquetWriter(codec, std::string(name));
}

}  // namespace

FormatConnector ParquetConnector() {
  return {.name = "Parquet",
          .dataset = {.used = {"compressionCodec"}, .unsupported = {"compression"}},
          .write_settings = {.cosmetic = {"enableVertiParquet"}},
          .reader = NewReader,
          .writer = NewWriter};
}

}  // namespace haul
