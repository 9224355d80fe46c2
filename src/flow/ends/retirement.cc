#include "flow/ends/retirement.h"

#include <fmt/format.h>

#include "base/text.h"
#include "store/path.h"

namespace haul::flow {
namespace {

std::string MovedPath(const FlowSource::Move& move, const std::string& path) {
  return JoinPath(move.to, path == move.from ? NameOf(path) : RelativeTo(path, move.from));
}

Result<Entry> StageCopy(Store& store, Staging& staging, const Entry& entry, const std::string& path,
                        const Cancellation& cancellation) {
  const std::shared_ptr<InputFile> input = HAUL_TRY(store.Reopen(entry));
  const NewFile file{.path = path, .attributes = HAUL_TRY(input->ReadAttributes())};
  if (const std::optional<Entry> adopted = HAUL_TRY(staging.Adopt(store, entry, file))) {
    return *adopted;
  }
  const std::unique_ptr<OutputFile> output = HAUL_TRY(staging.Create(file));
  HAUL_TRY(ContentOf(input)->ForEachBlock([&](std::string_view block) {
    return cancellation.Check().and_then([&] { return output->Append(block); });
  }));
  HAUL_TRY(input->CheckUnchanged(entry));
  return output->Close();
}

Result<> CopyAll(Store& store, const FlowSource::Move& move, const std::vector<Entry>& entries,
                 const Cancellation& cancellation) {
  const std::unique_ptr<Staging> staging = HAUL_TRY(store.BeginStaging(move.to));
  std::vector<StagedFile> staged;
  for (const Entry& entry : entries) {
    StagedFile& file = staged.emplace_back(Entry(), MovedPath(move, entry.path));
    file.hidden = HAUL_TRY(StageCopy(store, *staging, entry, file.path, cancellation));
  }
  return staging->Publish(staged).transform([](const std::vector<Entry>& /*published*/) {});
}

}  // namespace

Result<> CheckMoves(const FlowSource& source, const std::vector<SourceFile>& files) {
  if (!source.move) return {};
  for (const SourceFile& file : files) {
    const std::string& path = file.entry.path;
    const bool is_inside = IsWithin(path, source.move->from);
    if (is_inside && MovedPath(*source.move, path) != path) continue;
    return Fail({.fault = Fault::kBadDefinition,
                 .code = "DFExecutorUserError",
                 .where = source.source.store->Describe(path),
                 .message = is_inside
                                ? "moveFiles would move it onto itself"
                                : fmt::format("moveFiles takes files from {}, and it is not there",
                                              Quote(source.move->from)),
                 .remedy = "Both its folders start at the container."});
  }
  return {};
}

Result<> RetireFiles(const FlowSource& source, const std::vector<SourceFile>& files,
                     const Cancellation& cancellation, std::vector<std::string>& warnings) {
  if (!source.purges && !source.move) return {};
  Store& store = *source.source.store;
  std::vector<Entry> unchanged;
  for (const SourceFile& file : files) {
    const Result<Entry> now = store.Stat(file.entry.path);
    if (!now && now.error().fault == Fault::kNotFound) continue;  // Another source had it too.
    // The flow's own sink may have replaced it.
    if (HAUL_TRY(now) == file.entry) {
      unchanged.push_back(file.entry);
    } else {
      warnings.push_back(fmt::format("{} has changed since the source {} read it, so it stays.",
                                     store.Describe(file.entry.path), Quote(source.name)));
    }
  }
  if (source.move && !unchanged.empty()) {
    HAUL_TRY(CopyAll(store, *source.move, unchanged, cancellation));
  }
  for (const Entry& entry : unchanged) HAUL_TRY(store.Delete(entry.path));
  return {};
}

}  // namespace haul::flow
