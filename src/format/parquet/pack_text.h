#pragma once

#include <span>
#include <string_view>

namespace haul::pq {

/// Copies texts that are not padded side by side into padded memory, and points `copies` at them.
void PackTexts(std::span<const std::string_view> texts, char* to, std::string_view* copies);

}  // namespace haul::pq
