#include "table/azure/entities.h"

#include <fmt/format.h>
#include <openssl/hmac.h>
#include <openssl/sha.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <chrono>
#include <format>
#include <map>

#include "base/text.h"
#include "expr/content.h"
#include "table/api.h"

namespace haul {
namespace {

constexpr const char* kFailed = "AzureTableOperationFailed";
constexpr int kNotFound = 404;

/// The SDK that signs so is not packaged beside the others.
std::string SharedKeyLite(const StorageAccount& account, const std::string& date, const Url& url) {
  const std::string key = DecodeBase64(account.key).value_or("");
  const std::string text = fmt::format("{}\n/{}{}", date, account.name, url.path());
  std::array<char, SHA256_DIGEST_LENGTH> digest{};
  HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()),
       reinterpret_cast<const unsigned char*>(text.data()), text.size(),
       reinterpret_cast<unsigned char*>(digest.data()), nullptr);
  return fmt::format("SharedKeyLite {}:{}", account.name,
                     EncodeBase64({digest.data(), digest.size()}));
}

Result<HttpResponse> Get(const std::string& address, const StorageAccount& account,
                         const Channel& channel, Secrets& secrets) {
  HttpRequest request = HttpRequest::Signed("GET", HAUL_TRY(Url::Parse(address)));
  const std::string date =
      std::format("{:%a, %d %b %Y %T} GMT",
                  std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now()));
  request.headers = {{.name = "Accept", .value = "application/json;odata=minimalmetadata"},
                     {.name = "x-ms-version", .value = "2020-12-06"},
                     {.name = "x-ms-date", .value = date}};
  request.most_response_bytes = Api::kMostAnswerBytes;
  if (account.identity) {
    const AccessToken token =
        HAUL_TRY(TokenFor(*account.identity, kStorageResource, channel, secrets));
    request.SetHeader("Authorization", "Bearer " + token.text);
  } else if (!account.key.empty()) {
    request.SetHeader("Authorization", SharedKeyLite(account, date, request.url));
  }
  return channel.Send(std::move(request));
}

/// The service names the type only where JSON does not show it.
Kind KindOf(const Json& entity, const std::string& name) {
  static const std::map<std::string, Kind> kNamed = {{"Edm.Binary", Kind::kBytes},
                                                     {"Edm.DateTime", Kind::kDateTime},
                                                     {"Edm.Double", Kind::kDouble},
                                                     {"Edm.Guid", Kind::kGuid},
                                                     {"Edm.Int64", Kind::kInt64}};
  const auto named = kNamed.find(ToText(entity.value(name + "@odata.type", Json())));
  if (named != kNamed.end()) return named->second;
  const Json& value = entity[name];
  if (value.is_number()) return value.is_number_float() ? Kind::kDouble : Kind::kInt32;
  if (value.is_boolean()) return Kind::kBoolean;
  return name == "Timestamp" ? Kind::kDateTime : Kind::kString;
}

Json RowOf(const Json& entity, Schema& columns) {
  Json row = Json::object();
  for (const auto& [name, value] : entity.items()) {
    if (name.contains("odata.") || value.is_null()) continue;
    row[name] = value;
    const Type type{.kind = KindOf(entity, name)};
    const auto column = std::ranges::find(columns, name, &Field::name);
    if (column == columns.end()) {
      columns.push_back({.name = name, .holds = type});
    } else {
      column->holds = CommonType(column->holds.value_or(type), type).value_or(Type());
    }
  }
  return row;
}

/// The part of a query that asks for the next page. Empty after the last.
std::string ContinuationOf(const HttpResponse& response) {
  std::string query;
  for (const std::string name : {"NextPartitionKey", "NextRowKey"}) {
    const std::string_view value = FindHeader(response.headers, "x-ms-continuation-" + name);
    if (!value.empty()) query += fmt::format("&{}={}", name, EncodePercents(value));
  }
  return query;
}

}  // namespace

Result<> FetchEntities(const EntityQuery& query, const StorageAccount& account,
                       const Channel& channel, Secrets& secrets, TemporaryFile& lines,
                       Schema& columns) {
  std::string address =
      fmt::format("{}/{}()?$top=1000", account.address, EncodePercents(query.table));
  if (!query.filter.empty()) address += "&$filter=" + EncodePercents(query.filter);
  if (!account.signature.empty()) address += '&' + account.signature;
  columns = {{.name = "PartitionKey", .holds = Type()},
             {.name = "RowKey", .holds = Type()},
             {.name = "Timestamp", .holds = Type{.kind = Kind::kDateTime}}};
  // A page may be empty though more are to come.
  for (std::string next;;) {
    const HttpResponse response = HAUL_TRY(Get(address + next, account, channel, secrets));
    const bool lacks_table =
        response.status == kNotFound && response.body.contains("TableNotFound");
    if (lacks_table && query.may_lack_table && next.empty()) return {};
    if (!response.is_success()) return Refusal(response, kFailed, response.Text());
    const Json page = Json::parse(response.body, nullptr, false);
    const Json* entities = FindMember(page, "value");
    if (entities == nullptr || !entities->is_array() ||
        !std::ranges::all_of(*entities, &Json::is_object)) {
      return Refusal(response, kFailed, "it is not a page of entities");
    }
    std::string text;
    for (const Json& entity : *entities) text += Dump(RowOf(entity, columns)) + '\n';
    HAUL_TRY(lines.Append(text));
    const std::string last = std::exchange(next, ContinuationOf(response));
    if (next.empty()) return {};
    if (next == last) return Refusal(response, kFailed, "it gives the same page again");
  }
}

}  // namespace haul
