#include "copy/warehouse/storage.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <array>

#include "base/text.h"
#include "store/azure/account.h"

namespace haul::warehouse {
namespace {

StoreKind KindOf(const Node& type) {
  const auto is = [&](std::string_view name) {
    return EqualsIgnoringCase(ToText(type.json()), name);
  };
  if (is("AzureBlobStorage") || is("AzureStorage")) return StoreKind::kBlob;
  if (is("AzureBlobFS")) return StoreKind::kLakeGen2;
  return is("AzureDataLakeStore") ? StoreKind::kLakeGen1 : StoreKind::kOther;
}

/// By the properties that are there, so that no secret need be fetched.
SignIn SignInOf(const Node& properties, StoreKind kind) {
  const auto has = [&](std::string_view key) { return properties[key].IsSet(); };
  const auto text = [&](std::string_view key) {
    return ToLower(properties[key].TextOr("").value_or(""));
  };
  if (!properties.exists()) return SignIn::kUnknown;
  if (has("containerUri") || text("authenticationType") == "anonymous") return SignIn::kAnonymous;
  if (has("sasUri") || has("sasToken") ||
      text("connectionString").contains("sharedaccesssignature=")) {
    return SignIn::kSignature;
  }
  if (has("servicePrincipalId")) return SignIn::kServicePrincipal;
  if (has("credential")) return SignIn::kUserIdentity;
  const bool hides_key = has("encryptedCredential") && kind != StoreKind::kLakeGen1;
  return has("connectionString") || has("accountKey") || hides_key ? SignIn::kAccountKey
                                                                   : SignIn::kSystemIdentity;
}

Result<> ReadSignIn(const StorageAccount& found, const Node& properties, Account& account) {
  if (!found.key.empty()) {
    account.sign_in = SignIn::kAccountKey;
    account.secret = found.key;
  } else if (!found.signature.empty()) {
    account.sign_in = SignIn::kSignature;
    account.secret = found.signature;
  } else if (!found.identity) {
    account.sign_in = SignIn::kAnonymous;
  } else if (const Identity& identity = *found.identity; !identity.is_service_principal()) {
    account.sign_in = SignIn::kSystemIdentity;
  } else if (identity.certificate.empty()) {
    account.sign_in = SignIn::kServicePrincipal;
    account.principal =
        fmt::format("{}@{}{}{}/oauth2/token", identity.client_id, identity.authority,
                    identity.authority.ends_with('/') ? "" : "/", identity.tenant);
    account.secret = identity.key;
  } else {
    return properties["servicePrincipalCredentialType"].Invalid(
        "a pool cannot sign in to storage with a certificate",
        "Use the service principal's key, or the pool's managed identity.");
  }
  return {};
}

}  // namespace

std::string_view TitleOf(SignIn sign_in) {
  constexpr std::array kNames = {"an account key",
                                 "a shared access signature",
                                 "a service principal",
                                 "the system-assigned managed identity",
                                 "a user-assigned managed identity",
                                 "anonymous access",
                                 "its credential"};
  return kNames.at(std::to_underlying(sign_in));
}

DefinedStore DefinedStore::Of(const LinkedService& service, const Factory& factory) {
  const Result<Definition> defined = factory.Find(Resource::kLinkedService, service.name, "");
  const Node properties = defined ? defined->properties["typeProperties"] : Node();
  const Node& type = service.original_type.exists() ? service.original_type : service.type;
  const StoreKind kind = KindOf(type);
  const Node account_kind = properties["accountKind"];
  return {.type = ToText(type.json()),
          .kind = kind,
          .sign_in = SignInOf(properties, kind),
          .is_premium = EqualsIgnoringCase(
              ToText(account_kind.Resolved(service.scope).value_or(account_kind).json()),
              "BlockBlobStorage")};
}

Result<Account> Account::Of(const LinkedService& service, const Access& access) {
  const StoreKind kind = KindOf(service.type);
  if ((access.bindings.local_folder && !service.is_bound) ||
      (kind != StoreKind::kBlob && kind != StoreKind::kLakeGen2)) {
    return service.type.Invalid(
        fmt::format("the pool is real, and cannot read what stands in for {}", Quote(service.name)),
        "Bind that service to an Azure storage account, or let --local stand in for the pool too.");
  }
  const Node properties = HAUL_TRY(service.type_properties.Resolved(service.scope));
  Account account{.is_lake = kind == StoreKind::kLakeGen2};
  const std::optional<StorageAccount> found =
      HAUL_TRY(ReadAccount({.service = service, .properties = properties, .access = access}, "Blob",
                           account.is_lake ? "url" : "connectionString"));
  if (!found) return account;
  account.address = found->address;
  HAUL_TRY(ReadSignIn(*found, properties, account));
  // A server that quotes a statement spells the secret as its literal does.
  std::string spelt;
  for (const char c : account.secret) spelt.append(c == '\'' ? 2 : 1, c);
  access.secrets.Add(spelt);
  return account;
}

}  // namespace haul::warehouse
