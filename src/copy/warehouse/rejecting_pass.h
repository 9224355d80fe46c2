#pragma once

#include <functional>

#include "copy/copy_log.h"

namespace haul::warehouse {

/// Reads and encodes the source of a copy that has a Warehousing. It logs the rows that do not fit,
/// and fails once they exceed the limit.
Result<> RunRejectingPass(const Plan& plan, const CopyDefinition& copy, const CopyContext& context,
                          CopyLog& log, const std::function<Result<>(const Part&)>& take);

}  // namespace haul::warehouse
