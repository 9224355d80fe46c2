#include "database/script_file.h"

#include "base/text.h"
#include "store/encoding.h"
#include "store/local_store.h"

namespace haul {

Result<std::string> ReadScriptFile(const std::filesystem::path& path) {
  const SharedContent stored =
      ContentOf(HAUL_TRY(ReadWhole(*OpenLocalStore(path.parent_path()), path.filename())));
  std::string text;
  HAUL_TRY(HAUL_TRY(Encoding().Decode(stored))->ForEachBlock([&](std::string_view block) {
    text += block;
    return Result<>();
  }));
  return text.substr(text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
}

}  // namespace haul
