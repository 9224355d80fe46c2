#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "copy/inventory.h"
#include "store/temporary_file.h"

namespace haul::flow {

/// A sink's rows, which wait in a temporary file until those of every sink are computed. A copy
/// then meets them as the one file of a store.
class RowSpool final : public std::enable_shared_from_this<RowSpool> {
 public:
  static Result<std::shared_ptr<RowSpool>> Create(Schema schema);

  RowSpool(Schema schema, std::shared_ptr<TemporaryFile> file);

  /// The rows of each group stay in the order in which they came. A batch may be empty.
  Result<> Add(const std::string& group, const Batch& batch);

  /// Forgets a group, and returns how many rows it had.
  std::int64_t Drop(const std::string& group);

  /// After the last Add(). `place` names it in messages.
  Source AsSource(const std::string& place);

  /// An input for each group, whose `relative_path` is its name. It reads from AsSource().
  [[nodiscard]] Inventory ByGroup(const Entry& entry, std::int64_t slice_bytes) const;

  [[nodiscard]] const Schema& schema() const { return schema_; }
  [[nodiscard]] std::int64_t rows() const { return rows_; }

 private:
  class Reader;
  class File;

  /// Where a batch lies: its plain columns as Pack() has them, then any nested ones in Arrow's IPC.
  struct Block {
    std::int64_t rows = 0;
    std::int64_t offset = 0;
    std::size_t plain_size = 0;
    std::size_t nested_size = 0;
  };

  /// Each counts in blocks.
  [[nodiscard]] std::vector<Slice> Split(std::int64_t begin, std::int64_t end,
                                         std::int64_t bytes) const;

  Schema schema_;
  Schema plain_;
  std::shared_ptr<TemporaryFile> file_;
  std::map<std::string, std::vector<Block>> groups_;
  std::vector<Block> blocks_;  // Those of all groups, end to end, once no more come.
  std::int64_t rows_ = 0;
  Buffer packed_;
};

}  // namespace haul::flow
