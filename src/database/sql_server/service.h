#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "database/connector.h"
#include "net/entra.h"

namespace haul::sql_server {

enum class Encryption : std::uint8_t { kOptional, kMandatory, kStrict };

/// A linked service of SQL Server's family, from either of its forms.
struct Service {
  /// Passes the `--live` gate. One in Azure has a managed identity if it names no other.
  static Result<Service> From(const DatabaseRequest& request, bool is_in_azure);

  static Properties Keys();

  /// `host,port` or `host\instance`.
  [[nodiscard]] std::string Address() const;

  [[nodiscard]] bool checks_certificate() const {
    return encryption == Encryption::kStrict ||
           (encryption == Encryption::kMandatory && !trusts_certificate);
  }

  /// What Entra calls the databases of this host's cloud.
  [[nodiscard]] std::string Resource() const;

  std::string host;  ///< Empty if only a run will know it.
  std::string port;
  std::string instance;
  std::string database;
  std::string language;
  bool is_read_only = false;
  std::chrono::seconds timeout{30};

  Encryption encryption = Encryption::kMandatory;
  bool trusts_certificate = false;
  std::string host_in_certificate;

  std::string user;
  std::string password;
  bool is_windows_login = false;
  std::optional<Identity> identity;  ///< In place of a user.
};

}  // namespace haul::sql_server
