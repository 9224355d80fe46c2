#include "format/parquet/page_sink.h"

#include <parquet/column_page.h>
#include <parquet/column_writer.h>

#include "format/parquet/bit_runs.h"
#include "format/parquet/library.h"

namespace haul::pq {
namespace {

// Snappy is slowest on the data that it does least for, such as GUIDs. Such pages are left as they
// are, for as long as that makes the file no more than a sixteenth larger.
constexpr double kLeastSavedShare = 1.0 / 6;
constexpr double kMostForgoneShare = 1.0 / 16;

/// A Snappy stream of one literal.
void StoreAsSnappy(std::string_view bytes, Buffer& out) {
  constexpr char kLiteralWithLongSize = '\xFC';
  out.Clear();
  AppendVarint(bytes.size(), out);
  out.Push(kLiteralWithLongSize);
  out.SetEnd(Put(out.Room(sizeof(std::uint32_t)), static_cast<std::uint32_t>(bytes.size() - 1)));
  out.Append(bytes);
}

}  // namespace

PageSink::PageSink(arrow::Compression::type codec)
    : is_snappy_(codec == arrow::Compression::SNAPPY),
      writer_(parquet::PageWriter::Open(ArrowOutput(written_), codec, nullptr, -1, -1,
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
  if (!IsWorthCompressing(body.size(), pages)) {
    StoreAsSnappy(body, literal_);
    payload = std::make_shared<arrow::Buffer>(View(literal_));
  } else if (writer_->has_compressor()) {
    writer_->Compress(*payload, compressed_.get());
    payload = compressed_;
    pages.saved_share = 1 - static_cast<double>(payload->size()) / static_cast<double>(body.size());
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

bool PageSink::IsWorthCompressing(std::size_t size, const Pages& pages) {
  constexpr int kPagesBetweenTries = 16;
  if (!is_snappy_ || pages.saved_share >= kLeastSavedShare ||
      pages.counts.plain_pages % kPagesBetweenTries == 0) {
    return true;
  }
  const double forgone = forgone_bytes_ + static_cast<double>(size) * pages.saved_share;
  if (forgone > total_bytes_ * kMostForgoneShare) return true;
  forgone_bytes_ = forgone;
  return false;
}

void PageSink::Collect(Pages& pages) {
  total_bytes_ += static_cast<double>(written_.size());
  pages.counts.bytes += std::ssize(written_);
  pages.bytes.push_back(std::move(written_));
}

}  // namespace haul::pq
