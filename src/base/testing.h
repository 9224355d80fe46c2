#pragma once

// For tests only.

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>
#include <stdexcept>
#include <string>

#include "base/error.h"
#include "base/text.h"

namespace haul {

/// The value of a result that must have one.
template <typename T>
T Must(Result<T> result) {
  if (!result) throw std::runtime_error(result.error().Describe());
  return *std::move(result);
}

/// The same numbers on every run.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}

  std::uint64_t Bits() { return engine_(); }
  std::size_t Below(std::size_t limit) { return engine_() % limit; }

  /// Up to `most` of `pieces`, joined.
  std::string Text(std::size_t most, const std::vector<std::string>& pieces) {
    std::string text;
    for (std::size_t count = Below(most + 1); count > 0; --count) {
      text += pieces[Below(pieces.size())];
    }
    return text;
  }

 private:
  std::mt19937_64 engine_;
};

class TemporaryFolder {
 public:
  TemporaryFolder() { std::filesystem::create_directories(path_); }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  void Put(const std::string& name, std::string_view bytes) const {
    std::filesystem::create_directories((path_ / name).parent_path());
    std::ofstream(path_ / name, std::ios::binary) << bytes;
  }

  [[nodiscard]] std::string Get(const std::string& name) const {
    std::ostringstream bytes;
    bytes << std::ifstream(path_ / name, std::ios::binary).rdbuf();
    return bytes.str();
  }

  [[nodiscard]] bool Has(const std::string& name) const {
    return std::filesystem::exists(path_ / name);
  }

 private:
  std::filesystem::path path_ = std::filesystem::temp_directory_path() / ("haul-test-" + NewGuid());
};

}  // namespace haul
