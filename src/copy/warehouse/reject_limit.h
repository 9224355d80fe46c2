#pragma once

#include <cstdint>
#include <string>

namespace haul::warehouse {

/// The most rows that either method lets a definition reject.
inline constexpr std::int64_t kMostRejects = INT32_MAX;

/// How many rows a load may leave out. It fails once they exceed this.
struct RejectLimit {
  [[nodiscard]] bool is_percentage() const { return sample_rows > 0; }
  [[nodiscard]] bool allows_any() const { return rows > 0 || percent > 0; }

  std::int64_t rows = 0;
  double percent = 0;            ///< In place of `rows`,
  std::int64_t sample_rows = 0;  ///< and tested after each so many rows.
  std::string setting;           ///< Where a definition sets it.
};

/// Applies a limit to rows that come in order. Each method says whether the limit still holds.
class RejectTally {
 public:
  explicit RejectTally(const RejectLimit& limit) : limit_(limit) {}

  /// `row` counts all that were tried, from 1.
  bool Reject(std::int64_t row);

  /// No more of the first `rows` will be rejected.
  bool Pass(std::int64_t rows);

  /// Tests the last sample, although it is short: else a small file could lose any share.
  [[nodiscard]] bool Finish() const;

  /// Once the limit no longer holds.
  [[nodiscard]] std::string Excess() const;

 private:
  [[nodiscard]] bool IsRateAllowed() const;

  const RejectLimit& limit_;
  std::int64_t tried_ = 0;
  std::int64_t rejected_ = 0;
};

}  // namespace haul::warehouse
