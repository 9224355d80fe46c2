#include "format/parquet/extremes.h"

#include <parquet/schema.h>

#include <bit>
#include <cmath>
#include <limits>

namespace haul::pq {
namespace {

using Text = std::string_view;

constexpr std::size_t kLongestExtreme = 512;

template <typename Number>
class NumberExtremes final : public ExtremesFinder {
 public:
  void Add(Text plain) override {
    Range range = range_;
    for (std::size_t at = 0; at < plain.size(); at += sizeof(Number)) {
      const auto value = Load<Number>(plain.data() + at);
      range.min = value < range.min ? value : range.min;
      range.max = value > range.max ? value : range.max;
      if constexpr (std::is_floating_point_v<Number>) range.has_nan |= std::isnan(value);
    }
    range_ = range;
  }

  std::optional<ChunkSummary::Extremes> Finish() override {
    auto [min, max, has_nan] = std::exchange(range_, {});
    // Readers disagree on where NaN sorts, and would skip row groups that hold it.
    if (min > max || has_nan) return std::nullopt;
    if (min == 0) min = static_cast<Number>(-0.0);
    if (max == 0) max = 0;
    const auto bytes = [](const Number& value) {
      return std::string(reinterpret_cast<const char*>(&value), sizeof value);
    };
    return ChunkSummary::Extremes{.min = bytes(min), .max = bytes(max)};
  }

 private:
  using Limits = std::numeric_limits<Number>;

  struct Range {
    Number min = Limits::has_infinity ? Limits::infinity() : Limits::max();
    Number max = Limits::has_infinity ? -Limits::infinity() : Limits::lowest();
    bool has_nan = false;
  };

  Range range_;
};

class TextExtremes final : public ExtremesFinder {
 public:
  /// With no `length`, each value has its own before it. Signed values are big-endian integers.
  TextExtremes(std::size_t length, bool is_signed)
      : length_(length), sign_bit_(is_signed ? 1ULL << 63 : 0) {}

  void Add(Text plain) override {
    for (const char *at = plain.data(), *end = at + plain.size(); at < end;) {
      const Text value = length_ > 0 ? Text(at, length_) : Text(at + 4, Load<std::uint32_t>(at));
      at = value.data() + value.size();
      const std::uint64_t rank = RankOf(value);
      if (rank <= min_rank_ || rank >= max_rank_) [[unlikely]]
        Consider(value, rank);
    }
  }

  std::optional<ChunkSummary::Extremes> Finish() override {
    min_rank_ = UINT64_MAX;
    max_rank_ = 0;
    auto extremes = std::exchange(extremes_, std::nullopt);
    if (extremes && std::max(extremes->min.size(), extremes->max.size()) > kLongestExtreme) {
      return std::nullopt;
    }
    return extremes;
  }

 private:
  /// The first eight bytes as a number, which settles nearly every comparison.
  [[nodiscard]] std::uint64_t RankOf(Text value) const {
    const std::size_t half_shift = 4 * std::min(value.size(), 8UZ);
    return (std::byteswap(Load<std::uint64_t>(value.data())) &
            ~(UINT64_MAX >> half_shift >> half_shift)) ^
           sign_bit_;
  }

  void Consider(Text value, std::uint64_t rank) {
    if (!extremes_) extremes_ = {.min = std::string(value), .max = std::string(value)};
    if (rank < min_rank_ || (rank == min_rank_ && value < extremes_->min)) extremes_->min = value;
    if (rank > max_rank_ || (rank == max_rank_ && value > extremes_->max)) extremes_->max = value;
    min_rank_ = std::min(min_rank_, rank);
    max_rank_ = std::max(max_rank_, rank);
  }

  std::size_t length_;
  std::uint64_t sign_bit_;
  std::uint64_t min_rank_ = UINT64_MAX;
  std::uint64_t max_rank_ = 0;
  std::optional<ChunkSummary::Extremes> extremes_;
};

template <typename Signed>
std::unique_ptr<ExtremesFinder> IntegerExtremes(bool is_signed) {
  if (is_signed) return std::make_unique<NumberExtremes<Signed>>();
  return std::make_unique<NumberExtremes<std::make_unsigned_t<Signed>>>();
}

}  // namespace

std::unique_ptr<ExtremesFinder> ExtremesFinder::For(const parquet::ColumnDescriptor& column) {
  if (column.sort_order() == parquet::SortOrder::UNKNOWN || column.logical_type()->is_float16()) {
    return nullptr;
  }
  const bool is_signed = column.sort_order() == parquet::SortOrder::SIGNED;
  switch (column.physical_type()) {
    case parquet::Type::BOOLEAN:
      return std::make_unique<NumberExtremes<std::uint8_t>>();
    case parquet::Type::INT32:
      return IntegerExtremes<std::int32_t>(is_signed);
    case parquet::Type::INT64:
      return IntegerExtremes<std::int64_t>(is_signed);
    case parquet::Type::FLOAT:
      return std::make_unique<NumberExtremes<float>>();
    case parquet::Type::DOUBLE:
      return std::make_unique<NumberExtremes<double>>();
    case parquet::Type::BYTE_ARRAY:
      return std::make_unique<TextExtremes>(0, false);
    case parquet::Type::FIXED_LEN_BYTE_ARRAY:
      return std::make_unique<TextExtremes>(column.type_length(), is_signed);
    default:
      return nullptr;
  }
}

}  // namespace haul::pq
