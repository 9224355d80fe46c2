#include "flow/expression/environment.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "flow/engine/engine.h"

namespace haul::flow {

std::vector<FailedConversions> Environment::Failures() const {
  std::vector<FailedConversions> failures;
  for (const auto& [place, counter] : counters_) {
    if (const std::int64_t count = *counter; count > 0) {
      failures.push_back({.step = place.first, .column = place.second, .count = count});
    }
  }
  return failures;
}

Environment::Counter Environment::CounterFor(const std::string& step, const std::string& column) {
  Counter& counter = counters_[{step, column}];
  if (!counter) counter = std::make_shared<Counter::element_type>(0);
  return counter;
}

void Environment::Note(OwnDigest digest) {
  // A pattern binds one call many times.
  const bool is_known = std::ranges::any_of(own_digests_, [&](const OwnDigest& known) {
    return known.step == digest.step && known.place.line == digest.place.line &&
           known.place.column == digest.place.column;
  });
  if (!is_known) own_digests_.push_back(std::move(digest));
}

std::string Environment::NameFor(const std::string& stem, const std::string& variant) {
  return fmt::format("{}_{}", stem, variants_.try_emplace(variant, variants_.size()).first->second);
}

Result<std::optional<std::string>> Environment::Ask(const std::string& select) {
  if (const auto known = answers_.find(select); known != answers_.end()) return known->second;
  const std::vector<Engine::TextRow> rows = HAUL_TRY(engine_->Texts(select));
  return answers_[select] = rows.at(0).at(0);
}

}  // namespace haul::flow
