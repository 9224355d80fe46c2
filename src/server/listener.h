#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/error.h"

namespace haul {

struct Services;

struct Listening {
  std::string host = "127.0.0.1";
  int port = 8080;
  std::vector<std::string> names;  ///< For `Host`, beside `host` and those of loopback.
  std::string certificate_file;
  std::string key_file;
  std::string token;
};

/// The HTTP side of the server, which answers from its start until it is destroyed.
class Listener {
 public:
  static Result<std::unique_ptr<Listener>> Start(Listening listening, const Services& services);

  virtual ~Listener() = default;

  [[nodiscard]] virtual std::string url() const = 0;
};

}  // namespace haul
