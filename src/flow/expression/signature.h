#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "flow/expression/expression_binder.h"

namespace haul::flow {

/// A function's parameters, from text such as "string, integer = 1, boolean?, any...".
///
/// A plain type converts its argument, and `number`, `time`, `array` and `map` take those kinds.
/// A rehearsal does not enter a function whose argument for these or for `any` has no type yet;
/// `open` takes that too. A `lambda` is left for the function to bind.
class Signature {
 public:
  explicit Signature(std::string_view text);

  [[nodiscard]] bool IsLambda(std::size_t index) const { return TypeAt(index) == "lambda"; }
  [[nodiscard]] bool IsRepeated(std::size_t index) const {
    return repeats_ && index + 1 >= parameters_.size();
  }

  /// The arguments converted, with the defaults; nothing if one of them has no type yet.
  Result<std::optional<Terms>> Fit(std::string_view function, Terms arguments,
                                   ExpressionBinder& binder) const;

 private:
  struct Parameter {
    std::string_view type;
    std::string_view fallback;
  };

  [[nodiscard]] std::string_view TypeAt(std::size_t index) const;
  [[nodiscard]] Result<> CheckCount(std::string_view function, std::size_t count) const;

  std::vector<Parameter> parameters_;
  std::size_t required_ = 0;
  bool repeats_ = false;
};

}  // namespace haul::flow
