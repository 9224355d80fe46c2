#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "store/compression.h"
#include "store/content.h"

namespace haul {

struct Member {
  std::string name;  ///< As the archive has it, so not yet safe to use as a path.
  std::int64_t size = 0;
};

/// An open archive. Any thread may use it.
class Archive {
 public:
  virtual ~Archive() = default;

  /// Its files, in its own order, without folders.
  [[nodiscard]] virtual const std::vector<Member>& members() const = 0;

  /// The content may outlive the archive.
  [[nodiscard]] virtual Result<SharedContent> Open(std::size_t member) const = 0;
};

/// Each reads `content` in any order, so it should not be a decoded stream.
Result<std::shared_ptr<const Archive>> OpenZip(SharedContent content);
Result<std::shared_ptr<const Archive>> OpenTar(SharedContent content);

/// Writes an archive into a file, which closes with it.
class ArchiveWriter : public OutputFile {
 public:
  /// Starts the next file, all of whose bytes must then be appended. `modified` is as in an Entry.
  virtual Result<> Begin(const Member& member, std::int64_t modified) = 0;
};

std::unique_ptr<ArchiveWriter> NewZipWriter(std::unique_ptr<OutputFile> file, bool is_thorough);
std::unique_ptr<ArchiveWriter> NewTarWriter(std::unique_ptr<OutputFile> file);

inline std::unique_ptr<ArchiveWriter> NewArchiveWriter(std::unique_ptr<OutputFile> file,
                                                       const Compression& compression) {
  file = Compressing(std::move(file), compression.codec, compression.is_thorough);
  return compression.archive == ArchiveKind::kZip
             ? NewZipWriter(std::move(file), compression.is_thorough)
             : NewTarWriter(std::move(file));
}

inline Error BadArchive(std::string message, std::string remedy = {}) {
  return {.fault = Fault::kBadData,
          .code = "UserErrorUnzipInvalidFile",
          .message = std::move(message),
          .remedy = std::move(remedy)};
}

}  // namespace haul
