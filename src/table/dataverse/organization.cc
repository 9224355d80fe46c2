#include "table/dataverse/organization.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "base/text.h"
#include "format/reader.h"
#include "net/gate.h"
#include "net/sign_in.h"

namespace haul::dataverse {
namespace {

/// Stands for the tenant, which a definition does not name, until the service has told it.
constexpr std::string_view kUnknownTenant = "?";

/// Only the tenant is taken from the challenge, so no server can choose where the secret goes.
Result<std::string> AskForTenant(const Channel& channel, const Url& root) {
  const HttpResponse response = HAUL_TRY(channel.Send(HttpRequest::Signed("GET", root)));
  constexpr std::string_view kAfterTenant = "/oauth2/";
  std::string_view challenge = FindHeader(response.headers, "WWW-Authenticate");
  if (!challenge.contains(kAfterTenant)) {
    return Refusal(response, "DynamicsFailedToConnect", "it does not say where to sign in");
  }
  challenge = challenge.substr(0, challenge.find(kAfterTenant));
  return std::string(challenge.substr(challenge.rfind('/') + 1));
}

Result<decltype(Api::authorization)> AuthorizationOf(const TableRequest& table,
                                                     const Channel& channel, const Url& root) {
  const Node type = table.service["authenticationType"];
  if (HAUL_TRY(type.Choice({"AADServicePrincipal", "ManagedIdentity", "Office365", "Ifd"})) > 1) {
    return type.Unsupported("haul cannot sign in to Dynamics with a user's password",
                            "Bind the service to a service principal, in haul.json.");
  }
  HAUL_TRY(CheckPrincipalHasSecret(table.service, table.dataset.service));
  Json properties = table.service.json();
  if (!table.service["tenant"].IsSet()) properties["tenant"] = kUnknownTenant;
  const auto identity = std::make_shared<Identity>(
      HAUL_TRY(ReadIdentity(Node(properties, table.service.where()), root.origin(), table.access)));
  return [identity, channel, root, &secrets = table.access.secrets]() -> Result<std::string> {
    if (identity->tenant == kUnknownTenant)
      identity->tenant = HAUL_TRY(AskForTenant(channel, root));
    return "Bearer " + HAUL_TRY(TokenFor(*identity, root.origin(), channel, secrets)).text;
  };
}

bool IsLogicalName(std::string_view name) {
  return !name.empty() &&
         std::ranges::all_of(name, [](char c) { return IsLetter(c) || IsDigit(c) || c == '_'; });
}

}  // namespace

Result<std::shared_ptr<Organization>> Organization::Of(const TableRequest& table) {
  if (const Node deployment = table.service["deploymentType"]; !deployment.Choice({"Online"})) {
    return deployment.Unsupported("haul connects only to Dynamics Online");
  }
  const Node address = table.service["serviceUri"];
  if (!address.IsSet()) return LacksCredential("serviceUri", table.service, table.dataset.service);
  const std::optional<std::string> text = HAUL_TRY(FetchSetting(address, table.access));
  if (!text) return nullptr;
  const Url root = HAUL_TRY(Within(address.where(), Url::Parse(*text).and_then([](const Url& url) {
    return url.Follow("/api/data/v9.2/");
  })));
  Api api{.channel = Channel(table.access.bindings.is_live, table.access.cancellation),
          .origin = root.origin()};
  HAUL_TRY(Within(address.where(), CheckGate(root.host(), api.channel.is_live())));
  api.authorization = HAUL_TRY(AuthorizationOf(table, api.channel, root));
  return std::make_shared<Organization>(std::move(api), root);
}

Result<HttpRequest> Organization::Request(std::string method, std::string_view path) const {
  // It is the longest that the service lets a request run.
  constexpr std::chrono::minutes kPatience(2);
  HttpRequest request = HttpRequest::Signed(std::move(method),
                                            HAUL_TRY(Url::Parse(root_.text() + std::string(path))));
  request.decodes_body = true;
  request.longest_silence = kPatience;
  request.SetHeader("OData-Version", "4.0");
  request.SetHeader("OData-MaxVersion", "4.0");
  return request;
}

Result<std::string> Organization::Get(HttpRequest request) const {
  const HttpResponse response = HAUL_TRY(api_.Send(std::move(request)));
  if (!response.is_success()) return Refusal(response, kOperationFailed, ReasonIn(response.Text()));
  return response.UncheckedText();
}

Result<const Entity*> Organization::EntityNamed(std::string_view name) {
  const std::string logical = ToLower(name);
  if (!IsLogicalName(logical)) {
    return Fail(BadData(kOperationFailed, Quote(name) + " is not the logical name of an entity"));
  }
  const std::scoped_lock lock(mutex_);
  if (!entities_.contains(logical)) {
    const HttpRequest request = HAUL_TRY(Request(
        "GET", fmt::format("EntityDefinitions(LogicalName='{}')?{}", logical, Entity::kQuery)));
    const std::string place = request.url.Shown();
    Json metadata = HAUL_TRY(Within(place, ParseJson(HAUL_TRY(Get(request)))));
    entities_.emplace(logical, HAUL_TRY(Entity::From(Node(std::move(metadata), place))));
  }
  return &entities_.at(logical);
}

std::string ReasonIn(std::string_view body) {
  const Node answer(ParseJson(body).value_or(Json()), "");
  return answer["error"]["message"].TextOr(body).value_or(std::string(body));
}

Properties ServiceProperties() {
  return IdentityProperties() +
         Properties{.used = {"deploymentType", "serviceUri", "authenticationType"},
                    .cosmetic = {"encryptedCredential", "organizationName", "username", "password",
                                 "hostName", "port", "domain"}};
}

}  // namespace haul::dataverse
