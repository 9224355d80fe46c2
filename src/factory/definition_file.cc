#include "factory/definition_file.h"

#include <fmt/format.h>
#include <simdutf.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <cstring>
#include <fstream>
#include <sstream>

#include "base/text.h"

namespace haul {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t kMaxFileBytes = 64 << 20;

/// As Windows PowerShell saves text. Nothing, if it is not valid.
std::string FromUtf16(std::string_view bytes) {
  std::u16string units(bytes.size() / 2, 0);
  std::memcpy(units.data(), bytes.data(), units.size() * 2);
  std::string text(units.size() * 3, 0);
  text.resize(simdutf::convert_utf16le_to_utf8(units.data(), units.size(), text.data()));
  return text;
}

}  // namespace

Result<Node> ReadJsonFile(const fs::path& path, const std::string& label) {
  const Node place({}, label);
  std::error_code error;
  const std::uintmax_t size = fs::file_size(path, error);
  if (error) return place.Invalid(fmt::format("it cannot be read: {}", error.message()));
  if (size > kMaxFileBytes) {
    return place.Invalid(fmt::format("a definition may have {} MiB at most", kMaxFileBytes >> 20));
  }
  const std::ifstream stream(path, std::ios::binary);
  if (!stream) return place.Invalid("it cannot be read");
  std::ostringstream bytes;
  bytes << stream.rdbuf();
  std::string text = std::move(bytes).str();
  if (text.starts_with("\xFF\xFE")) text = FromUtf16(text);
  return Node(HAUL_TRY(Within(label, ParseJson(text))), label + ", $");
}

std::vector<fs::path> ChildrenOf(const fs::path& folder) {
  std::error_code ignored;
  std::vector<fs::path> children(fs::directory_iterator(folder, ignored), {});
  std::erase_if(children, [](auto& child) { return child.filename().string().starts_with('.'); });
  std::ranges::sort(children);
  return children;
}

bool IsJsonFile(const fs::path& path) {
  std::error_code ignored;
  return EqualsIgnoringCase(path.extension().string(), ".json") && !fs::is_directory(path, ignored);
}

std::optional<Resource> ResourceNamed(std::string_view name) {
  // In the order of Resource.
  constexpr auto kNames =
      std::to_array<std::string_view>({"pipeline", "dataset", "linkedservice", "credential",
                                       "factory", "globalparameter", "trigger", "dataflow"});
  std::string singular = ToLower(name);
  if (singular == "factories") return Resource::kFactory;
  if (singular.ends_with('s')) singular.pop_back();
  const auto* found = std::ranges::find(kNames, singular);
  if (found == kNames.end()) return std::nullopt;
  return static_cast<Resource>(found - kNames.begin());
}

}  // namespace haul
