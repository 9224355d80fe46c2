// The names of the kinds of compression, in definitions and on files.

#include "store/compression.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace haul {
namespace {

struct Kind {
  std::string_view name;
  std::string_view extension;
  Codec codec = Codec::kNone;
  ArchiveKind archive = ArchiveKind::kNone;
};

constexpr auto kKinds = std::to_array<Kind>({
    {.name = "none"},
    {.name = "gzip", .extension = ".gz", .codec = Codec::kGzip},
    {.name = "deflate", .extension = ".deflate", .codec = Codec::kDeflate},
    {.name = "bzip2", .extension = ".bz2", .codec = Codec::kBzip2},
    {.name = "snappy", .extension = ".snappy", .codec = Codec::kSnappy},
    {.name = "lz4", .extension = ".lz4", .codec = Codec::kLz4},
    {.name = "zstd", .extension = ".zst", .codec = Codec::kZstd},
    {.name = "ZipDeflate", .extension = ".zip", .archive = ArchiveKind::kZip},
    {.name = "Tar", .extension = ".tar", .archive = ArchiveKind::kTar},
    {.name = "TarGzip",
     .extension = ".tar.gz",
     .codec = Codec::kGzip,
     .archive = ArchiveKind::kTar},
});

}  // namespace

Result<Compression> Compression::From(const Node& type, const Node& level) {
  std::vector<std::string> names;
  for (const Kind& kind : kKinds) names.emplace_back(kind.name);
  const Kind& kind = kKinds.at(HAUL_TRY(type.Choice(names)));
  return Compression{.archive = kind.archive,
                     .codec = kind.codec,
                     .is_thorough = HAUL_TRY(level.Choice({"Fastest", "Optimal"})) == 1};
}

std::string_view Compression::extension() const {
  return std::ranges::find_if(
             kKinds,
             [&](const Kind& kind) { return kind.archive == archive && kind.codec == codec; })
      ->extension;
}

std::string Compression::Undecorated(std::string_view path) const {
  const bool has_it = ToLower(path).ends_with(extension()) && path.size() > extension().size();
  const std::string_view rest = path.substr(0, path.size() - (has_it ? extension().size() : 0));
  return std::string(rest.ends_with('/') ? path : rest);
}

}  // namespace haul
