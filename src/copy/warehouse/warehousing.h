#pragma once

#include <memory>
#include <optional>
#include <string>

#include "copy/definition.h"
#include "copy/warehouse/file_format.h"
#include "copy/warehouse/settings.h"
#include "copy/warehouse/storage.h"

namespace haul {

/// How a dedicated SQL pool comes to read a copy's rows from files: the source's, or a staged one.
struct Warehousing {
  struct Stage {
    std::string store_type;
    std::shared_ptr<Store> store;
    std::shared_ptr<Store> cleaner;  ///< The same, but no cancellation stops it.
    std::string folder;
  };

  warehouse::Settings settings;
  std::optional<Stage> stage;
  warehouse::FileFormat format;

  /// Where the files are, if the pool is real. For one that stands in, haul reads them.
  std::optional<warehouse::Account> account;

  bool can_read_alike = true;  ///< Not so if `additionalOptions` change how a real pool parses.
};

bool LoadsPool(const CopyDefinition& copy);

/// Chooses the route of a copy that LoadsPool(), and makes it read its source as that route does.
Result<> ChoosePoolRoute(const Dataset& source, const Surroundings& surroundings,
                         CopyDefinition& copy);

/// "bulk insert", "COPY", "staged PolyBase".
std::string LoadMethodOf(const CopyDefinition& copy);

}  // namespace haul
