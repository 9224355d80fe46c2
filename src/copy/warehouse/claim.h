#pragma once

#include <string>
#include <string_view>

namespace haul::warehouse {

/// A name for what one load makes in a store or a pool. Neither has a lock that would end with its
/// owner, so the name itself says who the owner is: `haul_<time>_<machine>_<process>_<number>`.
class Claim {
 public:
  static constexpr std::string_view kPrefix = "haul_";

  /// Whether `name` is that of a claim which has certainly ended. One of another machine has after
  /// seven days, the longest that ADF lets an activity run.
  static bool HasEnded(std::string_view name);

  Claim();
  ~Claim();
  Claim(const Claim&) = delete;
  Claim& operator=(const Claim&) = delete;

  [[nodiscard]] const std::string& name() const { return name_; }

 private:
  std::string name_;
};

}  // namespace haul::warehouse
