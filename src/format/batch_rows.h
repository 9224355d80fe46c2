#pragma once

#include <algorithm>
#include <cstddef>

namespace haul {

/// How many rows of `columns` make a batch, where about `values` fit in a core's cache.
inline std::size_t BatchRows(std::size_t columns, std::size_t values) {
  // With so many, no batch stays in the cache. Longer ones then spread the cost of each column's
  // return to it, as far as memory allows.
  constexpr std::size_t kManyColumns = 128;
  constexpr std::size_t kMostValues = 256 << 10;
  if (columns >= kManyColumns) return std::clamp(kMostValues / columns, 64UZ, 256UZ);
  return std::max(values / std::max(columns, 1UZ), 64UZ);
}

}  // namespace haul
