#pragma once

#include <functional>

#include "copy/context.h"
#include "copy/definition.h"
#include "copy/report.h"

namespace haul {

class Cluster;

/// What it takes to spread a copy over a cluster.
struct ScaleOut {
  Cluster& cluster;
  const Json& brief;            ///< From BriefOf().
  bool handles_secret = false;  ///< Some of its settings may be made from one.
};

/// Runs a Copy activity once. The report has the error, if it failed.
CopyReport RunCopy(const CopyDefinition& definition, const CopyContext& context,
                   const ScaleOut* scale_out = nullptr);

/// A load leaves a note that keeps a retry from adding its rows again. Call the result once its
/// success is on record, so that no retry will come.
std::function<void()> CommitForgetter(const CopyDefinition& copy, const CopyContext& context);

}  // namespace haul
