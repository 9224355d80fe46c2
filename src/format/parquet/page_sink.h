#pragma once

#include <arrow/util/type_fwd.h>

#include <cstdint>
#include <memory>
#include <string_view>

#include "format/parquet/chunk.h"

namespace arrow {
class ResizableBuffer;
}
namespace parquet {
class PageWriter;
}

namespace haul::pq {

/// The pages of a column chunk so far.
struct Pages {
  std::vector<Buffer> bytes;
  ChunkSummary::Counts counts;
  double saved_share = 1;  ///< What compression saved on the last page that it was tried on.
};

/// Compresses pages and gives them their headers. The columns of a row group share one.
class PageSink {
 public:
  explicit PageSink(arrow::Compression::type codec);
  PageSink(const PageSink&) = delete;
  PageSink& operator=(const PageSink&) = delete;
  ~PageSink();

  /// Empty memory in which to put a page together.
  Buffer& Scratch();

  void AddDictionary(std::string_view plain, std::size_t entries, Pages& pages);

  /// `body` is the definition levels and then the values.
  void AddData(std::string_view body, std::size_t rows, bool is_dictionary_coded, Pages& pages);

 private:
  bool IsWorthCompressing(std::size_t size, const Pages& pages);
  void Collect(Pages& pages);

  bool is_snappy_;
  double total_bytes_ = 0;
  double forgone_bytes_ = 0;
  Buffer scratch_;
  Buffer literal_;
  Buffer written_;
  std::unique_ptr<parquet::PageWriter> writer_;
  std::shared_ptr<arrow::ResizableBuffer> compressed_;
};

}  // namespace haul::pq
