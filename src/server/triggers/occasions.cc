#include "server/triggers/occasions.h"

#include <fmt/format.h>

#include "base/text.h"
#include "store/object/service.h"
#include "store/path.h"

namespace haul {
namespace {

constexpr std::size_t kMostUnfinishedWindows = 200;

/// Among a listing's files, what it is a listing of. No file has this path.
constexpr const char* kSubject = "/";

Result<> Fire(const Trigger& trigger, Firing firing, Second now, Ledger& ledger) {
  firing.invocation.type = trigger.type_name();
  firing.invocation.name = trigger.name;
  firing.invocation.time = TextOf(now);
  firing.not_before = now;
  for (; firing.call < trigger.calls.size(); ++firing.call) {
    firing.invocation.id = NewGuid();
    firing.pipeline = trigger.calls[firing.call].pipeline;
    HAUL_TRY(ledger.Save(firing));
  }
  return {};
}

Result<> FireFile(const Trigger& trigger, const std::string& path, Second now, Ledger& ledger) {
  const Json body = {{"fileName", NameOf(path)}, {"folderPath", ParentOf(path)}};
  return Fire(trigger, {.invocation = {.outputs = {{"body", body}}}}, now, ledger);
}

}  // namespace

Result<> FireSchedule(const Trigger& trigger, Second now, Ledger& ledger) {
  Standing standing = HAUL_TRY(ledger.StandingOf(trigger.name));
  std::optional<Second> last;
  for (std::optional<Second> next = trigger.recurrence.After(standing.cursor.value_or(now));
       next && *next <= now; next = trigger.recurrence.After(*next)) {
    last = next;
  }
  if (standing.cursor && !last) return {};
  standing.cursor = now;
  return ledger.Atomically([&]() -> Result<> {
    if (last)
      HAUL_TRY(Fire(trigger, {.invocation = {.scheduled_time = TextOf(*last)}}, now, ledger));
    return ledger.Set(trigger.name, standing);
  });
}

Result<> FireWindows(const Trigger& trigger, Second now, Ledger& ledger) {
  Standing standing = HAUL_TRY(ledger.StandingOf(trigger.name));
  Second begin = std::max(standing.cursor.value_or(Second::min()), trigger.recurrence.start());
  return ledger.Atomically([&]() -> Result<> {
    for (std::size_t count = HAUL_TRY(ledger.Unfinished(trigger.name)).size();
         count < kMostUnfinishedWindows; ++count) {
      const std::optional<Second> end = trigger.recurrence.EdgeAfter(begin);
      if (!end || *end + trigger.delay > now) break;
      const Invocation window = {
          .scheduled_time = TextOf(*end),
          .outputs = {{"windowStartTime", TextOf(begin)}, {"windowEndTime", TextOf(*end)}}};
      HAUL_TRY(Fire(trigger, {.invocation = window, .begin = begin, .end = *end}, now, ledger));
      standing.cursor = begin = *end;
      HAUL_TRY(ledger.Set(trigger.name, standing));
    }
    return {};
  });
}

Result<Ledger::Versions> ListFiles(const Trigger& trigger, const Project& project,
                                   const Cancellation& cancellation) {
  const Trigger::Files& files = trigger.files;
  const Scope scope;
  Secrets secrets;
  AttemptCancellation attempt;
  attempt.Set(cancellation);
  const auto list = [&]() -> Result<std::vector<SourceFile>> {
    const Node reference(Json{{"referenceName", files.service}},
                         "the trigger " + Quote(trigger.name));
    const LinkedService service =
        HAUL_TRY(FollowLinkedService(project.factory, reference, scope, secrets));
    const BoundStore bound = HAUL_TRY(
        BindStore(service, project.connectors.stores, project.With(scope, secrets, attempt)));
    return SelectFiles(*bound.store, {.folder = files.folder, .prefix = files.prefix}, cancellation,
                       [](const std::string& /*path*/, const Error& error) -> Result<> {
                         return error.fault == Fault::kNotFound ? Result<>() : Fail(error);
                       });
  };
  const Result<std::vector<SourceFile>> listed = list();
  if (!listed && listed.error().fault != Fault::kNotFound) {
    return Fail({.fault = Fault::kIo, .message = secrets.Redact(listed.error().Describe())});
  }
  Ledger::Versions versions = {
      {kSubject, fmt::format("{:?} {:?} {:?} {:?} {}", files.service, files.folder, files.prefix,
                             files.suffix, files.ignores_empty)}};
  if (!listed) return versions;
  for (const SourceFile& file : *listed) {
    const Entry& entry = file.entry;
    const std::string event_path =
        fmt::format("/{}/blobs/{}", ContainerOf(entry.path), KeyOf(entry.path));
    if (!event_path.ends_with(files.suffix) || (files.ignores_empty && entry.size == 0)) continue;
    versions[entry.path] = fmt::format("{} {} {}", entry.size, entry.modified, entry.identity);
  }
  return versions;
}

Result<> FireFiles(const Trigger& trigger, const Ledger::Versions& before,
                   const Ledger::Versions& listed, Second now, Ledger& ledger) {
  Standing standing = HAUL_TRY(ledger.StandingOf(trigger.name));
  const Ledger::Versions seen = HAUL_TRY(ledger.FilesSeenBy(trigger.name));
  const auto has = [](const Ledger::Versions& versions, const auto& file) {
    const auto found = versions.find(file.first);
    return found != versions.end() && found->second == file.second;
  };
  // Files that only an edit of the trigger has brought in or left out have had no event.
  const bool is_first = !standing.cursor || !has(seen, *listed.find(kSubject));
  return ledger.Atomically([&]() -> Result<> {
    for (const auto& file : listed) {
      if (has(seen, file) || !(is_first || has(before, file))) continue;
      if (!is_first && trigger.files.on_creation)
        HAUL_TRY(FireFile(trigger, file.first, now, ledger));
      HAUL_TRY(ledger.NoteFile(trigger.name, file.first, file.second));
    }
    for (const auto& [path, version] : seen) {
      if (listed.contains(path)) continue;
      if (!is_first && trigger.files.on_deletion) HAUL_TRY(FireFile(trigger, path, now, ledger));
      HAUL_TRY(ledger.NoteFile(trigger.name, path, ""));
    }
    standing.cursor = now;
    return is_first ? ledger.Set(trigger.name, standing) : Result<>();
  });
}

}  // namespace haul
