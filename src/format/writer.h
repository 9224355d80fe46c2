#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "base/buffer.h"
#include "base/error.h"
#include "format/oddities.h"
#include "format/reader.h"
#include "types/column.h"

namespace haul {

/// What the values of a column need, beyond what its type says.
struct Demands {
  bool finer_than_microseconds = false;
  bool outside_a_day = false;  ///< A TimeSpan that is no time of day.

  void Observe(const Type& type, const Column& column);
  Demands& operator+=(const Demands& more);
};

/// Encoded rows whose bytes are the same wherever in a file they come to stand.
struct Fragment {
  std::int64_t rows = 0;
  std::vector<Buffer> bytes;
  std::string metadata;  ///< For the Assembler.
  Oddities oddities;
};

/// Turns batches into fragments, on one thread at a time.
class Encoder {
 public:
  virtual ~Encoder() = default;

  /// Fails with kTooNarrow if the layout must be made again, knowing the values' Demands.
  virtual Result<> Add(const Batch& batch) = 0;

  /// Whether it is time for Finish().
  [[nodiscard]] virtual bool IsFull() const = 0;

  /// The rows added since the last call, of which there must be some.
  virtual Result<Fragment> Finish() = 0;
};

/// Supplies what stands around the fragments of one file.
class Assembler {
 public:
  virtual ~Assembler() = default;

  virtual Result<std::string> Header() = 0;

  /// Returns what must stand just before the fragment, of which it gets all but the bytes.
  virtual Result<std::string> Note(const Fragment& next) = 0;

  virtual Result<std::string> Footer() = 0;
};

/// How a format stores one schema. Any thread may use it, and it must outlive what it makes.
class Layout {
 public:
  virtual ~Layout() = default;

  /// The types that the encoder takes, and that reading the file back gives.
  [[nodiscard]] virtual const Schema& stored() const = 0;

  /// Whether an empty text reads back as NULL.
  [[nodiscard]] virtual bool empty_is_null() const { return false; }

  /// Whether all that is not JSON reads back in loose columns, to be parsed as the stored types.
  [[nodiscard]] virtual bool reads_back_loosely() const { return false; }

  /// A last step for a column that does not hold all values of its type, or null.
  [[nodiscard]] virtual Kernel Fitter(std::size_t /*column*/) const { return nullptr; }

  /// What ADF is known to refuse in it, if anything.
  [[nodiscard]] virtual std::vector<std::string> Warnings() const { return {}; }

  [[nodiscard]] virtual std::unique_ptr<Encoder> NewEncoder() const = 0;
  [[nodiscard]] virtual std::unique_ptr<Assembler> NewAssembler() const = 0;
};

/// A format, with the settings of one sink.
class WriteFormat {
 public:
  virtual ~WriteFormat() = default;

  /// `demands` has one entry for each field.
  [[nodiscard]] virtual Result<std::shared_ptr<const Layout>> Lay(
      const Schema& schema, const std::vector<Demands>& demands) const = 0;

  /// Reads what this writes; null if nothing can.
  [[nodiscard]] virtual std::shared_ptr<const ReadFormat> Reader() const = 0;

  /// Whether it writes documents, and so heeds the fields' paths.
  [[nodiscard]] virtual bool is_hierarchical() const { return false; }

  /// Whether each fragment costs an entry for each column in the file's footer.
  [[nodiscard]] virtual bool has_row_groups() const { return false; }

  /// For names that the definition does not give; with its dot.
  [[nodiscard]] virtual std::string extension() const = 0;

  /// What ADF is known to refuse in the settings, if anything.
  [[nodiscard]] virtual std::vector<std::string> Warnings() const { return {}; }
};

}  // namespace haul
