#include "format/parquet/page_sink.h"

#include <parquet/column_page.h>
#include <parquet/column_writer.h>

#include "format/parquet/library.h"

namespace haul::pq {

PageSink::PageSink(arrow::Compression::type codec)
    : writer_(parquet::PageWriter::Open(ArrowOutput(written_), codec, nullptr, -1, -1,
                                        arrow::system_memory_pool())),
      compressed_(parquet::AllocateBuffer(arrow::system_memory_pool())) {}

PageSink::~PageSink() = default;

Buffer& PageSink::Scratch() {
  scratch_.Clear();
  return scratch_;
}

void PageSink::AddDictionary(std::string_view plain, std::size_t entries, Pages& pages) {
  const parquet::DictionaryPage page(std::make_shared<arrow::Buffer>(plain),
                                     static_cast<std::int32_t>(entries), parquet::Encoding::PLAIN);
  pages.counts.uncompressed_bytes += writer_->WriteDictionaryPage(page);
  pages.counts.dictionary_bytes = std::ssize(written_);
  Collect(pages);
}

void PageSink::AddData(std::string_view body, std::size_t rows, bool is_dictionary_coded,
                       Pages& pages) {
  std::shared_ptr<arrow::Buffer> payload = std::make_shared<arrow::Buffer>(body);
  if (writer_->has_compressor()) {
    writer_->Compress(*payload, compressed_.get());
    payload = compressed_;
  }
  constexpr std::size_t kLongestHeader = 64;
  written_.Room(static_cast<std::size_t>(payload->size()) + kLongestHeader);
  const parquet::DataPageV1 page(
      payload, static_cast<std::int32_t>(rows),
      is_dictionary_coded ? parquet::Encoding::RLE_DICTIONARY : parquet::Encoding::PLAIN,
      parquet::Encoding::RLE, parquet::Encoding::RLE, std::ssize(body));
  pages.counts.uncompressed_bytes += writer_->WriteDataPage(page);
  pages.counts.values += static_cast<std::int64_t>(rows);
  ++(is_dictionary_coded ? pages.counts.dictionary_coded_pages : pages.counts.plain_pages);
  Collect(pages);
}

void PageSink::Collect(Pages& pages) {
  pages.counts.bytes += std::ssize(written_);
  pages.bytes.push_back(std::move(written_));
}

}  // namespace haul::pq
