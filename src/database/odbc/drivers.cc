#include "database/odbc/drivers.h"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <ranges>

#include "base/text.h"
#include "database/odbc/api.h"

namespace haul::odbc {
namespace {

/// `attributes` are `key=value`, each with a zero after it.
std::string LibraryIn(std::string_view attributes) {
  for (const auto part : std::views::split(attributes, '\0')) {
    const std::string_view pair(part);
    if (ToLower(pair).starts_with("driver=")) return std::string(pair.substr(pair.find('=') + 1));
  }
  return "";
}

}  // namespace

std::optional<InstalledDriver> FindDriver(std::span<const std::string_view> words) {
  constexpr SQLSMALLINT kLongest = 4096;
  const EnvironmentHandle environment;
  std::optional<InstalledDriver> found;
  for (SQLUSMALLINT step = SQL_FETCH_FIRST;; step = SQL_FETCH_NEXT) {
    std::string name(kLongest, '\0');
    std::string attributes(kLongest, '\0');
    if (!SQL_SUCCEEDED(SQLDrivers(environment.get(), step, reinterpret_cast<SQLCHAR*>(name.data()),
                                  kLongest, nullptr, reinterpret_cast<SQLCHAR*>(attributes.data()),
                                  kLongest, nullptr))) {
      return found;
    }
    name.resize(name.find('\0'));
    const auto is_in_name = [&](std::string_view word) { return ToLower(name).contains(word); };
    if (std::ranges::any_of(words, is_in_name) && (!found || found->name < name)) {
      found = {.name = name, .library = LibraryIn(attributes)};
    }
  }
}

std::optional<InstalledDriver> FindFreeTds() {
  if (Dl_info manager{}; dladdr(dlsym(RTLD_NEXT, "SQLAllocHandle"), &manager) != 0) {
    const auto library = std::filesystem::path(manager.dli_fname).replace_filename("libtdsodbc.so");
    if (std::error_code ignored; std::filesystem::exists(library, ignored)) {
      return InstalledDriver{.name = library, .library = library};
    }
  }
  return FindDriver(std::array<std::string_view, 1>{"freetds"});
}

}  // namespace haul::odbc
