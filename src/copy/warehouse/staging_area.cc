#include "copy/warehouse/staging_area.h"

#include "store/path.h"

namespace haul::warehouse {
namespace {

constexpr const char* kExtension = ".parquet";

}  // namespace

StagingArea::StagingArea(Store& store, Store& cleaner, std::string folder)
    : store_(store),
      cleaner_(cleaner),
      folder_(std::move(folder)),
      path_(JoinPath(folder_, claim_.name() + kExtension)) {}

Result<std::unique_ptr<OutputFile>> StagingArea::Create() {
  staging_ = HAUL_TRY(store_.BeginStaging(folder_));
  // Tidying up is no reason to fail: another load may be at it too.
  const auto found = store_.Search(folder_, std::string(Claim::kPrefix), false);
  for (const Entry& entry : found.value_or(std::vector<Entry>())) {
    if (entry.path.ends_with(kExtension) && Claim::HasEnded(NameOf(WithoutExtension(entry.path)))) {
      std::ignore = store_.Delete(entry.path);
    }
  }
  return staging_->Create({.path = path_});
}

Result<> StagingArea::Publish(const Entry& closed) {
  const StagedFile file = {.hidden = closed, .path = path_};
  HAUL_TRY(staging_->Publish({&file, 1}));
  return {};
}

Result<> StagingArea::Clear() {
  if (!staging_) return {};
  const Result<> deleted = cleaner_.Delete(path_);
  staging_.reset();
  return deleted || deleted.error().fault == Fault::kNotFound ? Result<>() : deleted;
}

}  // namespace haul::warehouse
