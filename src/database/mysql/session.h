#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <string_view>

#include "database/mysql/link.h"

namespace haul {

/// Who wrote a statement, which decides the `sql_mode` that it runs in.
enum class MySqlAuthor : std::uint8_t {
  kUser,  ///< The server's own mode, or what the user has set.
  kHaul,  ///< Strict, so that no value is cut or coerced; a backslash is no escape.
};

/// A link to the server that knows its mode, and that another thread can cut.
class MySqlSession {
 public:
  explicit MySqlSession(MySqlLogin login) : login_(std::move(login)) {}
  ~MySqlSession();
  MySqlSession(const MySqlSession&) = delete;
  MySqlSession& operator=(const MySqlSession&) = delete;

  Result<> Open();

  /// The handle, in the mode for this author's statements.
  Result<MYSQL*> For(MySqlAuthor author);

  /// Statements of haul's that give no rows.
  Result<> Execute(std::string_view sql);

  /// Makes all calls fail, also one that another thread is in.
  void Cut();

  /// Cut(), and the server is told to stop what it is doing once this is destroyed.
  void Interrupt();

  /// Frees the handle, after which its prepared statements close without reading what is left.
  void Close() { handle_.reset(); }

 private:
  MySqlLogin login_;
  MySqlOwned<MYSQL> handle_;
  MySqlAuthor author_ = MySqlAuthor::kUser;
  int socket_ = -1;   // A duplicate, since the library closes its own at any failure.
  std::string mark_;  // A lock that it holds. Its number may be another's after a restart.
  std::atomic<bool> is_interrupted_ = false;
};

}  // namespace haul
