#pragma once

// How DuckDB spells what comes from users.

#include <string>
#include <string_view>

namespace haul::tsql {

/// The file is attached under this name. DuckDB would call it after the file, and then take a
/// schema of the same name for ambiguous.
inline constexpr std::string_view kAttachedName = "haul$";

std::string DuckName(std::string_view name);
std::string DuckText(std::string_view text);

/// In the file or, without a schema, among the temporary tables.
std::string DuckTable(std::string_view schema, std::string_view name);

}  // namespace haul::tsql
