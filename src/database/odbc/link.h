#pragma once

#include <chrono>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "base/cancellation.h"
#include "database/odbc/quirks.h"

namespace haul::odbc {

/// All that a driver needs to connect.
struct Login {
  /// Appends `key=value;`, in braces if the value needs them.
  void Add(std::string_view key, std::string_view value);

  std::string connection_string;
  std::chrono::seconds timeout{30};
  bool enables_bulk_copy = false;
  std::string access_token;  ///< From Entra, for Microsoft's driver.
  Quirks quirks;
};

/// An open connection, and the way to interrupt whatever runs on it.
class Link {
 public:
  static Result<std::shared_ptr<Link>> Open(const Login& login, const Cancellation& cancellation);

  explicit Link(const Quirks& server) : quirks(server) {}
  ~Link();
  Link(const Link&) = delete;
  Link& operator=(const Link&) = delete;

  [[nodiscard]] const Handle& handle() const { return handle_; }

  /// Those of the last call on this connection or on one of its statements, interpreted.
  [[nodiscard]] std::vector<Diagnostic> Diagnose(const Handle& handle) const;

  /// For a call on the connection.
  [[nodiscard]] Result<> Check(SQLRETURN code) const;

  /// From SQLGetInfo. Empty if the driver does not tell.
  [[nodiscard]] std::string Info(SQLUSMALLINT key) const;

  // Whose driver it has.
  [[nodiscard]] bool is_microsoft() const { return is_microsoft_; }
  [[nodiscard]] bool is_freetds() const { return is_freetds_; }

  /// Makes `statement`, or none, the one that Interrupt() cancels.
  void Watch(SQLHSTMT statement);

  void Interrupt();
  [[nodiscard]] bool is_interrupted() const;

  Quirks quirks;

 private:
  Result<> Connect(const Login& login);

  EnvironmentHandle environment_;
  Handle handle_{SQL_HANDLE_DBC, environment_.get()};
  bool is_connected_ = false;
  bool is_freetds_ = false;
  bool is_microsoft_ = false;
  std::string token_;  // The driver keeps a pointer to it.
  int socket_ = -1;    // A copy of the driver's, if it tells which that is.

  mutable std::mutex mutex_;
  SQLHSTMT watched_ = SQL_NULL_HSTMT;
  std::optional<Cancellation::Clock::time_point> interrupted_;
};

}  // namespace haul::odbc
