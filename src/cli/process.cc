#include "cli/process.h"

#include <pthread.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include "base/environment.h"
#include "database/connector.h"
#include "table/azure/connector.h"

namespace haul {
namespace {

void PrintLine(std::string_view text, std::FILE* stream) {
  std::string line(text);
  for (char& c : line) {
    if (static_cast<unsigned char>(c) < ' ' && c != '\n' && c != '\t') c = '?';
  }
  line += '\n';
  // A reader that has gone away is no reason to stop a copy.
  std::ignore = std::fwrite(line.data(), 1, line.size(), stream);
  std::ignore = std::fflush(stream);
}

}  // namespace

Cancellation CancelOnSignals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction inherited{};
    sigaction(number, nullptr, &inherited);
    if (number != SIGHUP || inherited.sa_handler != SIG_IGN) sigaddset(&signals, number);  // nohup
  }
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  // These would kill the process, where a failed write says what happened.
  for (const int number : {SIGPIPE, SIGXFSZ}) std::ignore = std::signal(number, SIG_IGN);
  const std::stop_source source;
  std::thread([signals, source] {
    int number = 0;
    sigwait(&signals, &number);
    source.request_stop();
    sigwait(&signals, &number);
    std::_Exit(static_cast<int>(ExitStatus::kCancelled));
  }).detach();
  return Cancellation(source.get_token());
}

std::filesystem::path StateFolder() {
  if (const std::string home = Environment("HAUL_HOME"); !home.empty()) {
    return std::filesystem::absolute(home);
  }
  if (const std::string state = Environment("XDG_STATE_HOME"); !state.empty()) {
    return std::filesystem::absolute(state) / "haul";
  }
  return std::filesystem::absolute(std::filesystem::path(Environment("HOME")) /
                                   ".local/state/haul");
}

Connectors AllConnectors() {
  return {
      .stores = FileStoreConnectors(),
      .formats = {DelimitedTextConnector(), ParquetConnector(), JsonConnector(), ExcelConnector(),
                  XmlConnector(), OrcConnector(), AvroConnector(), BinaryConnector()},
      .tables = {RestConnector(), AzureTableConnector(), DataverseConnector("Dynamics"),
                 DataverseConnector("DynamicsCrm"), DataverseConnector("CommonDataServiceForApps")},
      .databases = AllDatabaseConnectors()};
}

void PrintResult(std::string_view text) { PrintLine(text, stdout); }

void PrintNotice(std::string_view text) { PrintLine(text, stderr); }

ExitStatus Conclude(const Result<>& done) {
  if (done) return ExitStatus::kSucceeded;
  PrintNotice("haul: " + done.error().Describe());
  return done.error().fault == Fault::kIo ? ExitStatus::kFailed : ExitStatus::kRefused;
}

}  // namespace haul
