#include "database/mysql/link.h"

#include <errmsg.h>
#include <mysqld_error.h>
#include <openssl/x509.h>

#include <new>

#include "base/environment.h"
#include "database/connection.h"

namespace haul {
namespace {

constexpr unsigned kCheckViolated = 3819;  // MySQL's alone, so the library has no name for it.

// Not the plugins that ask at the terminal, or that send the password as it is without TLS.
constexpr const char* kLoginPlugins =
    "caching_sha2_password,mysql_native_password,sha256_password,client_ed25519,parsec";

/// MySQL gives the catch-all HY000 or 42000 for much that has a state of its own.
std::string_view StateOf(unsigned number, std::string_view state) {
  switch (number) {
    case ER_TRUNCATED_WRONG_VALUE_FOR_FIELD:
    case WARN_DATA_TRUNCATED:
    case ER_INVALID_CHARACTER_STRING:
    case ER_NO_PARTITION_FOR_GIVEN_VALUE:
    case kCheckViolated:
      return "22000";
    case ER_DBACCESS_DENIED_ERROR:
    case ER_TABLEACCESS_DENIED_ERROR:
    case ER_COLUMNACCESS_DENIED_ERROR:
    case ER_PROCACCESS_DENIED_ERROR:
    case ER_SPECIFIC_ACCESS_DENIED_ERROR:
      return "42501";
    case CR_CONNECTION_ERROR:
    case CR_CONN_HOST_ERROR:
    case CR_UNKNOWN_HOST:
    case CR_SERVER_GONE_ERROR:
    case CR_SERVER_LOST:
    case CR_SSL_CONNECTION_ERROR:
      return "08000";
    default:
      return state;
  }
}

Error ErrorOf(unsigned number, std::string_view state, std::string_view message) {
  const bool is_too_large = number == ER_NET_PACKET_TOO_LARGE;
  Error error = SqlError(StateOf(number, state), message,
                         is_too_large ? "Raise the server's max_allowed_packet." : "");
  if (number == ER_NO_SUCH_TABLE) error.fault = Fault::kNotFound;
  return error;
}

// The library judges a certificate wholly or not at all, and insists on TLS only if it does judge.
// For the modes between, it takes a judge, which it calls before the password is sent.
thread_local MYSQL* signing_in = nullptr;

int AcceptAnyCertificate(void* /*tls*/, unsigned /*checks*/) {
  return signing_in->net.tls_verify_status = MARIADB_TLS_VERIFY_OK;
}

int AcceptTrustedCertificate(void* /*tls*/, unsigned /*checks*/) {
  return signing_in->net.tls_verify_status;
}

void SetTls(MYSQL* handle, const MySqlLogin& login) {
  const auto is_required = static_cast<my_bool>(login.tls >= MySqlTls::kRequired);
  mysql_optionsv(handle, MYSQL_OPT_SSL_VERIFY_SERVER_CERT, &is_required);
  if (login.tls == MySqlTls::kDisabled) return;

  if (login.tls >= MySqlTls::kVerifyCa) {
    // Without a file named here, the library would trust any server on loopback.
    std::string file = login.authorities.empty() ? Environment("SSL_CERT_FILE") : login.authorities;
    if (file.empty()) file = X509_get_default_cert_file();
    mysql_optionsv(handle, MYSQL_OPT_SSL_CA, file.c_str());
  } else {
    // This turns TLS on. Unlike the default file, a folder is not parsed for each connection.
    mysql_optionsv(handle, MYSQL_OPT_SSL_CAPATH, X509_get_default_cert_dir());
  }
  if (login.tls == MySqlTls::kRequired) {
    mysql_optionsv(handle, MARIADB_OPT_TLS_VERIFICATION_CALLBACK, AcceptAnyCertificate);
  } else if (login.tls == MySqlTls::kVerifyCa) {
    mysql_optionsv(handle, MARIADB_OPT_TLS_VERIFICATION_CALLBACK, AcceptTrustedCertificate);
  }
  if (!login.certificate.empty()) {
    mysql_optionsv(handle, MYSQL_OPT_SSL_CERT, login.certificate.c_str());
  }
  if (!login.key.empty()) mysql_optionsv(handle, MYSQL_OPT_SSL_KEY, login.key.c_str());
}

}  // namespace

Result<MySqlOwned<MYSQL>> LinkToMySql(const MySqlLogin& login) {
  MySqlOwned<MYSQL> owned(mysql_init(nullptr));
  if (!owned) throw std::bad_alloc();
  MYSQL* handle = owned.get();
  const unsigned off = 0;
  const unsigned protocol = MYSQL_PROTOCOL_TCP;  // Or `localhost` would mean a socket file.
  const auto timeout = static_cast<unsigned>(login.timeout.count());
  mysql_optionsv(handle, MYSQL_OPT_LOCAL_INFILE, &off);
  mysql_optionsv(handle, MYSQL_OPT_PROTOCOL, &protocol);
  mysql_optionsv(handle, MYSQL_OPT_CONNECT_TIMEOUT, &timeout);
  mysql_optionsv(handle, MYSQL_SET_CHARSET_NAME, "utf8mb4");
  mysql_optionsv(handle, MARIADB_OPT_RESTRICTED_AUTH, kLoginPlugins);
  SetTls(handle, login);

  signing_in = handle;
  if (mysql_real_connect(handle, login.host.c_str(), login.user.c_str(), login.password.c_str(),
                         login.database.empty() ? nullptr : login.database.c_str(), login.port,
                         nullptr, CLIENT_MULTI_STATEMENTS | CLIENT_FOUND_ROWS) != nullptr) {
    return owned;
  }
  Error error = MySqlError(handle);
  if (mysql_errno(handle) == CR_SSL_CONNECTION_ERROR) {
    error.remedy = "Check sslMode. SslCa, or $SSL_CERT_FILE, names the authorities to trust.";
  }
  return Fail(std::move(error));
}

Error MySqlError(MYSQL* handle) {
  return ErrorOf(mysql_errno(handle), mysql_sqlstate(handle), mysql_error(handle));
}

Error MySqlError(MYSQL_STMT* statement) {
  return ErrorOf(mysql_stmt_errno(statement), mysql_stmt_sqlstate(statement),
                 mysql_stmt_error(statement));
}

}  // namespace haul
