#include "copy/warehouse/reject_limit.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"

namespace haul::warehouse {

bool RejectTally::Reject(std::int64_t row) {
  if (!Pass(row - 1)) return false;
  ++rejected_;
  return limit_.is_percentage() || rejected_ <= limit_.rows;
}

bool RejectTally::Pass(std::int64_t rows) {
  // The rate only falls until the next reject, so the first sample that ends decides.
  if (const std::int64_t size = limit_.sample_rows; size > 0 && rows / size > tried_ / size) {
    tried_ = (tried_ / size + 1) * size;
    if (!IsRateAllowed()) return false;
  }
  tried_ = std::max(tried_, rows);
  return true;
}

bool RejectTally::Finish() const { return !limit_.is_percentage() || IsRateAllowed(); }

std::string RejectTally::Excess() const {
  if (!limit_.is_percentage()) {
    return fmt::format("the maximum reject threshold ({}) was reached", Count(limit_.rows, "row"));
  }
  return fmt::format("the maximum reject threshold ({} %) was reached, with {} of the first {}",
                     limit_.percent, rejected_, Count(tried_, "row"));
}

bool RejectTally::IsRateAllowed() const {
  return 100 * static_cast<double>(rejected_) <= limit_.percent * static_cast<double>(tried_);
}

}  // namespace haul::warehouse
