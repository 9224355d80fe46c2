#include "pipeline/activities/web_vault.h"

#include <nlohmann/json.hpp>

#include "factory/secret.h"

namespace haul {
namespace {

constexpr std::string_view kSecretsFolder = "secrets/";

/// Authors who append `/secrets` to a vault's address, which ends in a slash, get two.
std::string_view RelativePathOf(const Url& url) {
  const std::string_view path = url.path();
  return path.substr(std::min(path.size(), path.find_first_not_of('/')));
}

}  // namespace

bool IsVaultSecret(const Url& url) {
  return url.host().ends_with(".vault.azure.net") &&
         RelativePathOf(url).starts_with(kSecretsFolder);
}

Result<Json> AnswerAsVault(const Url& url, Secrets& secrets) {
  const std::string_view name_and_version = RelativePathOf(url).substr(kSecretsFolder.size());
  const std::string name(name_and_version.substr(0, name_and_version.find('/')));
  const std::string value = HAUL_TRY(VaultSecret(name, secrets));
  return Json{{"value", value}, {"id", url.Shown()}, {"attributes", {{"enabled", true}}}};
}

}  // namespace haul
