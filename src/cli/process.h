#pragma once

// What all commands share.

#include <cstdint>
#include <filesystem>
#include <string_view>

#include "base/cancellation.h"
#include "copy/definition.h"

namespace haul {

enum class ExitStatus : std::uint8_t {
  kSucceeded = 0,
  kFailed = 1,
  kRefused = 2,
  kCancelled = 130
};

/// Makes Ctrl-C, SIGTERM and SIGHUP cancel; a second one ends the process at once.
/// Call it once, before any thread starts.
Cancellation CancelOnSignals();

/// `$HAUL_HOME`, or `haul` in the XDG state folder.
std::filesystem::path StateFolder();

Connectors AllConnectors();

/// Each writes a line. Control characters in it, which users' data may bring, are made harmless.
void PrintResult(std::string_view text);
void PrintNotice(std::string_view text);

/// Prints the error of a command, if it has one, and gives its exit status.
ExitStatus Conclude(const Result<>& done);

}  // namespace haul
