#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace haul {

/// Which runs of a factory to find. They come in the order of their starts.
struct RunSearch {
  enum class Field : std::uint8_t { kPipeline, kStatus, kGroup, kInvoker, kParent };

  struct Filter {
    Field field = Field::kPipeline;
    bool excludes = false;
    std::vector<std::string> values;
  };

  /// A statement, and the JSON that is its one argument.
  [[nodiscard]] std::pair<std::string, std::string> ToSql() const;

  std::string factory;
  std::string updated_from;  ///< Both inclusive, as IsoTimestamp() spells them.
  std::string updated_to = "~";
  std::vector<Filter> filters;
  bool wants_latest_only = false;  ///< Of each group.
  bool is_oldest_first = false;
  std::int64_t after = 0;  ///< The number of the last run that an earlier search found.
  std::int64_t most = 100;
};

}  // namespace haul
