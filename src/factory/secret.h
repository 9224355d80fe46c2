#pragma once

#include <string>

#include "base/secrets.h"
#include "factory/node.h"

namespace haul {

/// A password or key in any of its forms: text, `SecureString` or `AzureKeyVaultSecret`. Empty if
/// it is absent. It is added to `secrets`.
Result<std::string> ReadSecret(const Node& node, Secrets& secrets);

/// What stands in for the Key Vault secret `a-b`: `$HAUL_SECRET_A_B`. Fails with kNeedsCredential.
Result<std::string> VaultSecret(const std::string& name, Secrets& secrets);

}  // namespace haul
