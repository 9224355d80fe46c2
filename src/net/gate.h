#pragma once

// A first try must never write to production: without --live, haul stays on this machine.

#include <string>

#include "base/error.h"

namespace haul {

/// Judges by spelling, as Url::host() gives it. No name is looked up, since a lookup already tells
/// the network something, and the next one may have another answer.
bool IsLoopback(const std::string& host);

/// Fails with kNeedsCredential if `host` may not be reached.
Result<> CheckGate(const std::string& host, bool is_live);

}  // namespace haul
