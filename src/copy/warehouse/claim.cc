#include "copy/warehouse/claim.h"

#include <fmt/format.h>
#include <unistd.h>

#include <charconv>
#include <chrono>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <mutex>
#include <ranges>
#include <set>
#include <vector>

#include "base/text.h"

namespace haul::warehouse {
namespace {

constexpr std::chrono::seconds kLongestLoad = std::chrono::days(7);

struct OwnClaims {
  std::mutex mutex;
  std::set<std::string, std::less<>> names;
  std::uint64_t made = 0;
};

OwnClaims& Own() {
  static OwnClaims own;
  return own;
}

/// The same for all processes that know each other by the same ids.
std::uint64_t Machine() {
  static const std::uint64_t kMachine = [] {
    std::string boot;
    std::ifstream("/proc/sys/kernel/random/boot_id") >> boot;
    std::error_code error;
    const std::string space = std::filesystem::read_symlink("/proc/self/ns/pid", error);
    return std::hash<std::string>()(boot.empty() || error ? NewGuid() : boot + space);
  }();
  return kMachine;
}

std::uint64_t Now() {
  using std::chrono::system_clock;
  return static_cast<std::uint64_t>(system_clock::to_time_t(system_clock::now()));
}

/// None unless all its parts are hexadecimal.
std::vector<std::uint64_t> NumbersIn(std::string_view text) {
  std::vector<std::uint64_t> numbers;
  for (const auto part : std::views::split(text, '_')) {
    const auto [end, error] = std::from_chars(part.begin(), part.end(), numbers.emplace_back(), 16);
    if (error != std::errc() || end != part.end()) return {};
  }
  return numbers;
}

std::string Spelt(std::uint64_t time, std::uint64_t machine, std::uint64_t process,
                  std::uint64_t number) {
  return fmt::format("{}{:08x}_{:016x}_{:x}_{:x}", Claim::kPrefix, time, machine, process, number);
}

}  // namespace

bool Claim::HasEnded(std::string_view name) {
  if (!name.starts_with(kPrefix)) return false;
  const std::vector<std::uint64_t> parts = NumbersIn(name.substr(kPrefix.size()));
  // A user's `haul_2026_01_02_03` is no claim.
  if (parts.size() != 4 || Spelt(parts[0], parts[1], parts[2], parts[3]) != name) return false;
  const auto process = static_cast<pid_t>(parts[2]);
  if (parts[1] == Machine() && process == getpid()) {
    const std::scoped_lock lock(Own().mutex);
    return !Own().names.contains(name);
  }
  if (parts[1] == Machine() && kill(process, 0) != 0 && errno == ESRCH) return true;
  return parts[0] < Now() - kLongestLoad.count();
}

Claim::Claim() {
  const std::scoped_lock lock(Own().mutex);
  name_ = Spelt(Now(), Machine(), static_cast<std::uint64_t>(getpid()), Own().made++);
  Own().names.insert(name_);
}

Claim::~Claim() {
  const std::scoped_lock lock(Own().mutex);
  Own().names.erase(name_);
}

}  // namespace haul::warehouse
