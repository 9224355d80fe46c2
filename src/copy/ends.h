#pragma once

#include "copy/definition.h"
#include "factory/dataset.h"

namespace haul {

/// Each reads one end of a Copy: its Modernised() dataset, and the activity's `source` or `sink`.
Result<Source> ReadSource(const Dataset& dataset, const Node& given,
                          const Surroundings& surroundings);
Result<Sink> ReadSink(const Dataset& dataset, const Node& given, const Surroundings& surroundings);

/// Reads a `linkedServiceName` and a `path`.
Result<LogPlace> ReadLogPlace(const Node& settings, const Surroundings& surroundings);

/// Follows a Copy's `inputs` or `outputs`.
Result<Dataset> OnlyDataset(const Node& list, const Surroundings& surroundings);

/// CopyDefinition::From(), for one who has the datasets.
Result<CopyDefinition> CopyBetween(Dataset from, Dataset to, const Node& input,
                                   const Surroundings& surroundings);

}  // namespace haul
