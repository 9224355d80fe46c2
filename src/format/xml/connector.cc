#include "format/connector.h"

#include <nlohmann/json.hpp>

#include "format/json/json_reader.h"
#include "format/wrapping.h"
#include "format/xml/xml_to_json.h"

namespace haul {
namespace {

Result<std::shared_ptr<const ReadFormat>> NewReader(const Node& dataset, const Node& given) {
  if (HAUL_TRY(given["validationMode"].Choice({"none", "xsd", "dtd"})) != 0) {
    return given["validationMode"].Unsupported("haul does not validate XML against a schema",
                                               "Set it to none.");
  }
  xml::Settings settings{.is_utf8 = dataset["encodingName"].IsSet()};
  settings.has_namespaces = HAUL_TRY(given["namespaces"].BooleanOr(true));
  settings.detects_types = HAUL_TRY(given["detectDataType"].BooleanOr(true));
  settings.null_value = HAUL_TRY(dataset["nullValue"].TextOr(""));
  if (const Node prefixes = given["namespacePrefixes"]; prefixes.IsSet()) {
    for (const std::string& space : KeysOf(HAUL_TRY(prefixes.RequiredObject()).json())) {
      settings.prefixes[space] = HAUL_TRY(prefixes[space].TextOr(""));
    }
  }
  const auto format = Unwrapped(json::NewJsonReader("Xml"),
                                [settings](const SharedContent& document) -> Result<SharedContent> {
                                  return ContentOf(HAUL_TRY(xml::ToJson(*document, settings)));
                                });
  // Otherwise the document says what its encoding is.
  return settings.is_utf8 ? Encoded(format, HAUL_TRY(Encoding::From(dataset["encodingName"])))
                          : format;
}

}  // namespace

FormatConnector XmlConnector() {
  return {.name = "Xml",
          .dataset = {.used = {"encodingName", "nullValue", "compression"}},
          .read_settings = {.used = {"validationMode", "namespaces", "namespacePrefixes",
                                     "detectDataType"}},
          .reader = NewReader,
          .compression = ReadCompression};
}

}  // namespace haul
