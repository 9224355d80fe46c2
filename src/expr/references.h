#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace haul {

/// Something that an expression reads from its scope.
struct Reference {
  enum class Kind : std::uint8_t {
    kParameter,
    kGlobalParameter,
    kDatasetParameter,
    kLinkedServiceParameter,
    kVariable,
    kActivity,
    kItem,
    kTrigger,
  };

  Kind kind = Kind::kParameter;
  std::string name;          ///< Empty if it is computed, or if all of the kind are read at once.
  bool is_optional = false;  ///< Selected with `?`, so it need not exist.
  std::size_t offset = 0;    ///< In the string.
  std::string expression;    ///< With the selections that follow: `@activity('A').output.rows[0]`.
};

/// What a string of a definition reads, in every branch. Fails for what is wrong whatever the
/// values are: its syntax, a function's name, or the number of its arguments.
Result<std::vector<Reference>> ReferencesOf(std::string_view text);

}  // namespace haul
