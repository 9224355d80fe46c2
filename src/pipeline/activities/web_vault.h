#pragma once

// Pipelines read Key Vault with a Web activity, as no other gives a secret to expressions.

#include "base/secrets.h"
#include "net/url.h"

namespace haul {

/// Whether it is of the form `https://NAME.vault.azure.net/secrets/...`.
bool IsVaultSecret(const Url& url);

/// What Key Vault would answer at such a URL, with the value from VaultSecret().
Result<Json> AnswerAsVault(const Url& url, Secrets& secrets);

}  // namespace haul
