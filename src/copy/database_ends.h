#pragma once

#include <string>
#include <vector>

#include "copy/definition.h"
#include "database/read/source.h"

namespace haul {

/// `common` are the settings that the caller reads.
Result<Source> ReadDatabaseSource(const Dataset& dataset, const Node& settings,
                                  const Properties& common, const Surroundings& surroundings);
Result<Sink> ReadDatabaseSink(const Dataset& dataset, const Node& settings,
                              const Properties& common, const Surroundings& surroundings);

std::vector<std::string> DatabaseWarnings(const CopyDefinition& copy);

/// Gives a source on a database the store and format of one run. Any other stays as it is.
void OpenDatabaseSource(CopyDefinition& copy, const Cancellation& cancellation);

/// After that, makes it read only some partitions, by one connection.
void NarrowDatabaseSource(CopyDefinition& copy, DatabaseSource::Cut cut,
                          const Cancellation& cancellation);

}  // namespace haul
