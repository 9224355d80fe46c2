#pragma once

// The calls of the API.

#include <string>
#include <vector>

#include "server/api.h"

namespace haul {

struct ApiCall : Services {
  std::string root;                ///< The path of the factory, as the client has spelt it.
  std::vector<std::string> names;  ///< What stands for each `*` in the route.
  Node query;
  Node body;
};

Result<Json> GetFactory(const ApiCall& call);
Result<Json> ListDefinitions(const ApiCall& call);
Result<Json> GetDefinition(const ApiCall& call);

Result<Json> CreateRun(const ApiCall& call);
Result<Json> GetRun(const ApiCall& call);
Result<Json> CancelRun(const ApiCall& call);
Result<Json> QueryRuns(const ApiCall& call);
Result<Json> QueryActivityRuns(const ApiCall& call);
Result<Json> QueryTriggerRuns(const ApiCall& call);
Result<Json> GetCopyDetails(const ApiCall& call);

inline std::unexpected<Error> NotFound(std::string message) {
  return Fail({.fault = Fault::kNotFound, .code = "NotFound", .message = std::move(message)});
}

}  // namespace haul
