#include "server/listener.h"

#include <fmt/format.h>
#include <openssl/crypto.h>

#include <algorithm>
#include <thread>

#include "base/text.h"
#include "net/gate.h"
#include "net/http_server.h"
#include "server/api.h"
#include "server/page.h"

namespace haul {
namespace {

using httplib::Request;
using httplib::Response;
using Handling = httplib::Server::HandlerResponse;

constexpr std::size_t kMostBodyBytes = 1 << 20;
constexpr std::size_t kThreads = 32;

const httplib::Headers kHeaders = {
    {"Content-Security-Policy",
     "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self'; "
     "frame-ancestors 'none'; base-uri 'none'; form-action 'none'"},
    {"X-Content-Type-Options", "nosniff"},
    {"Referrer-Policy", "same-origin"},
    {"Cache-Control", "no-store"}};

void Refuse(Response& response, int status, const std::string& code, const std::string& message) {
  response.status = status;
  response.set_content(Dump({{"error", {{"code", code}, {"message", message}}}}),
                       "application/json");
}

int StatusOf(const Error& error) {
  // What a definition lacks is that definition's fault, and says where.
  if (error.fault == Fault::kNotFound || (error.fault == Fault::kMissing && error.where.empty())) {
    return httplib::NotFound_404;
  }
  if (error.code == "TooManyRequests") return httplib::TooManyRequests_429;
  return error.fault == Fault::kIo ? httplib::ServiceUnavailable_503 : httplib::BadRequest_400;
}

std::string WithoutPort(const std::string& authority) {
  return ToLower(authority.ends_with(']') ? authority : authority.substr(0, authority.rfind(':')));
}

class HttpServer final : public Listener {
 public:
  HttpServer(Listening listening, const Services& services)
      : listening_(std::move(listening)),
        services_(services),
        server_(is_secure() ? std::make_unique<httplib::SSLServer>(
                                  listening_.certificate_file.c_str(), listening_.key_file.c_str())
                            : std::make_unique<httplib::Server>()) {
    server_->new_task_queue = [] { return new httplib::ThreadPool(kThreads); };
    // By default it shares its port with any other process that asks.
    server_->set_socket_options([](socket_t socket) {
      const int yes = 1;
      setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
    });
    server_->set_tcp_nodelay(true).set_keep_alive_timeout(2).set_payload_max_length(kMostBodyBytes);
    server_->set_default_headers(kHeaders);
    server_->set_pre_routing_handler([this](const Request& request, Response& response) {
      return Admits(request, response) ? Handling::Unhandled : Handling::Handled;
    });
    const httplib::Server::Handler serve = std::bind_front(&HttpServer::Serve, this);
    server_->Get(".*", serve).Post(".*", serve).Put(".*", serve).Delete(".*", serve);
  }

  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;
  ~HttpServer() override { server_->stop(); }

  Result<> Listen() {
    if (!server_->is_valid()) {
      return Node({}, listening_.certificate_file)
          .Invalid("it is not a certificate that goes with --key");
    }
    const std::string& host = listening_.host;
    const bool is_any = listening_.port == 0;
    if (is_any) listening_.port = server_->bind_to_any_port(host);
    if (is_any ? listening_.port < 0 : !server_->bind_to_port(host, listening_.port)) {
      return Fail({.fault = Fault::kIo,
                   .message = "cannot listen on " + url(),
                   .remedy = "Choose another --port or --host."});
    }
    thread_ = std::jthread([this] { server_->listen_after_bind(); });
    server_->wait_until_ready();  // Until then, stop() would be lost.
    return {};
  }

  [[nodiscard]] std::string url() const override {
    const std::string& host = listening_.host;
    return fmt::format("{}://{}:{}", is_secure() ? "https" : "http",
                       host.contains(':') ? '[' + host + ']' : host, listening_.port);
  }

 private:
  [[nodiscard]] bool is_secure() const { return !listening_.certificate_file.empty(); }

  /// Host and Origin keep the pages of other sites out, also where their name leads here.
  bool Admits(const Request& request, Response& response) const {
    if (request.path == "/health") return true;
    const std::string authority = request.get_header_value("Host");
    const std::string host = WithoutPort(authority);
    const std::string origin = request.get_header_value("Origin");
    if (!IsLoopback(host) && host != WithoutPort(url().substr(url().rfind('/') + 1)) &&
        !std::ranges::any_of(listening_.names, std::bind_front(EqualsIgnoringCase, host))) {
      Refuse(response, httplib::Forbidden_403, "UnknownHost",
             "Start the server with --name for this host.");
    } else if (!origin.empty() && origin != "http://" + authority &&
               origin != "https://" + authority) {
      Refuse(response, httplib::Forbidden_403, "ForeignOrigin",
             "Pages of other sites may not call this server.");
    } else if (PageFileAt(request.path) == nullptr && !HasToken(request)) {
      response.set_header("WWW-Authenticate", "Bearer");
      Refuse(response, httplib::Unauthorized_401, "AuthenticationFailed",
             "Send the server's token as a bearer token.");
    } else {
      return true;
    }
    response.set_header("Connection", "close");  // Its body has not been read.
    return false;
  }

  [[nodiscard]] bool HasToken(const Request& request) const {
    const std::string given = request.get_header_value("Authorization");
    const std::string wanted = "Bearer " + listening_.token;
    return given.size() == wanted.size() &&
           CRYPTO_memcmp(given.data(), wanted.data(), wanted.size()) == 0;
  }

  void Serve(const Request& request, Response& response) const {
    if (const PageFile* file = PageFileAt(request.path)) {
      response.set_content(std::string(file->content), std::string(file->type));
    } else if (request.path == "/health") {
      const bool is_well = services_.factory.Current().has_value();
      response.status = is_well ? httplib::OK_200 : httplib::ServiceUnavailable_503;
      response.set_content(is_well ? "ok\n" : "the factory does not load\n", "text/plain");
    } else if (request.path == "/metrics") {
      Runner& runner = services_.runner;
      response.set_content(fmt::format("# TYPE haul_active_runs gauge\nhaul_active_runs {}\n{}",
                                       runner.size(), runner.meter().Totals()),
                           "text/plain; version=0.0.4");
    } else if (const Result<Json> answer =
                   Answer({.method = request.method,
                           .path = request.path,
                           .query = {request.params.begin(), request.params.end()},
                           .body = request.body},
                          services_);
               !answer) {
      Refuse(response, StatusOf(answer.error()), answer.error().code, answer.error().Describe());
    } else if (!answer->is_null()) {
      response.set_content(Dump(*answer), "application/json");
    }
  }

  Listening listening_;
  const Services& services_;
  std::unique_ptr<httplib::Server> server_;
  std::jthread thread_;  // Last, so that it ends before what it uses.
};

}  // namespace

Result<std::unique_ptr<Listener>> Listener::Start(Listening listening, const Services& services) {
  auto server = std::make_unique<HttpServer>(std::move(listening), services);
  HAUL_TRY(server->Listen());
  return server;
}

}  // namespace haul
