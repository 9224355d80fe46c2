#pragma once

#include <chrono>
#include <cstdint>
#include <string>

namespace haul {

/// In the order of `sslMode`'s numbers.
enum class MySqlTls : std::uint8_t { kDisabled, kPreferred, kRequired, kVerifyCa, kVerifyIdentity };

/// Where a server is, and how to sign in to it.
struct MySqlLogin {
  std::string host;
  unsigned port = 3306;
  std::string database;
  std::string user;
  std::string password;
  std::chrono::seconds timeout{15};

  MySqlTls tls = MySqlTls::kPreferred;
  std::string authorities;  ///< This and the next two are the paths of PEM files, or empty.
  std::string certificate;
  std::string key;
};

/// How to read the types that MySQL leaves open to more than one reading.
struct MySqlReading {
  /// What `tinyint(1)` is. A strict Boolean refuses 2, which a lax one takes for true.
  enum class Tiny : std::uint8_t { kInteger, kStrictBoolean, kLaxBoolean } tiny = Tiny::kInteger;
  enum class Guids : std::uint8_t { kNone, kChar36, kChar32, kBinary16 } guids = Guids::kNone;
  bool converts_zero_dates = false;  ///< To 0001-01-01.
  bool has_legacy_bits = false;      ///< `bit(1)` is a Boolean, and a longer one is bytes.
};

}  // namespace haul
