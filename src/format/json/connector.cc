#include "format/connector.h"

#include "base/text.h"
#include "format/json/json_reader.h"
#include "format/json/json_writer.h"
#include "format/wrapping.h"

namespace haul {
namespace {

/// ADF starts JSON in UTF-8 with a byte order mark, unless it is told not to.
Result<Encoding> EncodingOf(const Node& dataset) {
  Encoding encoding = HAUL_TRY(Encoding::From(dataset["encodingName"]));
  encoding.writes_mark |= EqualsIgnoringCase(encoding.name, "UTF-8");
  return encoding;
}

Result<std::shared_ptr<const ReadFormat>> NewReader(const Node& dataset, const Node& /*settings*/) {
  return Encoded(json::NewJsonReader("Json"), HAUL_TRY(EncodingOf(dataset)));
}

Result<std::shared_ptr<const WriteFormat>> NewWriter(const Node& dataset, const Node& settings) {
  const Node pattern = settings["filePattern"];
  const auto chosen =
      static_cast<json::FilePattern>(HAUL_TRY(pattern.Choice({"setOfObjects", "arrayOfObjects"})));
  const Encoding encoding = HAUL_TRY(EncodingOf(dataset));
  // A sink that asks for a pattern cannot take a source's bytes, which may have either.
  const auto reader = json::NewJsonReader(pattern.IsSet() ? "Json in a pattern" : "Json");
  return Encoded(json::NewJsonWriter(chosen, reader), encoding);
}

}  // namespace

FormatConnector JsonConnector() {
  return {
      .name = "Json",
      .dataset = {.used = {"encodingName", "compression"},
                  .unsupported = {"jsonNodeReference", "jsonPathDefinition", "nestingSeparator"}},
      // The portal leaves the text format's key behind when a sink's dataset changes.
      .write_settings = {.used = {"filePattern"}, .cosmetic = {"quoteAllText"}},
      .reader = NewReader,
      .writer = NewWriter,
      .compression = ReadCompression};
}

}  // namespace haul
