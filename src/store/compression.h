#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "base/buffer.h"
#include "factory/node.h"
#include "store/decoded_content.h"

namespace haul {

/// What compresses one stream of bytes.
enum class Codec : std::uint8_t { kNone, kGzip, kDeflate, kBzip2, kSnappy, kLz4, kZstd };

enum class ArchiveKind : std::uint8_t { kNone, kZip, kTar };

/// How a dataset's files are packed: as an archive of files, by a codec, or as an archive that is
/// then compressed.
struct Compression {
  static Result<Compression> From(const Node& type, const Node& level);

  [[nodiscard]] bool is_archive() const { return archive != ArchiveKind::kNone; }

  /// The codec between a file and its format. An archive's own is no concern of the files in it.
  [[nodiscard]] Codec file_codec() const { return is_archive() ? Codec::kNone : codec; }

  [[nodiscard]] bool IsSameKind(const Compression& other) const {
    return archive == other.archive && codec == other.codec;
  }

  /// With its dot.
  [[nodiscard]] std::string_view extension() const;

  /// `path` without extension(), if it ends in that.
  [[nodiscard]] std::string Undecorated(std::string_view path) const;

  ArchiveKind archive = ArchiveKind::kNone;
  Codec codec = Codec::kNone;
  bool is_thorough = false;  ///< Smaller output is worth several times the work.
};

/// The size and CRC-32 of some bytes. Those of consecutive pieces add up.
struct Digest {
  static Digest Of(std::string_view bytes);
  Digest& operator+=(const Digest& next);
  bool operator==(const Digest&) const = default;

  std::int64_t size = 0;
  std::uint32_t crc = 0;
};

/// A compressed stream is its header, any number of pieces and its footer. Pieces do not depend on
/// each other, so any thread may make one.
std::string StreamHeader(Codec codec);
Result<Buffer> CompressPiece(std::string_view plain, Codec codec, bool is_thorough);
Result<std::string> StreamFooter(Codec codec, const Digest& plain);

/// Compresses what is appended to it into `file`.
std::unique_ptr<OutputFile> Compressing(std::unique_ptr<OutputFile> file, Codec codec,
                                        bool is_thorough);

std::unique_ptr<Decoder> NewDecompressor(Codec codec);
Result<SharedContent> Decompressed(SharedContent stored, Codec codec);

}  // namespace haul
