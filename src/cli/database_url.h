#pragma once

#include <nlohmann/json.hpp>

#include <string>

#include "base/json.h"

namespace haul {

/// `SCHEME://USER:PASSWORD@HOST:PORT/DATABASE/TABLE?SETTING=VALUE`, in ADF's terms.
struct DatabaseUrl {
  static bool IsOne(const std::string& text);

  /// An error never shows `text`, which may hold a password.
  static Result<DatabaseUrl> Parse(const std::string& text);

  std::string
      type;         ///< Of the linked service, and the start of its dataset's, source's and sink's.
  Json properties;  ///< Each secret in them is a `SecureString`.
  std::string table;  ///< With its schema, if any, before a dot. It may be empty.
};

}  // namespace haul
