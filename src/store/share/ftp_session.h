#pragma once

#include "store/share/session.h"

namespace haul {

struct FtpAccount {
  std::string host;  ///< As a URL spells it.
  int port = 0;
  std::string root;  ///< `/`, or empty for the user's own folder.
  std::string user;
  std::string password;
  bool uses_tls = true;  ///< Explicitly, for commands and for data.
  bool verifies_server = true;
};

Result<std::unique_ptr<ShareSession>> ConnectToFtp(const FtpAccount& account);

}  // namespace haul
