#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "server/runner.h"
#include "server/triggers/scheduler.h"

namespace haul {

struct ApiRequest {
  std::string method;
  std::string path;  ///< Decoded.
  std::map<std::string, std::string> query;
  std::string body;
};

/// What the API serves. It all outlives the server.
struct Services {
  LiveFactory& factory;
  Runner& runner;
  Scheduler& scheduler;
  std::function<Result<Json>()> check;
};

/// ADF's REST API under its own paths, and below `haul/` there, what the monitor page needs more.
/// Fails with kNotFound or kMissing for what is not there, and kIo for what cannot be done now.
Result<Json> Answer(const ApiRequest& request, const Services& services);

}  // namespace haul
