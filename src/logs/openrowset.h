#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace haul {

/// Gives an SQL condition that picks the rows of `logs` from the files that a BULK path names.
using BulkCondition = std::function<Result<std::string>(const std::string& path)>;

/// Rewrites a Synapse query for DuckDB: `OPENROWSET(BULK ...) [WITH (...)]`, `TOP`, `[names]` and
/// `N'text'`. A query without OPENROWSET is DuckDB's already, and stays as it is.
Result<std::string> TranslateSynapseQuery(std::string_view query,
                                          const BulkCondition& condition_for);

/// The `files` that a BULK path or URL names, by their positions. The logs are a copy of some part
/// of that store, so paths are compared from the end, as far as they go below `root`.
std::vector<std::size_t> MatchBulkPath(std::string_view bulk_path,
                                       const std::vector<std::string>& files,
                                       const std::string& root);

std::string SqlText(std::string_view text);

}  // namespace haul
