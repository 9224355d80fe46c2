#include "flow/functions/exact_sum.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <memory>

#include "flow/engine/engine.h"
#include "types/type.h"

namespace haul::flow {
namespace {

using duck::Handle;
using duck::Index;

/// Adds doubles as integers, which is associative. Their bits fall into fixed bins of 64, each
/// with a sum of its own. Only the highest three bins are kept, which hold at least 116 bits below
/// the largest value's first. Nothing is carried between bins, so what is dropped does not depend
/// on when.
class BinnedSum {
 public:
  void Add(double value) {
    ++count_;
    if (!std::isfinite(value)) {
      unbounded_ += value;
      return;
    }
    const auto bits = std::bit_cast<std::uint64_t>(value);
    const auto exponent = static_cast<int>(bits >> kFractionBits & 0x7FF);
    const std::uint64_t one = std::uint64_t{1} << kFractionBits;
    const int place = std::max(exponent, 1);
    const UInt128 digits = UInt128{bits % one + (exponent > 0 ? one : 0)} << (place % 64);
    const int sign = value < 0 ? -1 : 1;
    RaiseTo(place / 64 + 1);
    AddAt(place / 64 + 1, sign * static_cast<Int128>(digits >> 64));
    AddAt(place / 64, sign * Int128{static_cast<std::uint64_t>(digits)});
  }

  void Add(const BinnedSum& other) {
    count_ += other.count_;
    unbounded_ += other.unbounded_;
    RaiseTo(other.top_);
    for (int i = 0; i < kBins; ++i) AddAt(other.top_ - i, other.Bin(i));
  }

  [[nodiscard]] std::int64_t count() const { return count_; }

  [[nodiscard]] long double Value() const {
    if (unbounded_ != 0) return unbounded_;
    const Int128 low = Bin(2);
    const Int128 middle = Bin(1) + (low >> 64);
    auto sum = static_cast<long double>(Bin(0) + (middle >> 64));
    for (const Int128 bin : {middle, low}) sum = sum * 0x1p64L + static_cast<std::uint64_t>(bin);
    return std::ldexp(sum, 64 * (top_ - 2) - kBias - kFractionBits);
  }

 private:
  using Stored = std::array<std::uint64_t, 2>;  // An Int128 would need more alignment.

  static constexpr int kBins = 3;
  static constexpr int kFractionBits = 52;
  static constexpr int kBias = 1023;

  /// From the highest.
  [[nodiscard]] Int128 Bin(int index) const {
    return std::bit_cast<Int128>(bins_[static_cast<std::size_t>(index)]);
  }

  void AddAt(int bin, Int128 digits) {
    const int index = top_ - bin;
    if (index >= kBins) return;
    bins_[static_cast<std::size_t>(index)] = std::bit_cast<Stored>(Bin(index) + digits);
  }

  void RaiseTo(int bin) {
    for (; top_ < bin; ++top_) bins_ = {Stored{}, bins_[0], bins_[1]};
  }

  std::array<Stored, kBins> bins_{};
  std::int64_t count_ = 0;
  double unbounded_ = 0;  // The sum of infinities and NaNs.
  int top_ = 0;
};

BinnedSum& SumAt(Handle state) { return *static_cast<BinnedSum*>(state); }

void Update(Handle /*info*/, Handle input, Handle* states) {
  const Chunk chunk(input);
  const Vector values = chunk[0];
  for (std::size_t row = 0, rows = chunk.rows(); row < rows; ++row) {
    if (!values.IsNull(row)) SumAt(states[row]).Add(values.values<double>()[row]);
  }
}

void Combine(Handle /*info*/, Handle* from, Handle* into, Index count) {
  for (Index i = 0; i < count; ++i) SumAt(into[i]).Add(SumAt(from[i]));
}

template <Total Kind>
void Finish(Handle /*info*/, Handle* states, Handle vector, Index count, Index first_row) {
  Vector result(vector);
  for (Index i = 0; i < count; ++i) {
    const BinnedSum& sum = SumAt(states[i]);
    if (sum.count() == 0) {
      result.SetNull(first_row + i);
      continue;
    }
    result.values<double>()[first_row + i] =
        static_cast<double>(sum.Value() / (Kind == Total::kMean ? sum.count() : 1));
  }
}

}  // namespace

Result<std::string> DefineExactTotal(Total total, Environment& environment) {
  std::string name = total == Total::kSum ? "flow_sum" : "flow_mean";
  if (environment.engine() == nullptr) return name;
  const AggregateFunction function{
      .name = name,
      .parameter = "DOUBLE",
      .result = "DOUBLE",
      .state_size = [](Handle) -> Index { return sizeof(BinnedSum); },
      .start = [](Handle, Handle state) { std::construct_at(static_cast<BinnedSum*>(state)); },
      .update = Update,
      .combine = Combine,
      .finish = total == Total::kSum ? Finish<Total::kSum> : Finish<Total::kMean>};
  HAUL_TRY(environment.engine()->Define(function));
  return name;
}

}  // namespace haul::flow
