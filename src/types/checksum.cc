#include "types/checksum.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <cmath>
#include <numeric>

#include "types/nested_text.h"

namespace haul {
namespace {

template <typename Value, typename Hash>
[[gnu::flatten]] void HashEach(const Column& column, std::uint64_t* hashes, Hash hash) {
  std::ranges::transform(column.values<Value>(), hashes, hash);
}

}  // namespace

Checksums& Checksums::operator+=(const Checksums& more) {
  rows += more.rows;
  whole_rows += more.whole_rows;
  columns.resize(std::max(columns.size(), more.columns.size()));
  std::ranges::transform(more.columns, columns, columns.begin(), std::plus());
  return *this;
}

Checksummer::Checksummer(Schema schema, bool empty_is_null)
    : schema_(std::move(schema)), empty_is_null_(empty_is_null) {}

void Checksummer::Add(const Batch& batch, Checksums& sums) {
  sums.columns.resize(schema_.size());
  std::uint64_t* const rows = rows_.Resize(batch.rows);
  std::fill_n(rows, batch.rows, 0);
  for (std::size_t i = 0; i < schema_.size(); ++i) {
    const Column& column = batch.columns[i];
    // Each column has its own seed, so that a row's sum depends on which value stands where.
    HashValues(schema_[i].type, column, i);
    sums.columns[i] += std::reduce(hashes_.begin(), hashes_.end());
    const std::uint64_t* hash = hashes_.data();
    std::uint64_t* row = rows;
    for (const std::uint8_t is_present : column.present) {
      *row++ += *hash & (0 - std::uint64_t{is_present});
      hash += is_present;
    }
  }
  for (const std::uint64_t& row : rows_) sums.whole_rows += XXH3_64bits(&row, sizeof row);
  sums.rows += static_cast<std::int64_t>(batch.rows);
}

void Checksummer::HashValues(const Type& type, const Column& column, std::uint64_t seed) {
  const auto hash_bits = [seed](const auto& value) {
    return XXH3_64bits_withSeed(&value, sizeof value, seed);
  };
  const auto hash_text = [seed, shortest = empty_is_null_ ? 1UZ : 0UZ](std::string_view text) {
    return text.size() < shortest ? 0 : XXH3_64bits_withSeed(text.data(), text.size(), seed);
  };
  std::uint64_t* const hashes = hashes_.Resize(column.count);
  std::vector<Flaw> none;
  switch (type.storage()) {
    case Storage::kInt64:
      return HashEach<std::int64_t>(column, hashes, hash_bits);
    case Storage::kInt128:
      return HashEach<Int128>(column, hashes, hash_bits);
    case Storage::kDouble:
      return HashEach<double>(column, hashes, [&](double value) {
        return hash_bits(std::isnan(value) ? double{NAN} : value);
      });
    case Storage::kMoment:  // The instant, as no sink keeps an offset except in text.
      return HashEach<Moment>(column, hashes, [&](const Moment& moment) {
        return hash_bits(Moment{.seconds = moment.seconds, .nanos = moment.nanos});
      });
    case Storage::kText:
      if (type.kind != Kind::kJson) return HashEach<std::string_view>(column, hashes, hash_text);
      return HashEach<std::string_view>(column, hashes, [&](std::string_view json) {
        return json == "null" ? 0 : hash_text(json);
      });
    case Storage::kNested:
      NestedWriter()(column, json_, none);
      return HashEach<std::string_view>(json_.View(column.count), hashes, hash_text);
  }
}

}  // namespace haul
