#include "database/embedded/database_file.h"

#include <fmt/format.h>

#include <map>
#include <mutex>
#include <tuple>

#include "base/worker_pool.h"
#include "database/lexer.h"
#include "database/tsql/duck_text.h"

namespace haul::embedded {
namespace {

using namespace std::chrono_literals;
using tsql::DuckName;
using tsql::DuckText;

constexpr auto kPatience = 30s;
// RESET alone changes the setting, but not what DuckDB enforces.
constexpr const char* kLiftLimit =
    "RESET GLOBAL memory_limit; SET GLOBAL memory_limit = current_setting('memory_limit')";
constexpr std::int64_t kKeptCacheBytes = 8 << 20;

/// A file's lock does not keep its own process out. So it is opened and closed under a mutex.
struct Slot {
  std::timed_mutex mutex;
  std::shared_ptr<DatabaseFile> file;
  int users = 0;
};

Slot& SlotOf(const std::filesystem::path& path) {
  static std::mutex mutex;
  static std::map<std::filesystem::path, Slot> slots;
  const std::scoped_lock lock(mutex);
  return slots[path];
}

Result<> Attach(DuckConnection& duck, const std::filesystem::path& path,
                const Cancellation& cancellation) {
  const auto deadline = Cancellation::Clock::now() + kPatience;
  while (true) {
    const Result<std::int64_t> attached = duck.Execute(fmt::format(
        "ATTACH {} AS {} (TYPE duckdb)", DuckText(path.string()), DuckName(tsql::kAttachedName)));
    if (attached) return {};
    Error error = attached.error();
    error.code = "SqlFailedToConnect";
    if (!error.message.contains("Could not set lock")) return Fail(std::move(error));
    if (Cancellation::Clock::now() > deadline) {
      error.message =
          fmt::format("another process has had {} open for {} s", path.string(), kPatience.count());
      error.remedy = "Close it there, or give each run a --local folder of its own.";
      return Fail(std::move(error));
    }
    HAUL_TRY(cancellation.Sleep(50ms));
  }
}

std::string LimitMemory(std::int64_t bytes) {
  return fmt::format("SET GLOBAL memory_limit = '{}B'", bytes);
}

std::int64_t MostBytes() {
  return std::int64_t{256 << 20} * std::max(2, static_cast<int>(WorkerPool::AvailableCores()));
}

/// What makes DuckDB answer as the server would.
std::string_view SettingsOf(Engine engine) {
  if (engine == Engine::kPostgres) {
    return "SET GLOBAL integer_division = true; SET GLOBAL default_null_order = 'postgres'";
  }
  if (engine == Engine::kOther) return "";
  return "SET GLOBAL default_collation = 'nocase'; SET GLOBAL default_null_order = 'sqlite'";
}

Result<std::shared_ptr<DatabaseFile>> Open(const std::filesystem::path& path, Engine engine,
                                           const Cancellation& cancellation) {
  std::error_code ignored;  // DuckDB will say what is wrong.
  std::filesystem::create_directories(path.parent_path(), ignored);
  auto file = std::make_shared<DatabaseFile>();
  file->path = path;
  file->engine = engine;
  file->instance = HAUL_TRY(DuckDb::Open());
  const std::unique_ptr<DuckConnection> duck = HAUL_TRY(DuckConnection::Open(file->instance));
  HAUL_TRY(Attach(*duck, path, cancellation));
  // What does not fit the memory goes to disk. Users' SQL reaches no other file, and no host.
  std::ignore = HAUL_TRY(duck->Execute(fmt::format(
      "{}; SET GLOBAL temp_directory = {};"
      "SET GLOBAL TimeZone = 'UTC'; SET GLOBAL arrow_lossless_conversion = true;"
      "SET GLOBAL write_buffer_row_group_count = 1; SET GLOBAL enable_external_access = false; {}",
      LimitMemory(MostBytes()), DuckText(path.string() + ".tmp"), SettingsOf(engine))));
  return file;
}

}  // namespace

bool SpeaksTsql(Engine engine) {
  return engine == Engine::kSqlServer || engine == Engine::kSqlPool;
}

std::string DefaultSchema(Engine engine) {
  if (SpeaksTsql(engine)) return "dbo";
  return engine == Engine::kPostgres ? "public" : "main";
}

Result<std::shared_ptr<DatabaseFile>> OpenDatabaseFile(
    const std::filesystem::path& path, Engine engine, const Cancellation& cancellation,
    const std::function<Result<>(const std::shared_ptr<DatabaseFile>&)>& prepare) {
  std::error_code failure;
  std::filesystem::path real =
      std::filesystem::weakly_canonical(std::filesystem::absolute(path, failure), failure);
  if (failure) real = path;
  Slot& slot = SlotOf(real);
  std::unique_lock lock(slot.mutex, std::defer_lock);
  while (!lock.try_lock_for(20ms)) HAUL_TRY(cancellation.Check());
  if (!slot.file) {
    std::shared_ptr<DatabaseFile> file = HAUL_TRY(Open(real, engine, cancellation));
    HAUL_TRY(prepare(file));
    slot.file = std::move(file);
  }
  ++slot.users;
  return std::shared_ptr<DatabaseFile>(slot.file.get(), [&slot](DatabaseFile* /*file*/) {
    const std::scoped_lock closing(slot.mutex);
    if (--slot.users == 0) slot.file.reset();
  });
}

Result<> DropCachedBlocks(const DatabaseFile& file) {
  Slot& slot = SlotOf(file.path);
  const std::unique_lock lock(slot.mutex, std::try_to_lock);
  if (!lock || slot.users > 1) return {};
  const std::unique_ptr<DuckConnection> duck = HAUL_TRY(DuckConnection::Open(file.instance));
  const std::int64_t needed = HAUL_TRY(duck->Execute(
      "SELECT sum(memory_usage_bytes)::BIGINT FROM duckdb_memory() WHERE tag <> 'BASE_TABLE'"));
  // DuckDB evicts only to meet a limit. It fails, to no harm, if the rest is in use.
  std::ignore = duck->Execute(LimitMemory(needed + kKeptCacheBytes));
  std::ignore = HAUL_TRY(duck->Execute(file.has_updated ? kLiftLimit : LimitMemory(MostBytes())));
  return {};
}

Result<> MakeRoomFor(std::string_view sql, DatabaseFile& file) {
  if (file.has_updated || !HasWord(Lex(sql, Dialect()), {"UPDATE"})) return {};
  std::ignore = HAUL_TRY(HAUL_TRY(DuckConnection::Open(file.instance))->Execute(kLiftLimit));
  file.has_updated = true;
  return {};
}

}  // namespace haul::embedded
