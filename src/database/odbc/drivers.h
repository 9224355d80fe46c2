#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace haul::odbc {

struct InstalledDriver {
  std::string name;
  std::string library;
};

/// The driver in `odbcinst.ini` whose name holds one of these lower-case words. Of several, the
/// last in the order of names, which tends to be the newest.
std::optional<InstalledDriver> FindDriver(std::span<const std::string_view> words);

/// FreeTDS: the one beside the driver manager, which needs no `odbcinst.ini`, or a registered one.
std::optional<InstalledDriver> FindFreeTds();

}  // namespace haul::odbc
