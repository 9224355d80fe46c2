#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "types/culture.h"
#include "types/kernel.h"
#include "types/time_pattern.h"

namespace haul {

/// How the values of one column are spelt as text.
struct TextStyle {
  std::shared_ptr<const Culture> culture = Culture::Default();
  std::shared_ptr<const TimePattern> pattern;
  bool boolean_as_number = false;
  bool integer_from_any_number = false;  ///< `7.0` is 7, and `7.5` loses its fraction.
};

/// The kernels that turn `from` into `to`, in order: none if the values stay as they are.
/// Nothing where ADF's table of conversions has no such pair.
std::optional<std::vector<Kernel>> FindConversion(const Type& from, const Type& to,
                                                  const TextStyle& style);

/// One of a column's present values as text, in the default style. Valid while `scratch` is
/// unchanged.
std::string_view ValueText(const Type& type, const Column& column, std::size_t index,
                           ColumnBuffer& scratch);

}  // namespace haul
