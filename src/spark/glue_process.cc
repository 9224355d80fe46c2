#include "spark/glue_process.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <nlohmann/json.hpp>

#include <array>
#include <csignal>
#include <cstdlib>

#include "base/environment.h"
#include "base/subprocess.h"
#include "store/descriptor.h"

namespace haul {
namespace {

#ifdef __clang__
#pragma clang diagnostic ignored "-Wc23-extensions"
#endif
constexpr auto kGlue = std::to_array<char>({
#embed "glue.py" suffix(, 0)
});

/// Runs add to the log, until one finds it longer than this.
constexpr std::uintmax_t kLongestLog = 16 << 20;

/// The one that Spark's own scripts would choose.
std::string Python() {
  for (const char* variable : {"PYSPARK_DRIVER_PYTHON", "PYSPARK_PYTHON"}) {
    if (std::string python = Environment(variable); !python.empty()) return python;
  }
  return "python3";
}

Result<Descriptor> OpenLog(const std::filesystem::path& file) {
  std::error_code error;
  std::filesystem::create_directories(file.parent_path(), error);
  const bool is_long = std::filesystem::file_size(file, error) > kLongestLog;
  return Descriptor::Open(file, O_WRONLY | O_CREAT | O_APPEND | (is_long ? O_TRUNC : 0));
}

}  // namespace

Result<std::unique_ptr<GlueProcess>> GlueProcess::Start(const std::filesystem::path& log_file) {
  const Descriptor log = HAUL_TRY(OpenLog(log_file));
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    return SystemFailure("start it", Python());
  }
  const auto [ours, theirs] = ends;
  // With -P, no file in the working folder can pass for a module.
  Result<pid_t> id =
      StartProgram({Python(), "-P", "-c", kGlue.data()}, ".", {theirs, theirs, log.number()});
  close(theirs);
  if (id) return std::make_unique<GlueProcess>(*id, ours);
  close(ours);
  id.error().remedy = "--spark needs a Python with pyspark. PYSPARK_PYTHON can name it.";
  return Fail(id.error());
}

GlueProcess::GlueProcess(pid_t id, int socket)
    : id_(id), socket_(socket), lines_(fdopen(socket, "r")) {}

GlueProcess::~GlueProcess() {
  kill(-id_, SIGTERM);  // On this, a JVM still clears its temporary files.
  waitpid(id_, nullptr, 0);
  std::ignore = std::fclose(lines_);
}

void GlueProcess::Send(const Json& message) {
  const std::string line = Dump(message) + '\n';
  const std::scoped_lock lock(sending_);
  for (std::string_view rest = line; !rest.empty();) {
    const ssize_t sent = send(socket_, rest.data(), rest.size(), MSG_NOSIGNAL);
    if (sent < 0) return;
    rest.remove_prefix(static_cast<std::size_t>(sent));
  }
}

std::optional<Json> GlueProcess::Receive() {
  char* line = nullptr;
  std::size_t room = 0;
  const ssize_t size = getline(&line, &room, lines_);
  const std::unique_ptr<char, decltype(&std::free)> owner(line, &std::free);
  if (size <= 0) return std::nullopt;
  // A Python's start-up files may print what they like.
  const Json message = ParseJson({line, static_cast<std::size_t>(size)}).value_or(nullptr);
  return message.is_object() ? message : Json::object();
}

void GlueProcess::CloseInput() const { shutdown(socket_, SHUT_WR); }

void GlueProcess::CloseOutput() const { shutdown(socket_, SHUT_RD); }

}  // namespace haul
