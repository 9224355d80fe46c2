#include "base/subprocess.h"

#include <fmt/format.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "base/text.h"

namespace haul {
namespace {

constexpr std::size_t kErrorsKept = 2000;

/// Unlike a pipe, it never fills, so neither side waits for the other.
class MemoryFile {
 public:
  MemoryFile() = default;
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile() { close(number); }

  [[nodiscard]] std::size_t Size() const {
    struct stat status{};
    return fstat(number, &status) == 0 ? static_cast<std::size_t>(status.st_size) : 0;
  }

  [[nodiscard]] std::string Last(std::size_t most) const {
    std::string text(std::min(Size(), most), '\0');
    std::ignore = pread(number, text.data(), text.size(), static_cast<off_t>(Size() - text.size()));
    return text;
  }

  const int number = memfd_create("haul", MFD_CLOEXEC);
};

Error Failure(const std::string& program, const std::string& message) {
  return {
      .fault = Fault::kIo, .code = "CommandFailed", .where = Quote(program), .message = message};
}

}  // namespace

Result<pid_t> StartProgram(std::vector<std::string> command, const std::filesystem::path& folder,
                           const std::array<int, 3>& streams) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int i = 0; const int stream : streams)
    posix_spawn_file_actions_adddup2(&actions, stream, i++);
  posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
  std::vector<char*> arguments;
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);

  // haul blocks and ignores some signals, which a child would inherit.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETPGROUP);
  pid_t child = 0;
  const int error =
      posix_spawnp(&child, arguments[0], &actions, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0)
    return Fail(Failure(command[0], "cannot start it: " + std::system_category().message(error)));
  return child;
}

Result<Finished> RunProgram(const std::vector<std::string>& command,
                            const std::filesystem::path& folder, std::string_view input,
                            std::size_t most_output, const Cancellation& cancellation) {
  using namespace std::chrono_literals;
  const std::array<MemoryFile, 3> streams;
  const auto& [in, out, errors] = streams;
  if (pwrite(in.number, input.data(), input.size(), 0) != std::ssize(input)) {
    return Fail(Failure(command[0], "there is no room for its input"));
  }
  const pid_t child =
      HAUL_TRY(StartProgram(command, folder, {in.number, out.number, errors.number}));
  int status = 0;
  Result<> going;
  for (auto pause = 1ms; true; pause = std::min(pause + 1ms, 50ms)) {
    const bool has_ended = waitpid(child, &status, going ? WNOHANG : 0) != 0;
    if (going && std::max(out.Size(), errors.Size()) > most_output) {
      going = Fail(Failure(command[0],
                           "it printed more than " + ByteSize(static_cast<double>(most_output))));
    }
    if (has_ended) break;
    if (going) going = cancellation.Sleep(pause);
    if (!going) kill(-child, SIGKILL);
  }
  HAUL_TRY(going);
  return Finished{.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
                  .output = out.Last(most_output),
                  .errors = errors.Last(kErrorsKept)};
}

}  // namespace haul
