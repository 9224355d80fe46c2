#pragma once

#include <memory>

#include "base/cancellation.h"
#include "net/http_message.h"

namespace haul {

/// Sends requests, and keeps their connections for the next. Used by one thread at a time.
class HttpClient {
 public:
  static constexpr int kMostRedirects = 10;

  explicit HttpClient(bool is_live);

  /// Follows redirects, each through the gate. An answer of any status is a success; having none
  /// is kIo, unless `cancellation` is the cause.
  Result<HttpResponse> Send(HttpRequest request, const Cancellation& cancellation);

 private:
  Result<HttpResponse> Exchange(const HttpRequest& request, const Cancellation& cancellation);

  bool is_live_;
  std::shared_ptr<void> connections_;  // libcurl's multi handle.
};

}  // namespace haul
