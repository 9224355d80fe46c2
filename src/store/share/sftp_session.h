#pragma once

#include "store/share/session.h"

namespace haul {

struct SftpAccount {
  std::string host;  ///< As a URL spells it.
  int port = 0;
  std::string root;  ///< `/`, or empty for the user's own folder.
  std::string user;
  std::optional<std::string> password;
  std::optional<std::string> private_key;  ///< As its file has it.
  std::string pass_phrase;

  /// Nothing, to trust any server. Else it holds the key's MD5 or SHA-256, and perhaps its type.
  std::optional<std::string> fingerprint;
};

Result<std::unique_ptr<ShareSession>> ConnectToSftp(const SftpAccount& account);

}  // namespace haul
