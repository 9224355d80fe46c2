#pragma once

#include <memory>

#include "database/connection.h"
#include "database/embedded/session.h"

namespace haul::embedded {

/// What connections to the file share, whichever language they speak.
class EmbeddedConnection : public Connection {
 public:
  explicit EmbeddedConnection(std::unique_ptr<Session> session) : session_(std::move(session)) {}

  /// Every transaction reads from a snapshot. Only a source asks for an isolation.
  Result<> Begin(Isolation isolation, const std::string& /*snapshot*/) final {
    return isolation == Isolation::kDefault ? NextCall().Begin() : NextCall().BeginReading();
  }

  Result<> Commit() final {
    NextCall();
    do {
      HAUL_TRY(session_->Commit());
    } while (session_->depth() > 0);
    return {};
  }

  Result<> Rollback() final {
    NextCall().Rollback();
    return {};
  }

  Result<bool> IsInTransaction() final { return session_->depth() > 0; }
  void Interrupt() final { session_->Interrupt(); }

  Session& session() { return *session_; }

 protected:
  /// An interrupt is for the call that was running.
  Session& NextCall() {
    session_->Resume();
    return *session_;
  }

 private:
  std::unique_ptr<Session> session_;
};

/// Speaks DuckDB's own SQL, which stands in for that of all servers but SQL Server.
std::unique_ptr<EmbeddedConnection> PlainConnection(std::unique_ptr<Session> session);
const Dialect& PlainDialect();

std::unique_ptr<EmbeddedConnection> TsqlConnection(std::unique_ptr<Session> session);
const Dialect& TsqlDialect();

}  // namespace haul::embedded
