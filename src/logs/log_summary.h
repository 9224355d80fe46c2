#pragma once

#include "logs/log_folder.h"
#include "logs/result_table.h"

namespace haul {

/// One row for each activity run, the oldest first. Where haul left no record, the counts are
/// those of the log's entries.
Result<ResultRows> SummariseLogs(const LogFolder& logs);

}  // namespace haul
