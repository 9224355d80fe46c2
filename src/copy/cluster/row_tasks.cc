#include "copy/cluster/row_tasks.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <ranges>

#include "copy/cluster/order.h"
#include "copy/cluster/row_parcel.h"
#include "copy/cluster/shares.h"
#include "copy/cluster/spread.h"
#include "copy/cluster/task_site.h"
#include "copy/database_ends.h"
#include "copy/plan_json.h"
#include "copy/read_back.h"
#include "copy/row_source.h"
#include "copy/unit_stream.h"

namespace haul {
namespace {

struct CommonRowWork {
  Json outline;
  bool is_survey = false;
  NLOHMANN_DEFINE_TYPE_INTRUSIVE(CommonRowWork, outline, is_survey)
};

struct OwnRowWork {
  Json excerpt;
  bool has_whole_targets = false;
  std::optional<DatabaseSource::Cut> cut;
  NLOHMANN_DEFINE_TYPE_INTRUSIVE(OwnRowWork, excerpt, has_whole_targets, cut)
};

Result<Plan> PlanOf(const CommonRowWork& common, const OwnRowWork& own, const TaskSite& site) {
  CopyDefinition& copy = site.copy;
  Relist relist = std::bind_front(&TaskSite::AsSeenHere, &site);
  if (own.cut) {
    NarrowDatabaseSource(copy, *own.cut, site.context.cancellation);
    const std::vector<Entry> listed = HAUL_TRY(copy.source.store->List(""));
    relist = [listed](const Entry& /*planned*/) { return listed.at(0); };
  }
  Plan plan = HAUL_TRY(PlanFromJson(common.outline, own.excerpt, copy, relist));
  copy.source.store->WillReopen(
      plan.inventory.inputs |
      std::views::transform([](const Input& input) { return input.file.entry; }) |
      std::ranges::to<std::vector>());
  return plan;
}

Result<> Verify(std::vector<WrittenFile>& files, const Plan& plan, const TaskSite& site) {
  if (files.empty() || !site.copy.verifies || !site.copy.sink.format->Reader()) return {};
  const auto verdicts = HAUL_TRY(ReadBack(files, plan, site.copy.sink, site.context));
  for (std::size_t i = 0; i < files.size(); ++i) files[i].verdict = verdicts[i];
  return {};
}

}  // namespace

Result<> AddPartitionUnits(const Spread& spread, const Source& source, Plan& plan) {
  Input& input = plan.inventory.inputs[0];
  // The query that has given the columns ends with its reader.
  std::ignore =
      HAUL_TRY(OpenRows(*source.store, *source.format, input.file.entry)).rows->Read({}, {});
  input.slices.resize(spread.cuts().size());
  plan.units.clear();
  plan.AddUnits(0, 0, 0);
  return {};
}

Result<std::vector<WrittenFile>> SpreadPass(Spread& spread, const Pass& pass,
                                            const CopyContext& context, const TakePart& take,
                                            const UnitFailure& on_failure) {
  const Plan& plan = pass.plan;
  const bool has_cuts = !spread.cuts().empty();
  const std::vector<RowShare> shares = ShareOut(plan, has_cuts ? 0 : spread.task_bytes());
  spread.figures().files_joined = std::ranges::count_if(shares, [&](const RowShare& share) {
    const std::size_t first = share.units.first;
    return !share.has_whole_targets &&
           (first == 0 || plan.units[first - 1].target != plan.units[first].target);
  });
  const auto own = [&](std::size_t task) {
    OwnRowWork work{.excerpt = ExcerptOf(plan, shares[task].units),
                    .has_whole_targets = shares[task].has_whole_targets};
    if (has_cuts) work.cut = spread.cuts()[task].get<DatabaseSource::Cut>();
    return Json(work);
  };

  PartPlacer placer(pass, context, take,
                    [&](const Unit& unit, const Input& input, const Error& error) {
                      return spread.ConfirmFailure(input.file.entry, error).and_then([&] {
                        return on_failure(unit, input, error);
                      });
                    });
  std::vector<WrittenFile> files;
  const auto take_parcel = [&](std::size_t task, ParcelReader& parcel) -> Result<> {
    const UnitRange units = shares[task].units;
    const auto unpack = [&] { return UnpackPart(parcel, plan, units.first); };
    std::optional<TentativePart> next = HAUL_TRY(unpack());
    // Only here is it known whether the task has guessed the start of its first row.
    if (const auto begin = next ? placer.CorrectionFor(*next) : std::nullopt) {
      ++spread.figures().tasks_redone;
      return StreamUnits(pass, units, begin, context, std::bind_front(&PartPlacer::Place, &placer));
    }
    for (; next; next = HAUL_TRY(unpack())) {
      HAUL_TRY(context.cancellation.Check());
      HAUL_TRY(placer.Place(*next));
    }
    files.append_range(HAUL_TRY(UnpackFiles(parcel, plan, units.first)));
    return {};
  };
  const CommonRowWork common = {.outline = OutlineOf(plan), .is_survey = pass.observes};
  HAUL_TRY(spread.Run(pass.name, common, shares.size(), own, take_parcel));
  return files;
}

Result<std::vector<StagedFile>> WorkOnRows(const Json& common, const Json& own,
                                           const TaskSite& site) {
  const auto common_work = HAUL_TRY(FromJson<CommonRowWork>(common));
  const auto own_work = HAUL_TRY(FromJson<OwnRowWork>(own));
  const Plan plan = HAUL_TRY(PlanOf(common_work, own_work, site));
  const CopyDefinition& copy = site.copy;
  const Pass pass = common_work.is_survey ? SurveyPass(plan, copy) : WritingPass(plan, copy);
  const Namer namer(copy, "", {});
  TargetWriter writer(plan, copy.sink, namer, site.staging,
                      copy.verifies ? Reuse::kLater : Reuse::kNever);
  // It goes on after a failure: whether that ends the copy is for the driver to say.
  const auto take = [&](TentativePart& next) -> Result<> {
    Part& part = next.part;
    const std::size_t target = plan.units[part.unit].target;
    if (next.failure) {
      HAUL_TRY(site.Screen(next.failure->cause.error));
      writer.Drop(target);
    } else if (pass.encodes && own_work.has_whole_targets) {
      HAUL_TRY(writer.Append(target, std::exchange(part.portions, {})));
      part.is_written = true;
    }
    return PackPart(next, site.parcel);
  };
  HAUL_TRY(StreamUnits(pass, {.count = plan.units.size()}, std::nullopt, site.context, take));
  std::vector<WrittenFile> files = HAUL_TRY(writer.Finish());
  HAUL_TRY(Verify(files, plan, site));
  HAUL_TRY(PackFiles(files, site.parcel));
  return files | std::views::transform(&WrittenFile::staged) | std::ranges::to<std::vector>();
}

}  // namespace haul
