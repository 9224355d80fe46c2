#pragma once

// XML is passed as UTF-8 text. A DOCTYPE is refused, so no entity can read a file or a URL.

#include <optional>
#include <string>
#include <string_view>

#include "base/error.h"
#include "base/json.h"

namespace haul {

/// The value that stands for `xml` in expressions, if it is well-formed.
Result<Json> XmlValue(std::string xml);

/// The text in such a value. Nothing for any other value.
std::optional<std::string> XmlIn(const Json& value);

/// As Json.NET converts: attributes are `@name`, text beside them or beside elements is `#text`,
/// elements of one name form an array, and the declaration is `?xml`.
Result<Json> XmlToJson(std::string_view xml);
Result<std::string> JsonToXml(const Json& object);

/// XPath 1.0. A set of nodes is an array, of XML values for elements and strings for the rest.
Result<Json> QueryXml(std::string_view xml, const std::string& path);

}  // namespace haul
