#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "base/ordered_stream.h"
#include "copy/row_mapper.h"
#include "copy/work.h"

namespace haul {

/// Keeps the few large files that are being read open, so that their slices share one footer,
/// or one decoder.
class OpenFiles {
 public:
  explicit OpenFiles(const Pass& pass) : pass_(pass) {}

  Result<OpenedRows> Get(std::size_t input);
  void Close(std::size_t input);

 private:
  const Pass& pass_;
  std::mutex mutex_;
  std::map<std::size_t, OpenedRows> open_;
};

/// A part that does not count until its slice is known to have started in the right place.
/// Its lines count from 0, in the slice.
struct TentativePart {
  struct Failure {
    std::size_t input;
    BadRow cause;  ///< With a negative line, if no row is at fault.
  };

  Part part;
  ReadProgress progress;
  std::optional<Failure> failure;
  bool is_last = false;
};

/// Takes one unit all the way: reads, maps, sums and encodes each batch while it is in cache.
class UnitJob {
 public:
  /// With `exact_begin`, the slice starts there and not where the plan says.
  UnitJob(const Pass& pass, OpenFiles& files, std::size_t unit,
          std::optional<std::int64_t> exact_begin);

  /// Works until there is something worth handing over.
  Step<TentativePart> TakeStep();

 private:
  Result<> Work();
  Result<> OpenInput();
  Result<> CloseInput();
  Result<> MapBatch();
  void AddRefused(std::span<const RowMapper::Misfit> misfits);
  Result<> Reject(std::vector<BadRow> rows, std::optional<BadRow> fatal);
  Result<> Keep(Batch& rows);
  Result<> EndPortion();
  void NoteProgress();

  const Pass& pass_;
  OpenFiles& files_;
  const std::size_t index_;
  const Unit& unit_;
  const Layout& layout_;
  const std::optional<std::int64_t> exact_begin_;

  std::size_t input_;
  OpenedRows opened_;
  std::unique_ptr<SliceReader> reader_;
  std::unique_ptr<RowMapper> mapper_;
  std::unique_ptr<Encoder> encoder_;
  std::optional<Checksummer> checksummer_;

  Batch read_;
  Batch mapped_;
  Batch good_;
  Batch fitting_;
  std::vector<BadRow> bad_rows_;
  ReadProgress progress_;
  std::int64_t rows_in_target_;
  std::int64_t rows_in_portion_ = 0;
  std::int64_t rows_kept_ = 0;
  Checksums checksums_;
  Step<TentativePart> step_;
};

}  // namespace haul
