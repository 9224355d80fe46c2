#include "net/gate.h"

#include <arpa/inet.h>
#include <fmt/format.h>

#include "base/text.h"

namespace haul {

bool IsLoopback(const std::string& host) {
  // libcurl answers for this name itself, whatever the resolver would say.
  if (host == "localhost" || host == "[::1]") return true;
  in_addr address{};
  return host.starts_with("127.") && inet_pton(AF_INET, host.c_str(), &address) == 1;
}

Result<> CheckGate(const std::string& host, bool is_live) {
  if (is_live || IsLoopback(host)) return {};
  return Fail({.fault = Fault::kNeedsCredential,
               .code = "LiveNotAllowed",
               .message = fmt::format("the host {} is not this machine", Quote(host)),
               .remedy = "Pass --live to reach it, or stand something in for it with bindings."});
}

}  // namespace haul
