#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "factory/node.h"

namespace haul {

enum class Resource : std::uint8_t { kPipeline, kDataset, kLinkedService, kFactory };

/// A named object of a factory.
struct Definition {
  std::string name;
  Node properties;
  bool is_bound = false;
};

/// The definitions in a git-mode folder. A broken file stops only those who ask for it.
class Factory {
 public:
  static Result<Factory> Load(const std::filesystem::path& folder);

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }

  [[nodiscard]] std::vector<std::string> Names(Resource kind) const;

  /// Finds a name in any letter case; an exact match wins. `asker` is where an error points.
  [[nodiscard]] Result<Definition> Find(Resource kind, const std::string& name,
                                        const std::string& asker) const;

 private:
  struct File {
    std::string name;
    Result<Node> properties;
  };

  static File Read(const std::filesystem::path& path, const std::string& label);

  std::filesystem::path folder_;
  std::array<std::vector<File>, 4> files_;
};

}  // namespace haul
