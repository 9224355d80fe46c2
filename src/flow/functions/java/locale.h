#pragma once

#include <fmt/format.h>

#include <memory>
#include <string>
#include <string_view>

#include "base/error.h"
#include "base/text.h"
#include "types/culture.h"

namespace haul::flow::java {

inline std::unexpected<Error> BadArgument(std::string message, std::string remedy = {}) {
  return Fail(
      {.fault = Fault::kBadDefinition, .message = std::move(message), .remedy = std::move(remedy)});
}

/// By a tag such as `de` or `en-US`, which is also what none means.
inline Result<std::shared_ptr<const Culture>> FindLocale(std::string_view tag) {
  if (tag.empty()) return Culture::Default();
  if (std::shared_ptr<const Culture> culture = Culture::Named(tag)) return culture;
  return BadArgument(fmt::format("there is no locale {}", Quote(tag)), "Write one like 'de-DE'.");
}

}  // namespace haul::flow::java
