#pragma once

#include <string>

#include "logs/log_folder.h"
#include "logs/result_table.h"

namespace haul {

/// Answers a query over all the entries, as the table `logs`.
Result<> QueryLogs(const LogFolder& logs, const std::string& query, const TakeRows& take);

}  // namespace haul
