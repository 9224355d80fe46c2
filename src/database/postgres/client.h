#pragma once

#include <libpq-fe.h>

#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "database/connection.h"
#include "database/postgres/codec.h"

namespace haul {

struct ClearPgResult {
  void operator()(PGresult* result) const { PQclear(result); }
};
using PgResult = std::unique_ptr<PGresult, ClearPgResult>;

/// One statement, whose parameters are `$1` and so on.
struct PgStatement {
  std::string sql;
  Parameters parameters;
};

/// What a statement would give.
struct PgColumn {
  std::string name;
  PgType type;
};

/// libpq, with errors as values.
class PgClient {
 public:
  /// `options` are libpq's keywords and their values.
  static Result<std::unique_ptr<PgClient>> Connect(
      std::span<const std::pair<std::string, std::string>> options);

  explicit PgClient(PGconn* connection);
  PgClient(const PgClient&) = delete;
  PgClient& operator=(const PgClient&) = delete;
  ~PgClient();

  [[nodiscard]] PGconn* get() const { return connection_; }

  /// Takes a result over, and fails if it is an error.
  Result<PgResult> Checked(PGresult* result) const;
  [[nodiscard]] Error LastError() const;

  /// For small results, which come as text.
  Result<PgResult> Execute(const PgStatement& statement);

  /// Starts a statement, whose results come as binary or as text.
  Result<> Send(const PgStatement& statement, bool is_binary);

  /// Waits for the end of what was sent, and returns its last result.
  Result<PgResult> Finish();

  Result<std::vector<PgColumn>> ColumnsOf(const PgStatement& statement);

  /// As CREATE TABLE spells them.
  Result<std::vector<std::string>> NamesOf(std::span<const PgType> types);

  /// The notices since the last call.
  std::vector<std::string> TakeNotices() { return std::exchange(notices_, {}); }

  void Interrupt();

 private:
  PGconn* connection_;
  PGcancel* cancel_;
  int socket_;  // A duplicate, as libpq may close its own at any time.
  std::vector<std::string> notices_;
};

}  // namespace haul
