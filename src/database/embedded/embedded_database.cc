#include <fmt/format.h>

#include <algorithm>
#include <atomic>

#include "database/connector.h"
#include "database/embedded/embedded_connection.h"
#include "database/query.h"
#include "database/script_file.h"

namespace haul {
namespace {

using embedded::DatabaseFile;
using embedded::EmbeddedConnection;
using embedded::Session;

/// Of all that haul keeps in the file beside rows: its schema `haul`, and its comments.
constexpr std::int64_t kFormatVersion = 1;

Result<std::unique_ptr<EmbeddedConnection>> Connect(const std::shared_ptr<DatabaseFile>& file) {
  std::unique_ptr<Session> session = HAUL_TRY(Session::Open(file));
  if (embedded::SpeaksTsql(file->engine)) return TsqlConnection(std::move(session));
  return PlainConnection(std::move(session));
}

Result<> RunFile(Connection& connection, const std::filesystem::path& path) {
  std::error_code ignored;
  if (!std::filesystem::exists(path, ignored)) return {};
  const std::string script = HAUL_TRY(ReadScriptFile(path));
  const std::unique_ptr<Results> results = HAUL_TRY(connection.RunScript(script, {}));
  std::ignore = HAUL_TRY(Drain(*results));
  return {};
}

Result<> CheckFormat(Session& session) {
  const std::int64_t version =
      HAUL_TRY(session.Execute("SELECT CAST(max(version) AS BIGINT) FROM haul.format"));
  if (version == kFormatVersion) return {};
  return Fail(SqlError(
      "08001",
      fmt::format("{} has version {} of haul's format, and this haul knows only version {}",
                  session.file().path.string(), version, kFormatVersion),
      "Use a newer haul, or delete the file."));
}

/// A file is new until the transaction with its first script commits. One that another program
/// has put tables in is taken as it is.
Result<> Prepare(const std::shared_ptr<DatabaseFile>& file, const std::filesystem::path& script) {
  const std::unique_ptr<EmbeddedConnection> connection = HAUL_TRY(Connect(file));
  Session& session = connection->session();
  const std::vector<TextRow> tables =
      HAUL_TRY(session.Texts("SELECT schema_name || '.' || table_name FROM duckdb_tables()"));
  if (std::ranges::contains(tables, TextRow{"haul.format"})) return CheckFormat(session);
  return session.Change(false, [&]() -> Result<> {
    std::ignore = HAUL_TRY(session.Execute(
        fmt::format("CREATE SCHEMA haul; CREATE TABLE haul.format AS SELECT {} AS version;"
                    "CREATE TABLE haul.objects (schema_name VARCHAR, name VARCHAR, kind VARCHAR, "
                    "about VARCHAR)",
                    kFormatVersion)));
    if (!tables.empty()) return {};
    HAUL_TRY(Within(script.string(), RunFile(*connection, script)));
    if (session.depth() == 1) return {};
    return Fail(SqlError("", "each transaction that the script begins must commit")
                    .Within(script.string()));
  });
}

}  // namespace

Database EmbeddedDatabase(const std::filesystem::path& file,
                          const std::filesystem::path& first_script, Engine engine) {
  // Keeps the file open from one connection to the next.
  const auto kept = std::make_shared<std::atomic<std::shared_ptr<DatabaseFile>>>();
  return {.place = file.string(),
          .dialect =
              embedded::SpeaksTsql(engine) ? &embedded::TsqlDialect() : &embedded::PlainDialect(),
          .connect = [=](const Cancellation& cancellation) -> Result<std::unique_ptr<Connection>> {
            const std::shared_ptr<DatabaseFile> opened = HAUL_TRY(embedded::OpenDatabaseFile(
                file, engine, cancellation, std::bind_back(Prepare, first_script)));
            kept->store(opened);
            return Connect(opened);
          }};
}

}  // namespace haul
