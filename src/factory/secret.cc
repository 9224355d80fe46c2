#include "factory/secret.h"

#include <fmt/format.h>

#include "base/environment.h"
#include "base/text.h"

namespace haul {

Result<std::string> ReadSecret(const Node& node, Secrets& secrets) {
  if (node.is_unknown() || node["secretName"].is_unknown()) return "";
  if (const Node name = node["secretName"]; name.exists()) {
    return Within(node.where(), VaultSecret(HAUL_TRY(name.RequiredText()), secrets));
  }
  std::string secret = HAUL_TRY(node.TextOr(""));
  secrets.Add(secret);
  return secret;
}

Result<std::string> VaultSecret(const std::string& name, Secrets& secrets) {
  std::string variable = "HAUL_SECRET_";
  for (const char c : name) {
    variable += IsLetter(c) || IsDigit(c) ? ToUpper(c) : '_';
  }
  std::string secret = Environment(variable);
  if (secret.empty()) {
    return Fail({.fault = Fault::kNeedsCredential,
                 .code = "KeyVaultSecretNotFound",
                 .message = fmt::format("it needs the Key Vault secret {}", Quote(name)),
                 .remedy = fmt::format("Set the environment variable {}.", variable)});
  }
  secrets.Add(secret);
  return secret;
}

}  // namespace haul
