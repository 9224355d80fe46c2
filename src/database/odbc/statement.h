#pragma once

#include <string>
#include <vector>

#include "database/odbc/link.h"

namespace haul::odbc {

/// A statement's handle, whose calls become Results. A Link has one at a time.
class Statement {
 public:
  explicit Statement(Link& link) : link_(link), handle_(SQL_HANDLE_STMT, link.handle().get()) {
    link_.Watch(handle_.get());
  }
  ~Statement() { link_.Watch(SQL_NULL_HSTMT); }
  Statement(const Statement&) = delete;
  Statement& operator=(const Statement&) = delete;

  [[nodiscard]] SQLHSTMT get() const { return handle_.get(); }
  [[nodiscard]] const Link& link() const { return link_; }

  // For any call on it.
  Result<> Check(SQLRETURN code) { return code == SQL_SUCCESS ? Result<>() : Examine(code); }
  Result<bool> HasData(SQLRETURN code) {
    return Check(code).transform([=] { return code != SQL_NO_DATA; });
  }

  Result<> Execute(std::string_view sql);
  Result<> Prepare(std::string_view sql);
  Result<> ExecutePrepared();

  /// Moves to the next result or count of rows. False after the last.
  Result<bool> Advance();
  Result<> SkipResults();

  /// None if the current result is only a count.
  Result<std::vector<Description>> Describe();

  [[nodiscard]] const std::vector<std::string>& messages() const { return messages_; }

  /// The SQLSTATE of its last error.
  [[nodiscard]] const std::string& state() const { return state_; }

 private:
  /// Goes by the diagnostics: FreeTDS reports success for a call in which some rows failed.
  Result<> Examine(SQLRETURN code);

  /// A batch goes on after an error. Abandoning it would stop it at some point that varies.
  void AwaitEnd();

  Link& link_;
  Handle handle_;
  std::vector<std::string> messages_;
  std::string state_;
};

}  // namespace haul::odbc
