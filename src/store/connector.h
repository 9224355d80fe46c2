#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "factory/bindings.h"
#include "factory/dataset.h"
#include "store/store.h"

namespace haul {

/// Which names ADF's store of this kind takes, whatever stands in for it.
using NameRule = bool (*)(std::string_view path);

/// All that haul knows of one kind of file store.
struct StoreConnector {
  std::vector<std::string_view> service_types;
  std::string_view container_key;  ///< In a dataset's `location`, if it has one.
  Properties location;             ///< Here and below: beyond those of every store.
  Properties read_settings;
  Properties write_settings;
  bool ignores_case = false;
  NameRule allows_name = nullptr;

  /// Opens the store that the definition names. Without it, only `--local` can stand in.
  std::function<Result<std::shared_ptr<Store>>(const Node& type_properties,
                                               const std::filesystem::path& factory_folder)>
      open;
};

/// A dataset's `location`.
struct Location {
  static Result<Location> From(const Node& location, const StoreConnector& connector);

  std::string container;
  std::string folder;  ///< From the store's root, so with the container.
  std::string file_name;
};

/// A path in a definition, cleaned.
Result<std::string> PathOf(const Node& node);

struct BoundStore {
  const StoreConnector* connector = nullptr;
  std::shared_ptr<Store> store;
};

/// Finds the connector and the store for a linked service, without touching the store yet.
Result<BoundStore> BindStore(const LinkedService& service,
                             std::span<const StoreConnector> connectors, const Bindings& bindings);

/// `FileServer`, and the stores for which a local folder stands in.
std::vector<StoreConnector> FileStoreConnectors();

}  // namespace haul
