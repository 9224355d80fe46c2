#pragma once

#include <string>

namespace haul {

/// `text`, with U+FFFD for each byte that is not UTF-8.
std::string ValidUtf8(std::string text);

}  // namespace haul
