#pragma once

#include <chrono>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "net/url.h"

namespace haul {

struct HttpHeader {
  std::string name;
  std::string value;

  /// Refuses what would end the header early or start another.
  [[nodiscard]] Result<> Validate() const;

  [[nodiscard]] bool Is(std::string_view other_name) const;
};

/// The value of the first header with this name, in any case. Empty if there is none.
std::string_view FindHeader(std::span<const HttpHeader> headers, std::string_view name);

struct ClientCertificate {
  std::string pkcs12;
  std::string password;
};

struct HttpRequest {
  std::string method = "GET";
  Url url;
  std::vector<HttpHeader> headers;
  std::optional<std::string> body;
  std::optional<ClientCertificate> certificate;
  bool verifies_server = true;
  std::chrono::milliseconds timeout = std::chrono::minutes(1);  ///< For each exchange.
  std::size_t most_response_bytes = 4 << 20;                    ///< Once decompressed.

  /// In place of any header with this name.
  void SetHeader(const std::string& name, std::string value);

  /// Aims it at a place that a server named. Another origin gets no certificate, and no header
  /// but the body's type, and is verified.
  void Retarget(Url location);

  /// Makes it a GET with no body.
  void DropBody();
};

struct HttpResponse {
  Url url;  ///< Of the last redirect.
  int status = 0;
  std::vector<HttpHeader> headers;
  std::string body;

  [[nodiscard]] bool is_success() const { return status >= 200 && status < 300; }

  /// The body in UTF-8, from the charset that `Content-Type` names, with no byte order mark.
  [[nodiscard]] std::string Text() const;
};

}  // namespace haul
