#include "cli/serve_command.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/rand.h>

#include <array>
#include <thread>

#include "base/environment.h"
#include "base/text.h"
#include "cli/check_command.h"
#include "net/gate.h"
#include "server/api.h"

namespace haul {
namespace {

Result<SharedProject> OpenOnlyProject(const ProjectArguments& arguments) {
  Projects projects = HAUL_TRY(OpenProjects(arguments));
  if (projects.size() == 1) return std::move(projects[0]);
  return Node({}, arguments.factory)
      .Invalid("there are several factories here", "Serve each by itself.");
}

Result<std::string> NewToken() {
  std::array<unsigned char, 24> bytes{};
  if (RAND_bytes(bytes.data(), bytes.size()) != 1) {
    return Fail({.fault = Fault::kIo,
                 .message = "the system gives no random numbers",
                 .remedy = "Set HAUL_TOKEN."});
  }
  return fmt::format("{:02x}", fmt::join(bytes, ""));
}

/// `--now` sets the triggers' clock, which then runs on.
Result<Scheduler::Options> TakeSchedulerOptions(ServeArguments& arguments) {
  Scheduler::Options options{
      .poll_period = std::chrono::ceil<std::chrono::milliseconds>(
          std::chrono::duration<double>(arguments.poll_seconds)),
      .warn = [](const std::string& problem) { PrintNotice("warning: " + problem); }};
  if (const std::optional<std::string> now = std::exchange(arguments.project.now, std::nullopt)) {
    options.clock_shift = std::chrono::ceil<std::chrono::seconds>(HAUL_TRY(ParseInstant(*now)) -
                                                                  std::chrono::system_clock::now());
  }
  return options;
}

Result<> Serve(ServeArguments& arguments) {
  const Cancellation stopping = CancelOnSignals();
  const bool has_own_clock = arguments.project.now.has_value();
  Scheduler::Options options = HAUL_TRY(TakeSchedulerOptions(arguments));
  const ProjectArguments& project = arguments.project;
  LiveFactory factory({project.factory, project.bindings_file.value_or("")},
                      std::bind_front(OpenOnlyProject, project));
  HAUL_TRY(factory.Current());
  const std::shared_ptr<History> history = HAUL_TRY(History::Open(StateFolder()));
  Runner runner(factory, *history, project.ToJson(), StateFolder());
  // A trial must not count as the windows' real runs.
  Json identity = project.ToJson();
  identity.erase("live");
  if (has_own_clock) identity["now"] = true;
  Scheduler scheduler(factory, runner, HAUL_TRY(Ledger::Open(StateFolder(), Dump(identity))),
                      std::move(options));

  Listening& listening = arguments.listening;
  const std::string given_token = Environment("HAUL_TOKEN");
  listening.token = given_token.empty() ? HAUL_TRY(NewToken()) : given_token;
  const Services services = {.factory = factory,
                             .runner = runner,
                             .scheduler = scheduler,
                             .check = std::bind_front(CheckReport, project)};
  const std::unique_ptr<Listener> listener = HAUL_TRY(Listener::Start(listening, services));
  PrintResult(fmt::format("Serving {}/{}", listener->url(),
                          given_token.empty() ? "#token=" + listening.token : ""));

  const std::jthread watcher([&] { scheduler.WatchFiles(stopping); });
  scheduler.Run(stopping);
  if (runner.size() > 0) {
    PrintNotice(fmt::format("Waiting for {} to end. A second signal stops at once.",
                            Count(static_cast<std::int64_t>(runner.size()), "run")));
  }
  runner.Drain();
  return {};
}

}  // namespace

ExitStatus ServeCommand(ServeArguments arguments) {
  const Listening& listening = arguments.listening;
  if (listening.certificate_file.empty() && !IsLoopback(listening.host) &&
      listening.host != "::1") {
    PrintNotice(
        "warning: Without --certificate, the token crosses the network as plain text, unless a "
        "proxy in front has TLS.");
  }
  return Conclude(Serve(arguments));
}

}  // namespace haul
