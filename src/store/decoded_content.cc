#include "store/decoded_content.h"

#include <fmt/format.h>

#include <algorithm>
#include <condition_variable>
#include <list>
#include <map>
#include <mutex>

#include "base/text.h"
#include "base/worker_pool.h"

namespace haul {
namespace {

constexpr std::int64_t kBlockBytes = 1 << 20;
constexpr std::size_t kInputBytes = 128 << 10;

/// In blocks: the most that one reader is thought to take in a row.
constexpr std::int64_t kLongestStride = 48;

constexpr std::int64_t kFreeExpansion = 256 << 20;
constexpr std::int64_t kMostExpansionRatio = 500;

/// One run of a decoder through the source, a block at a time.
class Pass {
 public:
  Pass(const ByteContent& source, std::unique_ptr<Decoder> decoder)
      : source_(source), decoder_(std::move(decoder)) {}

  /// Only the last block is short.
  Result<> Fill(Buffer& block) {
    std::span<char> out(block.Resize(kBlockBytes), kBlockBytes);
    for (bool has_ended = false; !out.empty() && !has_ended;) {
      if (unread_.empty()) HAUL_TRY(ReadMore());
      const bool has_input = !unread_.empty();
      const std::size_t room = out.size();
      HAUL_TRY(decoder_->Decode(unread_, out));
      has_ended = !has_input && out.size() == room;
    }
    block.SetEnd(out.data());
    produced_ += std::ssize(block);
    return out.empty() ? CheckExpansion(consumed(), produced_) : decoder_->Finish();
  }

  [[nodiscard]] std::int64_t consumed() const { return position_ - std::ssize(unread_); }

 private:
  Result<> ReadMore() {
    input_.Clear();
    std::ignore = HAUL_TRY(source_.AppendTo(input_, position_, kInputBytes));
    position_ += std::ssize(input_);
    unread_ = View(input_);
    return {};
  }

  const ByteContent& source_;
  std::unique_ptr<Decoder> decoder_;
  Buffer input_;
  std::string_view unread_;
  std::int64_t position_ = 0;
  std::int64_t produced_ = 0;
};

/// A cache of decoded blocks, which moves through the stream with its readers.
///
///     blocks    dropped . . . [read][read][    ][    ][    ][read]
///     readers                             ^ slice 7               ^ slice 8, which decodes
///
/// Whoever needs a block decodes up to it, and leaves those on the way for the readers behind.
/// A block that has been dropped takes a second pass, which then follows the first. So no order of
/// reading is wrong, and falling behind again and again costs one more decoding in all.
class DecodedContent final : public ByteContent {
 public:
  DecodedContent(SharedContent source, NewDecoder new_decoder, std::optional<std::int64_t> size)
      : source_(std::move(source)),
        new_decoder_(std::move(new_decoder)),
        extent_{.bytes = size.value_or(0), .is_exact = size.has_value()} {}

  [[nodiscard]] Result<std::size_t> Read(std::int64_t offset, std::span<char> to) const override {
    std::unique_lock lock(mutex_);
    std::size_t filled = 0;
    while (filled < to.size()) {
      Block* block = HAUL_TRY(BlockAt(offset / kBlockBytes, lock));
      const auto start = static_cast<std::size_t>(offset % kBlockBytes);
      if (block == nullptr || start >= block->bytes.size()) break;
      const std::size_t count = View(block->bytes).copy(&to[filled], to.size() - filled, start);
      block->is_read |= start + count == block->bytes.size();
      filled += count;
      offset += static_cast<std::int64_t>(count);
    }
    return filled;
  }

  [[nodiscard]] Extent extent() const override {
    const std::scoped_lock lock(mutex_);
    return extent_;
  }

  void WillRead(std::int64_t /*offset*/, std::int64_t size) const override {
    const std::scoped_lock lock(mutex_);
    if (size / kBlockBytes <= kLongestStride) stride_ = std::max(stride_, size / kBlockBytes + 1);
  }

 private:
  struct Block {
    Buffer bytes;
    bool is_read = false;
  };

  struct Cursor {
    Pass pass;
    std::int64_t next = 0;
    bool is_busy = false;
  };

  /// Null past the end.
  Result<Block*> BlockAt(std::int64_t index, std::unique_lock<std::mutex>& lock) const {
    while (!blocks_.contains(index)) {
      if (index >= end_) return end_cause_.transform([] -> Block* { return nullptr; });
      const auto cursor = CursorFor(index);
      if (cursor->is_busy) {
        changed_.wait(lock);
      } else {
        Advance(cursor, index, lock);
      }
    }
    return &blocks_[index];
  }

  std::list<Cursor>::iterator CursorFor(std::int64_t index) const {
    const auto reach = [&](const Cursor& cursor) { return cursor.next > index ? -1 : cursor.next; };
    const auto nearest = std::ranges::max_element(cursors_, {}, reach);
    if (nearest != cursors_.end() && nearest->next <= index) return nearest;
    return cursors_.insert(cursors_.end(), {.pass = Pass(*source_, new_decoder_())});
  }

  void Advance(std::list<Cursor>::iterator cursor, std::int64_t wanted,
               std::unique_lock<std::mutex>& lock) const {
    Buffer bytes = MakeRoom();
    cursor->is_busy = true;
    lock.unlock();
    const Result<> filled = cursor->pass.Fill(bytes);
    lock.lock();
    cursor->is_busy = false;
    changed_.notify_all();

    const std::int64_t index = cursor->next++;
    const bool is_last = !filled || std::ssize(bytes) < kBlockBytes;
    if (filled && !extent_.is_exact) {
      const std::int64_t produced = index * kBlockBytes + std::ssize(bytes);
      extent_ = {.bytes = is_last ? produced : Estimate(produced, cursor->pass.consumed()),
                 .is_exact = is_last};
    }
    if (filled && (index == wanted || index >= frontier_)) {
      blocks_.try_emplace(index, std::move(bytes));
    }
    frontier_ = std::max(frontier_, index + 1);
    if (!is_last) return;
    end_ = filled ? index + 1 : index;
    end_cause_ = filled;
    cursors_.erase(cursor);
  }

  [[nodiscard]] std::int64_t Estimate(std::int64_t produced, std::int64_t consumed) const {
    const double ratio = std::min(static_cast<double>(produced) / static_cast<double>(consumed + 1),
                                  double{kMostExpansionRatio});
    return std::max(
        produced, static_cast<std::int64_t>(ratio * static_cast<double>(source_->extent().bytes)));
  }

  /// Drops a block if there are too many, and returns its memory. Blocks that have been read stay
  /// a little, since a slice that guessed its start wrongly is read again.
  Buffer MakeRoom() const {
    static const auto kReaders = static_cast<std::int64_t>(WorkerPool::AvailableCores());
    const auto is_read = [](const auto& entry) { return entry.second.is_read; };
    if (std::ranges::count_if(blocks_, is_read) < 2 * stride_ &&
        std::ssize(blocks_) < (kReaders + 2) * stride_) {
      return {};
    }
    const auto read = std::ranges::find_if(blocks_, is_read);
    return std::move(
        blocks_.extract(read == blocks_.end() ? blocks_.begin() : read).mapped().bytes);
  }

  const SharedContent source_;
  const NewDecoder new_decoder_;

  mutable std::mutex mutex_;
  mutable std::condition_variable changed_;
  mutable Extent extent_;
  mutable std::map<std::int64_t, Block> blocks_;
  mutable std::list<Cursor> cursors_;
  mutable std::int64_t stride_ = 1;
  mutable std::int64_t frontier_ = 0;     // The first block that no pass has reached.
  mutable std::int64_t end_ = INT64_MAX;  // The first block that does not exist,
  mutable Result<> end_cause_;            // or cannot be decoded.
};

}  // namespace

Result<SharedContent> Decoded(SharedContent source, NewDecoder new_decoder,
                              std::optional<std::int64_t> size) {
  auto content = std::make_shared<DecodedContent>(std::move(source), std::move(new_decoder), size);
  char first = 0;
  std::ignore =
      HAUL_TRY(content->Read(0, {&first, 1}));  // The first block gives the estimate of the size.
  return content;
}

Result<> CheckExpansion(std::int64_t stored, std::int64_t expanded) {
  if ((expanded - kFreeExpansion) / kMostExpansionRatio <= stored) return {};
  return Fail({.fault = Fault::kBadData,
               .code = "UserErrorExpansionLimitExceeded",
               .message = fmt::format("{} expand to {}, and the limit is {} MiB plus {} times the "
                                      "compressed size",
                                      ByteSize(static_cast<double>(stored)),
                                      ByteSize(static_cast<double>(expanded)), kFreeExpansion >> 20,
                                      kMostExpansionRatio),
               .remedy = "If the file is to be trusted, decompress it first."});
}

}  // namespace haul
