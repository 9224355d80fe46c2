#include "format/avro/container.h"

#include <fmt/format.h>

#include <array>
#include <bit>
#include <map>

#include "base/text.h"
#include "format/reader.h"
#include "store/codec_library.h"

namespace haul::avro {
namespace {

constexpr std::size_t kLongestHeader = 16 << 20;

using NamedCodec = std::pair<std::string_view, Codec>;
constexpr auto kCodecs = std::to_array<NamedCodec>({{"null", Codec::kNone},
                                                    {"deflate", Codec::kDeflate},
                                                    {"snappy", Codec::kSnappy},
                                                    {"bzip2", Codec::kBzip2},
                                                    {"zstandard", Codec::kZstd}});

std::unexpected<Error> TooLarge() { return Invalid("a block takes more than 256 MiB"); }

/// Bare Snappy, which starts with its plain size, and then the checksum of the plain bytes.
Result<Buffer> DecompressSnappy(std::string_view stored) {
  constexpr std::size_t kMostExpansion = 32;
  if (stored.size() <= sizeof(std::uint32_t)) return Invalid("a block is damaged");
  const auto crc = std::byteswap(Load<std::uint32_t>(stored.end() - sizeof(std::uint32_t)));
  stored.remove_suffix(sizeof crc);
  Buffer plain;
  plain.Resize(std::min(stored.size() * kMostExpansion, kMaxBlockBytes));
  const auto size = NewArrowCodec(Codec::kSnappy)
                        ->Decompress(std::ssize(stored), Unsigned(stored.data()), std::ssize(plain),
                                     Unsigned(plain.data()));
  if (size.ok()) plain.Resize(static_cast<std::size_t>(*size));
  if (!size.ok() || Digest::Of(View(plain)).crc != crc) return Invalid("a block is damaged");
  return plain;
}

Buffer CompressSnappy(std::string_view plain) {
  const auto codec = NewArrowCodec(Codec::kSnappy);
  const std::int64_t room = codec->MaxCompressedLen(std::ssize(plain), nullptr);
  Buffer stored;
  char* to = stored.Room(static_cast<std::size_t>(room) + sizeof(std::uint32_t));
  to += codec->Compress(std::ssize(plain), Unsigned(plain.data()), room, Unsigned(to)).ValueOrDie();
  stored.SetEnd(Put(to, std::byteswap(Digest::Of(plain).crc)));
  return stored;
}

/// The marker ends the header and each block, and so any whole file.
Result<> CheckEnd(const ByteContent& file, std::string_view marker) {
  Buffer end;
  std::ignore =
      HAUL_TRY(file.AppendTo(end, HAUL_TRY(file.Measure()) - std::ssize(marker), marker.size()));
  if (View(end) != marker) return Invalid("the file is cut off, or damaged at its end");
  return {};
}

}  // namespace

Result<Header> Header::Read(const ByteContent& file) {
  for (std::size_t size = 16 << 10; size <= kLongestHeader; size *= 32) {
    Buffer start;
    std::ignore = HAUL_TRY(file.AppendTo(start, 0, size));
    Input input(View(start));
    if (input.Fixed(kMagic.size()) != kMagic) return Invalid("the file is not Avro");
    std::map<std::string_view, std::string_view> facts = {{"avro.codec", "null"}};
    for (std::uint64_t left = input.Run(); left > 0 && !input.is_broken();
         left = left > 1 ? left - 1 : input.Run()) {
      const std::string_view key = input.Bytes();
      facts[key] = input.Bytes();
    }
    const std::string_view marker = input.Fixed(kMarkerSize);
    if (input.is_broken()) continue;
    HAUL_TRY(CheckEnd(file, marker));
    const auto* codec = std::ranges::find(kCodecs, facts["avro.codec"], &NamedCodec::first);
    if (codec == kCodecs.end()) {
      return Invalid(fmt::format("haul does not read the codec {}", Quote(facts["avro.codec"])));
    }
    return Header{.schema = std::string(facts["avro.schema"]),
                  .codec = codec->second,
                  .marker = std::string(marker),
                  .size = static_cast<std::int64_t>(start.size() - input.left())};
  }
  return Invalid("the header is cut off or damaged");
}

std::string Header::Bytes() const {
  const std::string_view codec_name = std::ranges::find(kCodecs, codec, &NamedCodec::second)->first;
  Buffer bytes = BufferOf(kMagic);
  char* to = WriteLong(2, bytes.Room(schema.size() + 64));
  to = WriteBytes(schema, WriteBytes("avro.schema", to));
  to = WriteBytes(codec_name, WriteBytes("avro.codec", to));
  bytes.SetEnd(WriteLong(0, to));
  return std::string(View(bytes));
}

Result<Buffer> CompressBlock(Buffer plain, Codec codec) {
  if (codec == Codec::kNone) return plain;
  if (codec == Codec::kSnappy) return CompressSnappy(View(plain));
  Buffer stored = HAUL_TRY(CompressPiece(View(plain), codec, false));
  stored.Append(HAUL_TRY(StreamFooter(codec, {.size = std::ssize(plain)})));
  return stored;
}

Result<Buffer> DecompressBlock(Buffer stored, Codec codec) {
  if (codec == Codec::kNone) return stored;
  if (codec == Codec::kSnappy) return DecompressSnappy(View(stored));
  const std::unique_ptr<Decoder> decoder = NewDecompressor(codec);
  Buffer plain;
  // Python's writers leave part of a zlib trailer after a block's deflate stream.
  const auto is_done = [&] {
    return codec == Codec::kDeflate && !plain.empty() && decoder->Finish();
  };
  std::string_view in = View(stored);
  for (bool goes_on = true; goes_on && !is_done();) {
    if (plain.size() > kMaxBlockBytes) return TooLarge();
    const std::size_t room =
        std::min(std::max(plain.size(), 4 * stored.size()), kMaxBlockBytes - plain.size()) + 1;
    std::span<char> out(plain.Room(room), room);
    goes_on = !in.empty();
    HAUL_TRY(decoder->Decode(in, out));
    plain.SetEnd(out.data());
    goes_on |= out.size() < room;
  }
  HAUL_TRY(decoder->Finish());
  return plain;
}

std::unexpected<Error> Invalid(std::string message) {
  return Fail(BadData("AvroInvalidFile", std::move(message)));
}

}  // namespace haul::avro
