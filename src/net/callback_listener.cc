#include "net/callback_listener.h"

#include <fmt/format.h>

#include <future>
#include <mutex>
#include <thread>

#include "base/text.h"
#include "net/http_server.h"

namespace haul {
namespace {

constexpr auto kHost = "127.0.0.1";
constexpr std::chrono::milliseconds kCancellationCheckPeriod(50);

class HttpListener final : public CallbackListener {
 public:
  HttpListener() {
    server_.new_task_queue = [] { return new httplib::ThreadPool(2); };
    server_.set_socket_options([](socket_t /*socket*/) {});  // By default it shares its port.
    server_.set_keep_alive_max_count(1);
    server_.set_payload_max_length(kMostBodyBytes);
    server_.Post(path_, [this](const httplib::Request& request, httplib::Response& response) {
      response.status = httplib::Conflict_409;
      std::call_once(first_call_, [&] {
        response.status = httplib::OK_200;
        body_.set_value(request.body);
      });
    });
  }

  ~HttpListener() override { server_.stop(); }

  bool Listen() {
    port_ = server_.bind_to_any_port(kHost);
    if (port_ < 0) return false;
    thread_ = std::jthread([this] { server_.listen_after_bind(); });
    server_.wait_until_ready();  // Until then, stop() would be lost.
    return true;
  }

  [[nodiscard]] std::string url() const override {
    return fmt::format("http://{}:{}{}", kHost, port_, path_);
  }

  Result<std::optional<std::string>> Await(Cancellation::Clock::duration patience,
                                           const Cancellation& cancellation) override {
    const auto deadline = Cancellation::Clock::now() + patience;
    while (arrival_.wait_for(kCancellationCheckPeriod) != std::future_status::ready) {
      HAUL_TRY(cancellation.Check());
      if (Cancellation::Clock::now() >= deadline) return std::nullopt;
    }
    return arrival_.get();
  }

 private:
  std::string path_ = "/callback/" + NewGuid();
  int port_ = -1;
  std::once_flag first_call_;
  std::promise<std::string> body_;
  std::shared_future<std::string> arrival_ = body_.get_future();
  httplib::Server server_;
  std::jthread thread_;  // Last, so that it ends before what it uses.
};

}  // namespace

Result<std::unique_ptr<CallbackListener>> CallbackListener::Start() {
  auto listener = std::make_unique<HttpListener>();
  if (listener->Listen()) return listener;
  return Fail({.fault = Fault::kIo,
               .code = "CallbackUnavailable",
               .message = fmt::format("cannot listen for the callback on {}", kHost)});
}

}  // namespace haul
