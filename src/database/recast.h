#pragma once

#include <string>
#include <vector>

#include "base/error.h"
#include "types/convert.h"

namespace haul {

/// Converts the batches of a column for a driver that gets or sends its values in another type,
/// most often text. Nothing may be lost on the way.
class Recast {
 public:
  /// There must be such a conversion. `column` is for errors.
  Recast(std::string column, Type from, Type to, const TextStyle& style = {});

  /// Valid until the next call.
  Result<Column> operator()(const Column& from);

 private:
  std::string column_;
  Type from_;
  Type to_;
  std::vector<std::pair<Kernel, ColumnBuffer>> steps_;
};

}  // namespace haul
