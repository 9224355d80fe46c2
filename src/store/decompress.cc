#include <fmt/format.h>
#include <isa-l/igzip_lib.h>

#include <array>
#include <bit>

#include "store/codec_library.h"
#include "store/compression.h"

namespace haul {
namespace {

/// Words the errors of a codec's decoder.
class Decompressor : public Decoder {
 public:
  explicit Decompressor(Codec codec)
      : name_(std::array{"", "gzip", "deflate", "bzip2", "Snappy", "LZ4", "Zstandard"}.at(
            std::to_underlying(codec))) {}

  Result<> Finish() override {
    if (!IsInsideStream()) return {};
    return Failure(fmt::format("the {} data is cut off", name_), "Fetch the whole file again.");
  }

 protected:
  [[nodiscard]] std::unexpected<Error> Damaged(std::string_view reason) const {
    return Failure(fmt::format("the data is damaged, or is not {}: {}", name_, reason),
                   "Check the dataset's compression.");
  }

 private:
  [[nodiscard]] virtual bool IsInsideStream() const = 0;

  static std::unexpected<Error> Failure(std::string message, std::string remedy) {
    return Fail({.fault = Fault::kBadData,
                 .code = "UserErrorSourceDataCorrupted",
                 .message = std::move(message),
                 .remedy = std::move(remedy)});
  }

  std::string_view name_;
};

/// Bare deflate, or any number of gzip members.
class Inflater final : public Decompressor {
 public:
  explicit Inflater(Codec codec) : Decompressor(codec), is_gzip_(codec == Codec::kGzip) {}

  Result<> Decode(std::string_view& in, std::span<char>& out) override {
    if (phase_ == Phase::kBetween) HAUL_TRY(BeginMember(in));
    if (phase_ == Phase::kBetween) return {};
    state_.next_in = AsInput(in);
    state_.avail_in = static_cast<std::uint32_t>(in.size());
    state_.next_out = Unsigned(out.data());
    state_.avail_out = static_cast<std::uint32_t>(out.size());
    HAUL_TRY(phase_ == Phase::kHeader ? ReadHeader() : Inflate());
    // At the end of bare deflate, ISA-L gives back what it read ahead, even in an earlier call.
    in.remove_prefix(in.size() - std::min<std::size_t>(state_.avail_in, in.size()));
    out = out.last(state_.avail_out);
    return {};
  }

 private:
  enum class Phase : std::uint8_t { kBetween, kHeader, kBody };

  [[nodiscard]] bool IsInsideStream() const override { return phase_ != Phase::kBetween; }

  Result<> BeginMember(std::string_view& in) {
    // Tapes and some exporters pad a file with zeros.
    if (has_begun_) in.remove_prefix(std::min(in.find_first_not_of('\0'), in.size()));
    if (in.empty()) return {};
    if (is_gzip_ ? in[0] != '\x1F' : has_begun_) {
      return Damaged(has_begun_ ? "other bytes follow its end" : "it has no such header");
    }
    has_begun_ = true;
    isal_inflate_init(&state_);
    isal_gzip_header_init(&header_);
    state_.crc_flag = is_gzip_ ? ISAL_GZIP_NO_HDR_VER : ISAL_DEFLATE;
    phase_ = is_gzip_ ? Phase::kHeader : Phase::kBody;
    return {};
  }

  Result<> ReadHeader() {
    const int status = isal_read_gzip_header(&state_, &header_);
    if (status < 0) return Damaged("it has no such header");
    if (status == ISAL_DECOMP_OK) phase_ = Phase::kBody;
    return {};
  }

  Result<> Inflate() {
    const int status = isal_inflate(&state_);
    if (status == ISAL_INCORRECT_CHECKSUM) return Damaged("its checksum is wrong");
    if (status != ISAL_DECOMP_OK) return Damaged("a block cannot be decoded");
    if (state_.block_state == ISAL_BLOCK_FINISH) phase_ = Phase::kBetween;
    return {};
  }

  bool is_gzip_;
  bool has_begun_ = false;
  Phase phase_ = Phase::kBetween;
  isal_gzip_header header_{};
  inflate_state state_{};
};

/// Any number of bzip2, LZ4 or Zstandard streams.
class FrameDecompressor final : public Decompressor {
 public:
  explicit FrameDecompressor(Codec codec) : Decompressor(codec), codec_(NewArrowCodec(codec)) {}

  Result<> Decode(std::string_view& in, std::span<char>& out) override {
    if (!frame_ && in.empty()) return {};
    if (!frame_) frame_ = codec_->MakeDecompressor().ValueOrDie();
    const auto step = frame_->Decompress(std::ssize(in), Unsigned(in.data()), std::ssize(out),
                                         Unsigned(out.data()));
    if (!step.ok()) return Damaged(step.status().message());
    in.remove_prefix(static_cast<std::size_t>(step->bytes_read));
    out = out.subspan(static_cast<std::size_t>(step->bytes_written));
    if (frame_->IsFinished()) frame_.reset();
    return {};
  }

 private:
  [[nodiscard]] bool IsInsideStream() const override { return frame_ != nullptr; }

  std::unique_ptr<arrow::util::Codec> codec_;
  std::shared_ptr<arrow::util::Decompressor> frame_;
};

/// Hadoop's framing: a block's plain size, and then chunks that each start with their own size.
class SnappyDecompressor final : public Decompressor {
 public:
  SnappyDecompressor() : Decompressor(Codec::kSnappy) {}

  Result<> Decode(std::string_view& in, std::span<char>& out) override {
    if (ready_.empty()) {
      const std::string_view more = in.substr(0, wanted_ - held_.size());
      held_.Append(more);
      in.remove_prefix(more.size());
      if (held_.size() == wanted_) HAUL_TRY(is_chunk_ ? TakeChunk() : TakeSize());
    }
    const std::size_t count = ready_.copy(out.data(), out.size());
    ready_.remove_prefix(count);
    out = out.subspan(count);
    return {};
  }

 private:
  static constexpr std::size_t kLargestBlock = 64 << 20;

  [[nodiscard]] bool IsInsideStream() const override { return left_ > 0 || !held_.empty(); }

  Result<> TakeSize() {
    const std::size_t size = std::byteswap(Load<std::uint32_t>(held_.data()));
    held_.Clear();
    is_chunk_ = left_ > 0;
    if (size > kLargestBlock || (is_chunk_ && size == 0)) {
      return Damaged("it does not have Hadoop's blocks");
    }
    (is_chunk_ ? wanted_ : left_) = size;
    return {};
  }

  Result<> TakeChunk() {
    const auto size =
        codec_->Decompress(std::ssize(held_), Unsigned(held_.data()),
                           static_cast<std::int64_t>(left_), Unsigned(plain_.Resize(left_)));
    if (!size.ok()) return Damaged(size.status().message());
    ready_ = {plain_.data(), static_cast<std::size_t>(*size)};
    left_ -= ready_.size();
    held_.Clear();
    is_chunk_ = false;
    wanted_ = sizeof(std::uint32_t);
    return {};
  }

  std::unique_ptr<arrow::util::Codec> codec_ = NewArrowCodec(Codec::kSnappy);
  Buffer held_;  // The size or chunk that is arriving.
  std::size_t wanted_ = sizeof(std::uint32_t);
  bool is_chunk_ = false;
  std::size_t left_ = 0;  // Of the block's plain bytes.
  Buffer plain_;
  std::string_view ready_;
};

class Copier final : public Decoder {
 public:
  Result<> Decode(std::string_view& in, std::span<char>& out) override {
    const std::size_t count = in.copy(out.data(), out.size());
    in.remove_prefix(count);
    out = out.subspan(count);
    return {};
  }

  Result<> Finish() override { return {}; }
};

}  // namespace

std::unique_ptr<Decoder> NewDecompressor(Codec codec) {
  switch (codec) {
    case Codec::kNone:
      return std::make_unique<Copier>();
    case Codec::kGzip:
    case Codec::kDeflate:
      return std::make_unique<Inflater>(codec);
    case Codec::kSnappy:
      return std::make_unique<SnappyDecompressor>();
    default:
      return std::make_unique<FrameDecompressor>(codec);
  }
}

Result<SharedContent> Decompressed(SharedContent stored, Codec codec) {
  if (codec == Codec::kNone) return stored;
  return Decoded(std::move(stored), [codec] { return NewDecompressor(codec); });
}

}  // namespace haul
