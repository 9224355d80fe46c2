#pragma once

#include <string_view>

namespace haul {

struct PageFile {
  std::string_view path;
  std::string_view type;
  std::string_view content;
};

/// A file of the monitor page, which is built into the program. Null if there is none.
const PageFile* PageFileAt(std::string_view path);

}  // namespace haul
