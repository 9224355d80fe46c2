#pragma once

#include <map>
#include <string>

#include "store/content.h"

namespace haul::xml {

struct Settings {
  bool is_utf8 = false;  ///< Whatever the document declares.
  bool has_namespaces = true;
  std::map<std::string, std::string> prefixes;  ///< By namespace.
  bool detects_types = true;
  std::string null_value;
};

/// A document as the one JSON object that ADF sees in it. Elements keep their lines, as far as
/// their order allows, so that errors can name those. Nothing outside the document is read.
Result<std::string> ToJson(const ByteContent& document, const Settings& settings);

}  // namespace haul::xml
