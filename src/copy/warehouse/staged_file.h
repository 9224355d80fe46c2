#pragma once

#include <memory>
#include <string>
#include <vector>

#include "database/connection.h"
#include "database/recast.h"
#include "format/writer.h"

namespace haul::warehouse {

/// Writes a table's rows as Parquet, which unlike text keeps NULL, empty text and line breaks apart
/// for both methods. Values have their columns' types, but for those that Parquet would change or a
/// pool cannot read there, which are text.
class StagedFileWriter {
 public:
  static Result<StagedFileWriter> Open(std::unique_ptr<OutputFile> file, const SqlColumns& columns);

  [[nodiscard]] const Schema& fields() const { return layout_->stored(); }

  Result<> Add(Batch batch);
  Result<Entry> Close();

 private:
  Result<> Flush();

  std::unique_ptr<OutputFile> file_;
  std::shared_ptr<const WriteFormat> format_;
  std::shared_ptr<const Layout> layout_;
  std::unique_ptr<Encoder> encoder_;
  std::unique_ptr<Assembler> assembler_;
  std::vector<Recast> recasts_;
  bool has_unwritten_rows_ = false;
};

/// Does a pool's part, for a database that stands in for one. Returns the rows that it loaded.
Result<std::int64_t> LoadStagedFile(Store& store, const std::string& path, Connection& connection,
                                    const LoadTarget& table);

}  // namespace haul::warehouse
