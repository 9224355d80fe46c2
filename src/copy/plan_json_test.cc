#include "copy/plan_json.h"

#include "copy/testing.h"
#include "copy/unit_job.h"

namespace haul {
namespace {

class PlanAsJson : public CopyTest {
 protected:
  PlanAsJson() {
    CopyTextTo(ParquetConnector());
    copy.sink.behavior = CopyBehavior::kMergeFiles;
    copy.sink.file_name = "all.parquet";
    folder.Put("in/a.csv", "id,note\n1,one\n2,two\n3,three\n4,four\n");
    folder.Put("in/b.csv", "note,extra\nfive,x\n");
    folder.Put("in/c.csv", "id,note\n6,six\n");
  }

  Plan MakePlan() {
    const CopyContext context = {
        .workers = workers, .io_workers = workers, .secrets = secrets, .slice_bytes = 12};
    const auto fail = [](const auto& /*file*/, const Error& error) -> Result<> {
      return Fail(error);
    };
    const auto files = Must(SelectFiles(*copy.source.store, copy.source.selection, {}, fail));
    Namer namer(copy, "id", files);
    return Must(
        PlanCopy(Must(TakeInventory(*copy.source.store, *copy.source.format, files, context, fail)),
                 copy, context, namer, fail));
  }

  /// What the unit yields, when nothing else of the plan is worked on.
  std::string BytesOf(const Plan& plan, std::size_t unit) {
    const Pass pass = {
        .plan = plan, .store = *copy.source.store, .format = *copy.source.format, .encodes = true};
    OpenFiles files(pass);
    const Step<TentativePart> step = UnitJob(pass, files, unit, std::nullopt).TakeStep();
    std::string bytes;
    for (const Portion& portion : step.part.part.portions) {
      for (const Buffer& buffer : portion.fragment.bytes) bytes += View(buffer);
    }
    return bytes;
  }
};

TEST_F(PlanAsJson, GivesEachUnitTheSameBytes) {
  const Plan plan = MakePlan();
  const std::size_t units = plan.units.size();
  ASSERT_GT(units, 3);
  for (std::size_t first = 0; first < units; ++first) {
    for (std::size_t count = 1; first + count <= units; ++count) {
      const Json excerpt = ExcerptOf(plan, {.first = first, .count = count});
      const Plan received = Must(PlanFromJson(OutlineOf(plan), excerpt, copy, std::identity()));
      ASSERT_EQ(received.units.size(), count);
      for (std::size_t unit = 0; unit < count; ++unit) {
        EXPECT_EQ(BytesOf(received, unit), BytesOf(plan, first + unit)) << excerpt;
      }
    }
  }
  EXPECT_TRUE(BytesOf(plan, units - 1).contains("six"));
}

TEST_F(PlanAsJson, IsRefusedInAnotherForm) {
  const Plan plan = MakePlan();
  Json excerpt = ExcerptOf(plan, {.count = 1});
  excerpt.erase("targets");
  EXPECT_FALSE(PlanFromJson(OutlineOf(plan), excerpt, copy, std::identity()));
}

}  // namespace
}  // namespace haul
