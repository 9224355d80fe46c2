#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "factory/node.h"

namespace haul {

enum class Resource : std::uint8_t {
  kPipeline,
  kDataset,
  kLinkedService,
  kCredential,
  kFactory,
  kGlobalParameters,
  kTrigger,
  kDataFlow
};

/// A named object of a factory.
struct Definition {
  std::string name;
  Node properties;
  Node binding;  ///< What the user's bindings say of a linked service.
};

/// A definition as it was found. A broken one stops only those who ask for it.
struct StoredDefinition {
  Resource kind = Resource::kPipeline;
  std::string name;
  Result<Node> properties;
};

/// The definitions of one factory or workspace, with the user's bindings.
class Factory {
 public:
  /// `path` is a folder of definitions, or an ARM template. A folder that holds no pipeline itself
  /// yields the factories below it. Without `bindings_file`, a factory's `haul.json` serves.
  static Result<std::vector<Factory>> LoadAll(
      const std::filesystem::path& path, const std::optional<std::filesystem::path>& bindings_file);

  Factory(std::filesystem::path folder, std::vector<StoredDefinition> definitions, Node bindings,
          std::filesystem::path bindings_folder);

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
  [[nodiscard]] const Node& bindings() const { return bindings_; }
  [[nodiscard]] const std::filesystem::path& bindings_folder() const { return bindings_folder_; }

  [[nodiscard]] std::string Name() const;
  [[nodiscard]] std::vector<std::string> Names(Resource kind) const;

  /// Their values by name, bound ones first.
  [[nodiscard]] Result<Json> GlobalParameters() const;

  /// Finds a name in any letter case; an exact match wins. `asker` is where an error points.
  [[nodiscard]] Result<Definition> Find(Resource kind, const std::string& name,
                                        const std::string& asker) const;

  /// Whether a linked service of this name is defined or referred to.
  [[nodiscard]] bool Mentions(const std::string& service) const;

 private:
  std::filesystem::path folder_;
  std::vector<StoredDefinition> definitions_;
  Node bindings_;
  std::filesystem::path bindings_folder_;
};

}  // namespace haul
