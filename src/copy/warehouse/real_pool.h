#pragma once

#include <cstdint>
#include <optional>

#include "base/secrets.h"
#include "copy/warehouse/claim.h"
#include "copy/warehouse/statements.h"
#include "database/load/table_load.h"

namespace haul::warehouse {

/// Has a pool read files into the table of one load.
class RealPool {
 public:
  RealPool(const DatabaseSink& sink, const Secrets& secrets) : sink_(sink), secrets_(secrets) {}

  /// Returns the rows that it loaded. The feeds are in the order of the load's columns.
  Result<std::int64_t> Fill(TableLoad& load, ExternalLoad files);

  /// Drops what Fill() made. The TableLoad must be gone, with its locks.
  Result<> CleanUp();

 private:
  Result<std::int64_t> Send(TableLoad& load, ExternalLoad& files);
  [[nodiscard]] Error Explain(Error error, const ExternalLoad& files) const;

  const DatabaseSink& sink_;
  const Secrets& secrets_;
  std::optional<Claim> objects_;
};

}  // namespace haul::warehouse
