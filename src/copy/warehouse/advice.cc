#include "copy/warehouse/advice.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "database/load/sink.h"

namespace haul::warehouse {
namespace {

/// Whether the definition settles on bulk insert, rather than falls back to it or leaves it open.
bool AsksForBulkInsert(const CopyDefinition& copy) {
  return !copy.sink.database->upsert && !copy.input["sink"][FlagOf(Method::kCopy)].IsSet() &&
         !copy.input["sink"][FlagOf(Method::kPolyBase)].IsSet();
}

/// Empty unless the pool could read the source itself, or nearly so.
std::string OnDetour(const Candidate& source, Method method, bool is_staged) {
  const std::vector<std::string> unmet = UnmetCriteria(method, source);
  if (unmet.empty()) {
    return is_staged ? fmt::format("{} could read the source itself, without enableStaging.",
                                   TitleOf(method))
                     : "This loads by bulk insert, where COPY would do and is much faster. Set "
                       "allowCopyCommand.";
  }
  const auto is_of_wildcard = [](const std::string& demand) {
    return demand.starts_with("wildcard");
  };
  if (!std::ranges::all_of(unmet, is_of_wildcard)) return "";
  return fmt::format(
      "Only a wildcard bars a direct load by {}: {}. Give the files a folder of their own.",
      TitleOf(method), fmt::join(unmet, "; "));
}

}  // namespace

std::vector<std::string> AdviceOn(const Candidate& source, const Warehousing* route) {
  const CopyDefinition& copy = source.copy;
  std::vector<std::string> advice;
  if (AsksForBulkInsert(copy)) {
    advice.push_back(OnDetour(source, Method::kCopy, false));
    if (copy.input["enableStaging"].IsSet()) {
      advice.emplace_back(
          "Nothing is staged for a bulk insert. For a faster load, set allowCopyCommand.");
    }
  }
  if (route != nullptr) {
    const Settings& settings = route->settings;
    if (route->stage) advice.push_back(OnDetour(source, settings.method, true));
    for (const char* key : {"dataIntegrationUnits", "cloudDataMovementUnits"}) {
      if (copy.input[key].IntegerOr(0, 0).value_or(0) <= 2) continue;
      advice.push_back(fmt::format("{} has no effect on {}, which always counts as 2.", key,
                                   TitleOf(settings.method)));
    }
    if (settings.uses_type_default && (route->stage || route->format.is_text())) {
      advice.emplace_back(
          "With useTypeDefault, NULL becomes 0, empty text or 1900-01-01, and in a decimal or "
          "uniqueidentifier column rejects its row.");
    }
  }
  if (copy.sink.database->creates_table) {
    advice.emplace_back(
        "autoCreate makes a round-robin heap, which suits staging only. For a table that is "
        "queried, create it with a distribution and an index.");
  }
  std::erase(advice, "");
  return advice;
}

}  // namespace haul::warehouse
