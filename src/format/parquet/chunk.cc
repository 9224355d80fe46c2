#include "format/parquet/chunk.h"

namespace haul::pq {
namespace {

constexpr std::size_t kAbsent = SIZE_MAX;

template <typename T>
void Append(const T& value, std::string& to) {
  to.append(reinterpret_cast<const char*>(&value), sizeof value);
}

std::string Take(std::size_t size, std::string_view& from) {
  const std::string_view taken = from.substr(0, size);
  from.remove_prefix(size);
  return std::string(taken);
}

template <typename T>
T Take(std::string_view& from) {
  return Load<T>(Take(sizeof(T), from).data());
}

}  // namespace

void ChunkSummary::AppendTo(std::string& metadata) const {
  Append(counts, metadata);
  Append(extremes ? extremes->min.size() : kAbsent, metadata);
  if (!extremes) return;
  Append(extremes->max.size(), metadata);
  metadata += extremes->min + extremes->max;
}

ChunkSummary ChunkSummary::TakeFrom(std::string_view& metadata) {
  ChunkSummary summary{.counts = Take<Counts>(metadata)};
  const auto min_size = Take<std::size_t>(metadata);
  if (min_size == kAbsent) return summary;
  const auto max_size = Take<std::size_t>(metadata);
  summary.extremes = {.min = Take(min_size, metadata), .max = Take(max_size, metadata)};
  return summary;
}

}  // namespace haul::pq
