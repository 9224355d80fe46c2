#pragma once

namespace haul {

/// Prints, in Markdown, the declarations that `run` and `check` go by.
void SupportsCommand();

}  // namespace haul
