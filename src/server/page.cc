#include "server/page.h"

#include <algorithm>
#include <array>

namespace haul {
namespace {

// CMakeLists.txt writes this from the files in page/.
constexpr auto kFiles = std::to_array<PageFile>({
#include <page_files.inc>
});

}  // namespace

const PageFile* PageFileAt(std::string_view path) {
  const auto* found =
      std::ranges::find(kFiles, path == "/" ? "/index.html" : path, &PageFile::path);
  return found == kFiles.end() ? nullptr : found;
}

}  // namespace haul
