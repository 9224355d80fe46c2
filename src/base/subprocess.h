#pragma once

#include <sys/types.h>

#include <array>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "base/cancellation.h"

namespace haul {

struct Finished {
  int status = 0;  ///< As a shell gives it: 128 plus the number of a signal.
  std::string output;
  std::string errors;  ///< The end of its standard error.
};

/// Starts a program, with no shell, as the leader of a new process group. `streams` become its
/// standard input, output and error.
Result<pid_t> StartProgram(std::vector<std::string> command, const std::filesystem::path& folder,
                           const std::array<int, 3>& streams);

/// Runs a program, with no shell. If cancelled, or if its output grows past `most_output`, it is
/// killed along with its children.
Result<Finished> RunProgram(const std::vector<std::string>& command,
                            const std::filesystem::path& folder, std::string_view input,
                            std::size_t most_output, const Cancellation& cancellation);

}  // namespace haul
