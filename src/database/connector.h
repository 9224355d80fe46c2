#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "database/connection.h"
#include "factory/dataset.h"
#include "net/access.h"

namespace haul {

/// Which language a linked service's users write, and which rules its loads follow.
enum class Engine : std::uint8_t { kSqlServer, kSqlPool, kPostgres, kMySql, kOther };

struct DatabaseConnector;

/// Where a linked service points. Having one touches no server.
struct Database {
  std::string place;  ///< For messages, without secrets. Equal places are one database.
  const Dialect* dialect = nullptr;  ///< That of its connections. It lives for ever.
  std::function<Result<std::unique_ptr<Connection>>(const Cancellation&)> connect;
  std::vector<std::string> warnings;  ///< Such as that this route has never met its real server.

  // BindDatabase() sets these.
  const DatabaseConnector* connector = nullptr;  ///< Of the definition, whatever stands in for it.
  bool is_embedded = false;
  Node procedures;  ///< The bindings' stand-ins, and the folder that their paths start at.
  std::filesystem::path bindings_folder;
};

/// All that there is to open a database with. In a rehearsal, any value in it may be unknown.
struct DatabaseRequest {
  const LinkedService& service;
  Node properties;  ///< The service's `typeProperties`, evaluated and checked.
  const Access& access;
};

/// All that haul knows of one type of linked service that speaks SQL.
struct DatabaseConnector {
  std::string_view service_type;
  Engine engine = Engine::kOther;
  std::vector<std::string> dataset_types;
  std::vector<std::string> end_types;  ///< Its sources and sinks: `<this>Source`, `<this>Sink`.
  Properties service;
  Properties source_settings;  ///< Here and below: beyond those of every database.
  Properties sink_settings;

  /// Looks inside a source's or sink's settings, if they have parts of their own.
  std::function<Result<>(const Node&)> check_end;

  /// Passes the `--live` gate, and reads the credentials.
  std::function<Result<Database>(const DatabaseRequest&)> open;
};

std::vector<DatabaseConnector> SqlServerConnectors();
std::vector<DatabaseConnector> PostgresConnectors();
std::vector<DatabaseConnector> MySqlConnectors();
std::vector<DatabaseConnector> OdbcConnectors();

/// The DuckDB file that stands in for a database under `--local`. A new one runs `first_script`.
Database EmbeddedDatabase(const std::filesystem::path& file,
                          const std::filesystem::path& first_script, Engine engine);

std::span<const DatabaseConnector> AllDatabaseConnectors();

/// Null if the type is not a database's.
const DatabaseConnector* FindDatabaseConnector(const Node& service_type,
                                               std::span<const DatabaseConnector> connectors);

/// Follows a binding, `--local` or the definition.
Result<Database> BindDatabase(const LinkedService& service,
                              std::span<const DatabaseConnector> connectors, const Access& access);

}  // namespace haul
