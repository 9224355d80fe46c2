#include "copy/unpacking.h"

#include "store/path.h"
#include "store/unpacked_store.h"

namespace haul {

Result<std::vector<SourceFile>> Unpack(Source& source, std::vector<SourceFile> files,
                                       const Cancellation& cancellation,
                                       const FileFailure& on_failure) {
  if (!source.compression.is_archive()) return files;
  const auto store = std::make_shared<UnpackedStore>(source.store, source.compression);
  source.store = store;
  std::vector<SourceFile> members;
  for (const SourceFile& archive : files) {
    HAUL_TRY(cancellation.Check());
    const Result<std::vector<Entry>> entries = store->Unpack(archive.entry);
    if (!entries) {
      HAUL_TRY(on_failure(archive, entries.error()));
      continue;
    }
    const std::string folder =
        source.keeps_archive_name ? archive.relative_path : ParentOf(archive.relative_path);
    for (const Entry& entry : *entries) {
      const std::string path = RelativeTo(entry.path, archive.entry.path);
      // macOS adds each file's attributes to an archive, under names that no table has.
      if (source.format && NameOf(path).starts_with("._")) continue;
      members.push_back({.entry = entry,
                         .relative_path = JoinPath(folder, path),
                         .partitions = archive.partitions});
    }
  }
  return members;
}

}  // namespace haul
