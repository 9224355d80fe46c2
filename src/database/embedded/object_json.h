#pragma once

// The stored form of what T-SQL has declared. A change to it raises the file's format version.

#include <optional>
#include <string>

#include "database/tsql/catalog.h"

namespace haul::embedded {

/// All but its schema and its name.
std::string ObjectToJson(const tsql::Object& object);

/// Nothing if haul did not write the text.
std::optional<tsql::Object> ObjectFromJson(const std::string& text);

}  // namespace haul::embedded
