#include "copy/cluster/task.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "copy/cluster/brief.h"
#include "copy/cluster/byte_tasks.h"
#include "copy/cluster/order.h"
#include "copy/cluster/row_tasks.h"
#include "copy/cluster/task_site.h"
#include "store/shared_store.h"

namespace haul {
namespace {

Result<> ScreenError(Error& error, const Secrets& secrets) {
  for (std::string* text : {&error.where, &error.message, &error.remedy}) {
    *text = secrets.Redact(*text);
  }
  const bool may_pass = error.fault == Fault::kIo || error.fault == Fault::kTimedOut ||
                        error.fault == Fault::kCancelled;
  return may_pass ? Fail(error) : Result<>();
}

Result<CopyDefinition> CopyOf(const Order& order, const Surroundings& surroundings) {
  if (order.version == HAUL_VERSION) return CopyFromBrief(order.brief, surroundings);
  return Fail(UnreadableMessage(
      fmt::format("its version is {}, and this one's {}", order.version, HAUL_VERSION)));
}

Result<std::unique_ptr<Staging>> Join(const std::string& place, Store& sink) {
  SharedStore* shared = SharedStore::Of(sink);
  auto staging = shared != nullptr ? shared->JoinStaging(place)
                                   : Fail(UnreadableMessage("it has another sink"));
  if (!staging && staging.error().fault != Fault::kIo) {
    staging.error().remedy =
        "Executors must reach the driver's own sink, with its rights. Mount a folder at the same "
        "path on every machine.";
  }
  return staging;
}

Answer Work(std::string_view common, std::string_view own, const Surroundings& surroundings,
            const CopyContext& context) {
  const std::string here = "on an executor";
  const Order order = HAUL_TRY(Within(here, DecodeMessage<Order>(common)));
  const Json share = HAUL_TRY(Within(here, DecodeMessage<Json>(own)));
  CopyDefinition copy = HAUL_TRY(Within(here, CopyOf(order, surroundings)));
  const std::unique_ptr<Staging> staging =
      HAUL_TRY(Within(here, Join(order.place, *copy.sink.store)));
  // On a disk, the driver is about to read it. A remote store is to check what it is sent.
  const Reuse reuse = copy.sink.store->is_remote() ? Reuse::kNever : Reuse::kAtOnce;
  ParcelWriter parcel(HAUL_TRY(staging->Create({.reuse = reuse})));
  const TaskSite site = {.copy = copy, .context = context, .staging = *staging, .parcel = parcel};
  std::vector<StagedFile> files =
      HAUL_TRY(copy.is_as_is ? WorkOnBytes(share, site) : WorkOnRows(order.work, share, site));
  files.emplace_back(HAUL_TRY(parcel.Close()));
  return HAUL_TRY(staging->Publish(files)).back().path;
}

}  // namespace

Result<> TaskSite::Screen(Error& error) const { return ScreenError(error, context.secrets); }

Entry TaskSite::AsSeenHere(const Entry& listed) const {
  Store& store = *copy.source.store;
  if (store.is_remote()) return listed;
  const Entry now = store.Stat(listed.path).value_or(listed);
  return now.size == listed.size && now.modified == listed.modified ? now : listed;
}

Result<std::string> RunTask(std::string_view common, std::string_view own,
                            const Surroundings& surroundings, const CopyContext& context) {
  Answer answer = Work(common, own, surroundings, context);
  if (!answer) HAUL_TRY(ScreenError(answer.error(), context.secrets));
  return EncodeMessage(answer);
}

}  // namespace haul
