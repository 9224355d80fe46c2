#include "database/mysql/session.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/socket.h>
#include <unistd.h>

#include <tuple>

#include "base/text.h"
#include "database/connection.h"

namespace haul {
namespace {

// By default the server drops a reader that a slow sink holds up for a minute.
constexpr std::string_view kSetUp = "SET autocommit = 1, net_write_timeout = 86400";

constexpr std::string_view kEnterOwnMode =
    "SET @haul_sql_mode = @@sql_mode, sql_mode = 'STRICT_ALL_TABLES,NO_BACKSLASH_ESCAPES,"
    "NO_AUTO_VALUE_ON_ZERO,NO_ENGINE_SUBSTITUTION'";
constexpr std::string_view kLeaveOwnMode = "SET sql_mode = @haul_sql_mode";

constexpr std::chrono::seconds kPatienceToKill{3};

Result<> Send(MYSQL* handle, std::string_view sql) {
  int status = mysql_real_query(handle, sql.data(), sql.size());
  while (status == 0 && mysql_more_results(handle) != 0) status = mysql_next_result(handle);
  if (status != 0) return Fail(MySqlError(handle));
  return {};
}

}  // namespace

MySqlSession::~MySqlSession() {
  Close();
  if (socket_ >= 0) close(socket_);
  if (!is_interrupted_) return;
  // The server misses that its client has gone until it next writes, and holds its locks till then.
  login_.timeout = kPatienceToKill;
  if (const auto other = LinkToMySql(login_)) {
    std::ignore = Send(other->get(), fmt::format("SET @s = IS_USED_LOCK('{}'); KILL @s", mark_));
  }
}

Result<> MySqlSession::Open() {
  handle_ = HAUL_TRY(LinkToMySql(login_));
  const int socket = mysql_get_socket(handle_.get());
  fcntl(socket, F_SETFD, FD_CLOEXEC);
  socket_ = fcntl(socket, F_DUPFD_CLOEXEC, 0);
  mark_ = "haul-" + NewGuid();
  // Some clusters have no such locks.
  std::ignore = Send(handle_.get(), fmt::format("DO GET_LOCK('{}', 0)", mark_));
  return Send(handle_.get(), kSetUp);
}

Result<MYSQL*> MySqlSession::For(MySqlAuthor author) {
  if (!handle_) return Fail(SqlError("08003", "the connection is closed"));
  if (author != author_) {
    HAUL_TRY(Send(handle_.get(), author == MySqlAuthor::kHaul ? kEnterOwnMode : kLeaveOwnMode));
    author_ = author;
  }
  return handle_.get();
}

Result<> MySqlSession::Execute(std::string_view sql) {
  return Send(HAUL_TRY(For(MySqlAuthor::kHaul)), sql);
}

void MySqlSession::Cut() { shutdown(socket_, SHUT_RDWR); }  // NOLINT(*-function-const)

void MySqlSession::Interrupt() {
  is_interrupted_ = true;
  Cut();
}

}  // namespace haul
