#include "store/remote.h"

#include <fmt/format.h>

#include "net/gate.h"
#include "net/sign_in.h"
#include "store/local_store.h"

namespace haul {

Result<std::size_t> ConnectionLimit(const StoreUse& use, std::size_t usual) {
  constexpr std::int64_t kMostConnections = 256;
  std::int64_t limit = 0;
  for (const Node& owner : {use.settings["storeSettings"], use.settings}) {
    if (limit == 0) limit = HAUL_TRY(owner["maxConcurrentConnections"].IntegerOr(0, 0));
  }
  return limit == 0 ? usual : static_cast<std::size_t>(std::min(limit, kMostConnections));
}

Result<Channel> ChannelFor(const StoreRequest& request) {
  const std::size_t limit = HAUL_TRY(ConnectionLimit(request.use, Channel::kUsualConnections));
  return Channel(request.access.bindings.is_live, request.access.cancellation, limit);
}

Result<> CheckStoreGate(const std::string& host, const Node& where, const StoreRequest& request) {
  Result<> passed = Within(where.where(), CheckGate(host, request.access.bindings.is_live));
  if (!passed && !request.service.is_bound) {
    passed.error().remedy = "Pass --live to reach it, or --local DIR to stand a folder in for it.";
  }
  return passed;
}

std::unexpected<Error> LacksCredential(std::string_view property, const StoreRequest& request) {
  std::unexpected<Error> lack = LacksCredential(property, request.properties, request.service);
  if (!request.service.is_bound) {
    lack.error().remedy += " Or pass --local DIR to stand a folder in for the store.";
  }
  return lack;
}

std::shared_ptr<Store> UnknownStore(const StoreRequest& request) {
  return OpenLocalStore(fmt::format("{{{}}}", request.service.name));
}

}  // namespace haul
