#pragma once

#include <nlohmann/json.hpp>

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "copy/cluster/cluster.h"
#include "copy/copy.h"

namespace haul {

class ParcelReader;
class Session;

/// The driver's side of one copy on a cluster.
///
///     driver    plan ----> takes the parcels, in order ----> publish
///     tasks          \---> stage files and a parcel ---/
///
/// A task shows nothing, and each try at it stages under names of its own. The driver takes one
/// parcel for each task and publishes only what that names, so no row can come twice.
class Spread {
 public:
  using TakeParcel = std::function<Result<>(std::size_t task, ParcelReader& parcel)>;

  /// Null if the copy must stay in this process; the report then says why. A source on a database
  /// is cut into its partitions, and from then on gives this process only the columns.
  static Result<std::unique_ptr<Spread>> For(CopyDefinition& copy, const ScaleOut& scale_out,
                                             const CopyContext& context, CopyReport& report);

  Spread(const CopyDefinition& copy, const ScaleOut& scale_out, const CopyContext& context,
         ScaleOutFigures& figures);
  ~Spread();
  Spread(const Spread&) = delete;
  Spread& operator=(const Spread&) = delete;

  /// In the sink's folder. It must come before Run().
  Result<std::unique_ptr<Staging>> BeginStaging();

  /// `common` is for all tasks, and `own` gives what is for one.
  Result<> Run(std::string_view phase, const Json& common, std::size_t tasks,
               const std::function<Json(std::size_t)>& own, const TakeParcel& take);

  /// Fails if the copy would skip a file that only a task cannot read.
  [[nodiscard]] Result<> ConfirmFailure(const Entry& file, const Error& error) const;

  [[nodiscard]] std::int64_t task_bytes() const { return scale_out_.cluster.task_bytes(); }
  [[nodiscard]] ScaleOutFigures& figures() const { return figures_; }

  /// For each task of a source on a database, a DatabaseSource::Cut.
  [[nodiscard]] const Json& cuts() const { return cuts_; }

 private:
  Result<> CutDatabase(CopyDefinition& copy);

  const CopyDefinition& copy_;
  const ScaleOut& scale_out_;
  const CopyContext& context_;
  ScaleOutFigures& figures_;
  std::string place_;
  std::unique_ptr<Session> snapshot_holder_;
  Json cuts_;
};

/// The sink's own staging, or with a `spread` that one's.
Result<std::unique_ptr<Staging>> BeginStagingFor(const Sink& sink, Spread* spread);

}  // namespace haul
