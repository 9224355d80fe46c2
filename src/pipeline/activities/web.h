#pragma once

// The activities that call a URL.

#include "pipeline/activity_kind.h"

namespace haul {

ActivityKind WebActivity();
ActivityKind WebHookActivity();
ActivityKind AzureFunctionActivity();

}  // namespace haul
