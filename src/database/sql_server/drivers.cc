#include "database/sql_server/drivers.h"

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <fstream>
#include <sstream>

#include "base/environment.h"
#include "base/text.h"
#include "database/sql_server/quirks.h"

namespace haul::sql_server {
namespace {

constexpr std::string_view kCheckingSection = "haul-checks-certificates";

std::optional<odbc::InstalledDriver> FindMicrosoft() {
  if (EqualsIgnoringCase(Environment("HAUL_SQL_SERVER_DRIVER"), "freetds")) return std::nullopt;
  return odbc::FindDriver(std::array<std::string_view, 1>{"odbc driver 18 for sql server"});
}

std::unexpected<Error> LacksDriver(std::string message, std::string remedy) {
  return Fail({.fault = Fault::kNeedsCredential,
               .code = "DriverNotFound",
               .message = std::move(message),
               .remedy = std::move(remedy)});
}

/// FreeTDS checks a certificate only if a section of `$FREETDSCONF` says so. This points that at a
/// file in memory, with such a section after whatever the user has there.
bool AddCheckingSection() {
  std::ostringstream users;
  users << std::ifstream(Environment("FREETDSCONF")).rdbuf();
  const std::string text =
      fmt::format("{}\n[{}]\nca file = system\ncheck certificate hostname = yes\n", users.str(),
                  kCheckingSection);
  const int file = memfd_create("freetds.conf", MFD_CLOEXEC);
  // By its number, so that it holds for child processes too.
  std::error_code error;
  const std::string path =
      std::filesystem::canonical("/proc/self/fd", error) / std::to_string(file);
  // Once is safe beside threads that read it: glibc leaves the process's first environment in
  // place.
  return write(file, text.data(), text.size()) == std::ssize(text) &&
         std::ifstream(path).is_open() &&
         setenv("FREETDSCONF", path.c_str(), 1) == 0;  // NOLINT(concurrency-mt-unsafe)
}

}  // namespace

Result<Driver> Driver::For(const Service& service) {
  // On Linux, Microsoft's driver takes no Windows password.
  if (const auto found = FindMicrosoft(); found && !service.is_windows_login)
    return Driver{.installed = *found};
  if (const auto found = odbc::FindFreeTds())
    return Driver{.installed = *found, .is_freetds = true};
  return LacksDriver("no ODBC driver for SQL Server is installed",
                     "Install FreeTDS, or Microsoft's ODBC Driver 18 for SQL Server.");
}

Result<odbc::Login> Driver::LoginTo(const Service& service) const {
  odbc::Login login{.timeout = service.timeout, .enables_bulk_copy = true, .quirks = kQuirks};
  const auto add = [&](std::string_view key, std::string_view value) {
    if (!value.empty()) login.Add(key, value);
  };
  add("Driver", installed.name);
  if (is_freetds && service.checks_certificate()) {
    static const bool kHasSection = AddCheckingSection();
    if (!kHasSection) {
      return Fail(SqlError("08001", "FreeTDS cannot be made to check the server's certificate",
                           "Mount /proc, or install Microsoft's ODBC Driver 18 for SQL Server."));
    }
    add("Servername", kCheckingSection);
  }
  // From `host,port`, FreeTDS would send a name with a zero in it.
  const bool has_own_port = is_freetds && (!service.port.empty() || service.instance.empty());
  add("Server", has_own_port ? service.host : service.Address());
  if (has_own_port) add("Port", service.port.empty() ? "1433" : service.port);
  add("Database", service.database);
  add("UID", service.user);
  add("PWD", service.password);
  add("Encrypt", std::array{"no", "yes", "strict"}.at(std::to_underlying(service.encryption)));
  add("HostNameInCertificate", service.host_in_certificate);
  add("ApplicationIntent", service.is_read_only ? "ReadOnly" : "");
  add("Language", service.language);
  add("APP", "haul");
  if (is_freetds) {
    add("TDS_Version", "7.4");
    add("ClientCharset", "UTF-8");
    add("PacketSize", "16000");
  } else {
    add("TrustServerCertificate", service.checks_certificate() ? "no" : "yes");
  }
  return login;
}

Result<BulkDriver> Driver::Bulk() const {
  return is_freetds ? BulkDriver::OfFreeTds() : BulkDriver::OfMicrosoft(installed.library);
}

Result<> CheckEntraDriver() {
  if (FindMicrosoft()) return {};
  return LacksDriver(
      "a service principal or managed identity needs Microsoft's ODBC Driver 18 for SQL Server, "
      "which is not installed",
      "Install it, or bind the service to a SQL login.");
}

}  // namespace haul::sql_server
