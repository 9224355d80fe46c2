#pragma once

#include <functional>
#include <string>

#include "store/temporary_file.h"
#include "table/connector.h"

namespace haul {

/// Writes a service's rows as JSON lines, and says what each of their members holds.
using FetchRows = std::function<Result<>(TemporaryFile& lines, Schema& columns)>;

/// `place` names it in messages, and `name` in a sink.
TableSource OpenFetchedRows(std::string place, std::string name, FetchRows fetch);

}  // namespace haul
