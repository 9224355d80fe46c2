#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <semaphore>
#include <string_view>

#include "base/cancellation.h"
#include "database/connector.h"
#include "database/embedded/duckdb.h"

namespace haul::embedded {

/// A DuckDB file, which all connections of the process share, and no other process has meanwhile.
struct DatabaseFile {
  std::filesystem::path path;
  Engine engine = Engine::kOther;
  std::shared_ptr<DuckDb> instance;

  /// DuckDB fails the later of two transactions that conflict. So only one at a time may write.
  std::binary_semaphore turn_to_write{1};
  std::atomic<std::int64_t> catalog_version = 0;  ///< Grows when definitions have changed.
  std::atomic<bool> has_updated = false;
};

bool SpeaksTsql(Engine engine);
std::string DefaultSchema(Engine engine);

/// Waits a while for another process that has the file. Whoever opens it calls `prepare`, before
/// anyone else can use it.
Result<std::shared_ptr<DatabaseFile>> OpenDatabaseFile(
    const std::filesystem::path& path, Engine engine, const Cancellation& cancellation,
    const std::function<Result<>(const std::shared_ptr<DatabaseFile>&)>& prepare);

/// Keeps a load's memory flat. It does nothing while others use the file, whose queries could fail.
Result<> DropCachedBlocks(const DatabaseFile& file);

/// DuckDB cannot spill an update's old values. So the first lets it have the machine's memory.
Result<> MakeRoomFor(std::string_view sql, DatabaseFile& file);

}  // namespace haul::embedded
