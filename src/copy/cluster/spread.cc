#include "copy/cluster/spread.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "copy/cluster/order.h"
#include "copy/cluster/parcel.h"
#include "copy/database_ends.h"
#include "database/read/partitions.h"
#include "store/remote.h"
#include "store/shared_store.h"

namespace haul {
namespace {

std::string WhyDatabaseStays(const DatabaseSource& source, const Sink& sink) {
  if (source.dataset.database.is_embedded) return "only one process can open a local database";
  if (!source.OnlyReads()) return "its query may change something, and so must run once";
  if (source.partitioning.by == Partitioning::By::kNothing) {
    return "its source has no partitionOption";
  }
  if (sink.max_rows_per_file > 0) return "maxRowsPerFile would need the database read twice";
  return "";
}

bool LimitsConnections(const CopyDefinition& copy) {
  return std::ranges::any_of(std::array{"source", "sink"}, [&](const char* end) {
    return ConnectionLimit({.settings = copy.input[end]}, 0) != 0;
  });
}

/// Empty if it need not.
std::string WhyItStays(const CopyDefinition& copy, const ScaleOut& scale_out,
                       const Secrets& secrets) {
  if (copy.sink.database) return "a database takes all the rows in one transaction";
  if (SharedStore::Of(*copy.sink.store) == nullptr) return "its sink takes rows from one sender";
  if (copy.source.compression.is_archive()) return "its source's files are inside archives";
  if (!copy.source.database && SharedStore::Of(*copy.source.store) == nullptr) {
    return "its source is fetched once, from start to end";
  }
  if (LimitsConnections(copy)) return "tasks could not keep to maxConcurrentConnections";
  if (Json brief = scale_out.brief; scale_out.handles_secret || secrets.RedactAll(brief)) {
    return "its settings hold a secret, which is not sent to executors";
  }
  return copy.source.database ? WhyDatabaseStays(*copy.source.database, copy.sink) : "";
}

bool IsReadable(Store& store, const Entry& listed) {
  const Result<std::shared_ptr<InputFile>> file = store.Open(listed.path);
  if (!file) return false;
  const Entry& now = (*file)->entry();
  char first = 0;
  return now.identity == listed.identity && now.size == listed.size &&
         (store.is_remote() || now.modified == listed.modified) &&
         (now.size == 0 || (*file)->Read(0, {&first, 1}));
}

}  // namespace

Result<std::unique_ptr<Spread>> Spread::For(CopyDefinition& copy, const ScaleOut& scale_out,
                                            const CopyContext& context, CopyReport& report) {
  ScaleOutFigures& figures = report.scale_out.emplace();
  figures.reason_to_stay = WhyItStays(copy, scale_out, context.secrets);
  if (!figures.reason_to_stay.empty()) return nullptr;
  auto spread = std::make_unique<Spread>(copy, scale_out, context, figures);
  if (copy.source.database) HAUL_TRY(spread->CutDatabase(copy));
  return spread;
}

Spread::Spread(const CopyDefinition& copy, const ScaleOut& scale_out, const CopyContext& context,
               ScaleOutFigures& figures)
    : copy_(copy), scale_out_(scale_out), context_(context), figures_(figures) {}

Spread::~Spread() = default;

Result<> Spread::CutDatabase(CopyDefinition& copy) {
  const DatabaseSource source = *copy.source.database;
  snapshot_holder_ = HAUL_TRY(Session::Open(source.dataset.database, context_.cancellation));
  const DatabaseSource::Cut whole = HAUL_TRY(snapshot_holder_->Watch(
      source.time_limit, [&] { return BeginReading(source, snapshot_holder_->connection()); }));
  if (whole.snapshot.empty()) snapshot_holder_.reset();
  // As on one machine, no more are read at once than `parallelCopies`.
  std::vector<DatabaseSource::Cut> cuts(std::min(whole.queries.size(), source.parts),
                                        {.snapshot = whole.snapshot});
  for (std::size_t i = 0; i < whole.queries.size(); ++i) {
    cuts[i % cuts.size()].queries.push_back(whole.queries[i]);
  }
  cuts_ = cuts;
  NarrowDatabaseSource(copy, cuts[0], context_.cancellation);
  return {};
}

Result<std::unique_ptr<Staging>> Spread::BeginStaging() {
  Hosting hosting = HAUL_TRY(SharedStore::Of(*copy_.sink.store)->HostStaging(copy_.sink.folder));
  place_ = hosting.place;
  return std::move(hosting.staging);
}

Result<std::unique_ptr<Staging>> BeginStagingFor(const Sink& sink, Spread* spread) {
  return spread != nullptr ? spread->BeginStaging() : sink.store->BeginStaging(sink.folder);
}

Result<> Spread::Run(std::string_view phase, const Json& common, std::size_t tasks,
                     const std::function<Json(std::size_t)>& own, const TakeParcel& take) {
  if (tasks == 0) return {};
  const RunIdentity& run = context_.run;
  ClusterJob job{
      .name = fmt::format("{}/{}: {}", run.pipeline_name, run.activity_name, phase),
      .common = EncodeMessage(Order{.brief = scale_out_.brief, .place = place_, .work = common})};
  for (std::size_t task = 0; task < tasks; ++task) job.tasks.push_back(EncodeMessage(own(task)));
  figures_.tasks += static_cast<std::int64_t>(tasks);
  context_.on_progress({.phase = "waiting for Spark"});
  Store& store = *copy_.sink.store;
  return scale_out_.cluster.Run(
      job, context_.cancellation, [&](std::size_t task, const std::string& answer) -> Result<> {
        const std::string path = HAUL_TRY(HAUL_TRY(DecodeMessage<Answer>(answer)));
        ParcelReader parcel(HAUL_TRY(store.Open(path)));
        HAUL_TRY(take(task, parcel));
        std::ignore = store.Delete(path);  // Only to make room: it would go with the staging.
        return {};
      });
}

Result<> Spread::ConfirmFailure(const Entry& file, const Error& error) const {
  const bool is_of_reading =
      error.fault != Fault::kInconsistent || error.code == ChangedWhileRead("").code;
  if (!copy_.tolerance.SkipsFile(error) || !is_of_reading) return {};
  if (!IsReadable(*copy_.source.store, file)) return {};
  return Fail({.fault = Fault::kIo,
               .code = "ExecutorCannotRead",
               .where = copy_.source.store->Describe(file.path),
               .message = "the driver can read it, but on an executor: " + error.message,
               .remedy = "Give all executors the same files and rights as the driver."});
}

}  // namespace haul
