#include "database/odbc/link.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <future>
#include <thread>

#include "base/buffer.h"
#include "base/text.h"

namespace haul::odbc {
namespace {

constexpr SQLINTEGER kAccessTokenAttribute = 1256;  // SQL_COPT_SS_ACCESS_TOKEN

/// Its size in four bytes, and then UTF-16.
std::string PackedToken(std::string_view token) {
  const std::u16string wide = Utf16Of(token);
  const auto size = static_cast<std::uint32_t>(2 * wide.size());
  std::string packed(sizeof size + size, '\0');
  std::memcpy(Put(packed.data(), size), wide.data(), size);
  return packed;
}

}  // namespace

void Login::Add(std::string_view key, std::string_view value) {
  // Some drivers take braces off only where they expect them.
  const bool is_plain = value == Trim(value) && !value.contains('=') &&
                        value.find_first_of(";{}%+") == std::string_view::npos;
  connection_string.append(key).append(is_plain ? "=" : "={");
  for (const char c : value) connection_string.append(c == '}' ? 2 : 1, c);
  connection_string += is_plain ? ";" : "};";
}

Result<std::shared_ptr<Link>> Link::Open(const Login& login, const Cancellation& cancellation) {
  // Nothing interrupts a driver that is connecting, so it gets a thread that can be left behind.
  auto link = std::make_shared<Link>(login.quirks);
  std::packaged_task<Result<>()> connect([link, login] { return link->Connect(login); });
  std::future<Result<>> connected = connect.get_future();
  std::jthread thread(std::move(connect));
  while (connected.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready) {
    if (const Result<> going = cancellation.Check(); !going) {
      thread.detach();
      return Fail(going.error());
    }
  }
  HAUL_TRY(connected.get());
  return link;
}

Result<> Link::Connect(const Login& login) {
  SQLHDBC connection = handle_.get();
  SQLSetConnectAttrW(connection, SQL_ATTR_LOGIN_TIMEOUT, Attribute(login.timeout.count()),
                     SQL_IS_UINTEGER);
  if (login.enables_bulk_copy) {
    HAUL_TRY(Check(
        SQLSetConnectAttrW(connection, SQL_COPT_SS_BCP, Attribute(SQL_BCP_ON), SQL_IS_INTEGER)));
  }
  if (!login.access_token.empty()) {
    token_ = PackedToken(login.access_token);
    HAUL_TRY(Check(
        SQLSetConnectAttrW(connection, kAccessTokenAttribute, token_.data(), SQL_IS_POINTER)));
  }
  std::u16string text = Utf16Of(login.connection_string);
  HAUL_TRY(Check(SQLDriverConnectW(connection, nullptr, Wide(text), SQL_NTS, nullptr, 0, nullptr,
                                   SQL_DRIVER_NOPROMPT)));
  is_connected_ = true;
  const std::string driver = Info(SQL_DRIVER_NAME);
  is_freetds_ = driver.contains("tdsodbc");
  is_microsoft_ = driver.contains("msodbcsql");
  SQLULEN socket = 0;
  if (is_freetds_ && SQL_SUCCEEDED(SQLGetInfoW(connection, SQL_INFO_FREETDS_SOCKET, &socket,
                                               sizeof socket, nullptr))) {
    socket_ = fcntl(static_cast<int>(socket), F_DUPFD_CLOEXEC, 0);
  }
  return {};
}

Link::~Link() {
  if (is_connected_) {
    // Some drivers commit what is open, and others refuse to disconnect.
    SQLEndTran(SQL_HANDLE_DBC, handle_.get(), SQL_ROLLBACK);
    SQLDisconnect(handle_.get());
  }
  if (socket_ >= 0) close(socket_);
}

std::vector<Diagnostic> Link::Diagnose(const Handle& handle) const {
  std::vector<Diagnostic> diagnostics = DiagnosticsOf(handle);
  if (quirks.interpret != nullptr) std::ranges::for_each(diagnostics, quirks.interpret);
  return diagnostics;
}

Result<> Link::Check(SQLRETURN code) const {
  if (SQL_SUCCEEDED(code)) return {};
  return Fail(ErrorOf(Diagnose(handle_)));
}

std::string Link::Info(SQLUSMALLINT key) const {
  constexpr SQLSMALLINT kLongest = 256;
  std::u16string text(kLongest, u'\0');
  SQLGetInfoW(handle_.get(), key, text.data(), kLongest * sizeof(char16_t), nullptr);
  return TextIn(text);
}

void Link::Watch(SQLHSTMT statement) {
  const std::scoped_lock lock(mutex_);
  watched_ = statement;
}

void Link::Interrupt() {
  const std::scoped_lock lock(mutex_);
  const auto now = Cancellation::Clock::now();
  if (!interrupted_) interrupted_ = now;
  // Cancelling needs the server's answer, and does not reach a bulk copy or a commit.
  if (socket_ >= 0 && now - *interrupted_ > std::chrono::seconds(1)) {
    shutdown(socket_, SHUT_RDWR);
  } else if (watched_ != SQL_NULL_HSTMT) {
    SQLCancel(watched_);
  }
}

bool Link::is_interrupted() const {
  const std::scoped_lock lock(mutex_);
  return interrupted_.has_value();
}

}  // namespace haul::odbc
