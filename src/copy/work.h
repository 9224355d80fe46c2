#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "copy/plan.h"
#include "types/checksum.h"

namespace haul {

/// The rows that a database has refused, by unit and by their number among its kept rows.
using Refusals = std::map<std::size_t, std::map<std::int64_t, Error>>;

/// One reading of all the units of a plan.
struct Pass {
  const Plan& plan;
  Store& store;
  const ReadFormat& format;
  std::string_view name;  ///< For the progress bar.

  bool encodes = false;
  bool sums = false;
  bool observes = false;  ///< Whether to find the values' Demands.
  bool skips_bad_rows = false;
  bool allows_truncation = false;
  std::int64_t max_rows_per_file = 0;
  std::string dataset_folder;
  bool waits = false;                  ///< On a server, so that it must hold no CPU worker.
  const Refusals* refusals = nullptr;  ///< With them, it only finds those rows, as bad ones.
};

/// The figures of some work. Receipts add up.
struct Receipt {
  std::int64_t bytes_read = 0;
  std::int64_t rows_read = 0;
  std::int64_t rows_kept = 0;
  Oddities oddities;
  std::map<std::string, std::int64_t> truncated_values;

  Receipt& operator+=(const Receipt& more);
};

/// Rows for one file of a target.
struct Portion {
  std::int64_t file_number = 0;
  Fragment fragment;
  Checksums checksums;
};

/// The bad rows of one input.
struct Rejects {
  std::size_t input = 0;
  std::string heading;
  std::vector<BadRow> rows;  ///< In order. Their lines count from 1, in the file.
};

/// What a unit yields at a time.
struct Part {
  std::size_t unit = 0;
  Receipt receipt;
  std::vector<Portion> portions;
  std::vector<Rejects> rejects;
  std::vector<Demands> demands;
  bool is_written = false;  ///< A task on a cluster has appended its portions already.
};

using TakePart = std::function<Result<>(Part&)>;
using UnitFailure = std::function<Result<>(const Unit&, const Input&, const Error&)>;

/// "line 7, column "a"".
std::string PlaceOf(const BadRow& row, const ReadFormat& format);

/// Works on units in parallel, and gives their parts to `take` in order, on this thread.
/// After `on_failure` has let a file go, no more parts of it come.
Result<> RunPass(const Pass& pass, const CopyContext& context, const TakePart& take,
                 const UnitFailure& on_failure);

}  // namespace haul
