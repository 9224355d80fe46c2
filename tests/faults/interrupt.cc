// Preloaded into haul, this counts the calls that change files, and interferes with one of them.
//
//   INTERRUPT_AT    which call, from 1
//   INTERRUPT_CALL  if not empty, only calls of this name count
//   INTERRUPT_WITH  kill    the process dies before the call
//                   enospc  the call fails, as on a full disk
//                   pause   the calling thread waits for the end of standard input
//                   flip    a write has one bit flipped, and reports success
//                   short   a write loses its second half, and reports success
//
// It says on standard error when it acts, so that a test knows when it has run out of steps.

#include <dlfcn.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>
#include <tuple>

namespace {

const char* Setting(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing sets any.
  return value == nullptr ? "" : value;
}

template <typename... Arguments>
auto Original(const char* name) {
  return reinterpret_cast<int (*)(Arguments...)>(dlsym(RTLD_NEXT, name));
}

ssize_t OriginalWrite(int file, const void* bytes, std::size_t size) {
  return reinterpret_cast<decltype(&write)>(dlsym(RTLD_NEXT, "write"))(file, bytes, size);
}

bool IsDue(std::string_view call) {
  static std::atomic<std::int64_t> calls = 0;
  const std::string_view counted = Setting("INTERRUPT_CALL");
  if (!counted.empty() && counted != call) return false;
  return ++calls == std::strtoll(Setting("INTERRUPT_AT"), nullptr, 10);
}

/// Counts a call. If its turn has come, kills or pauses as asked, and returns the action's name.
std::string_view Step(std::string_view call) {
  if (!IsDue(call)) return "";
  const std::string notice = "interrupt: " + std::string(call) + '\n';
  OriginalWrite(STDERR_FILENO, notice.data(), notice.size());
  const std::string_view action = Setting("INTERRUPT_WITH");
  if (action == "kill") std::ignore = std::raise(SIGKILL);
  if (char byte = 0; action == "pause") std::ignore = read(STDIN_FILENO, &byte, 1);
  return action;
}

int NoSpace() {
  errno = ENOSPC;
  return -1;
}

template <typename... Arguments>
int Intercept(const char* call, Arguments... arguments) {
  return Step(call) == "enospc" ? NoSpace() : Original<Arguments...>(call)(arguments...);
}

bool IsDataFile(int file) {
  struct stat status{};
  return file > STDERR_FILENO && fstat(file, &status) == 0 && S_ISREG(status.st_mode);
}

}  // namespace

// NOLINTBEGIN(readability-*): the C library chose these names.
#pragma GCC visibility push(default)
extern "C" {

ssize_t write(int file, const void* bytes, std::size_t size) {
  const std::string_view action = size > 0 && IsDataFile(file) ? Step("write") : "";
  if (action == "enospc") return NoSpace();
  if (action != "flip" && action != "short") return OriginalWrite(file, bytes, size);
  std::string damaged(static_cast<const char*>(bytes), size);
  if (action == "flip") {
    damaged[size / 2] ^= 1;
  } else {
    damaged.resize(size / 2);
  }
  return OriginalWrite(file, damaged.data(), damaged.size()) < 0 ? -1 : static_cast<ssize_t>(size);
}

int chmod(const char* path, mode_t mode) noexcept { return Intercept("chmod", path, mode); }
int fdatasync(int file) { return Intercept("fdatasync", file); }
int fsync(int file) { return Intercept("fsync", file); }
int mkdir(const char* path, mode_t mode) noexcept { return Intercept("mkdir", path, mode); }
int remove(const char* path) noexcept { return Intercept("remove", path); }
int rename(const char* from, const char* to) noexcept { return Intercept("rename", from, to); }
int rmdir(const char* path) noexcept { return Intercept("rmdir", path); }
int syncfs(int file) noexcept { return Intercept("syncfs", file); }
int unlink(const char* path) noexcept { return Intercept("unlink", path); }
int unlinkat(int folder, const char* path, int flags) noexcept {
  return Intercept("unlinkat", folder, path, flags);
}

}  // extern "C"
#pragma GCC visibility pop
// NOLINTEND(readability-*)
