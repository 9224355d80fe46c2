#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "copy/route.h"

namespace haul {

/// Takes batches of one file along its Route.
class RowMapper {
 public:
  /// A value that spoils its row.
  struct Misfit {
    std::size_t row;
    std::size_t lane;
    std::size_t step;  ///< Past the last, for a NULL.
    Flaw flaw;
  };

  RowMapper(const Route& route, const SourceFile& file, const std::string& dataset_folder,
            bool allows_truncation);

  /// Returns the first misfit of each row that has one, in order. `mapped` has those rows too.
  std::span<const Misfit> Map(const Batch& batch, Batch& mapped);

  /// Adds the last batch's values that lost something, by source column. Spoilt rows do not count.
  void CountTruncated(std::map<std::string, std::int64_t>& counts) const;

  /// Explains a misfit of the last batch.
  [[nodiscard]] Error Explain(const Misfit& misfit) const;
  [[nodiscard]] const std::string& ColumnOf(const Misfit& misfit) const {
    return route_.lanes[misfit.lane].source.name;
  }

 private:
  struct Lane {
    std::optional<ConstantColumn> constant;
    Column source;
    std::vector<ColumnBuffer> buffers;  // One for each step.
    ColumnBuffer filled;
  };

  void NoteFlaws(std::size_t lane, std::size_t step);
  void ApplyNullRule(std::size_t lane, const Route::NullRule& rule, Column& column);

  const Route& route_;
  bool allows_truncation_;
  std::vector<Lane> lanes_;
  std::vector<Flaw> flaws_;
  std::vector<Misfit> misfits_;
  std::vector<Misfit> truncated_;
};

}  // namespace haul
