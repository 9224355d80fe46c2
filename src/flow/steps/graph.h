#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/error.h"
#include "flow/script/syntax.h"

namespace haul::flow {

inline constexpr std::size_t kMaxSteps = 1000;

/// A script's steps in an order in which they can be compiled.
struct StepOrder {
  /// Each comes after its inputs, and after the cache sinks that its expressions read.
  std::vector<const Step*> steps;
  /// How many of them read each stream.
  std::map<std::string, int> readers;
};

/// Fails for a repeated name, an input that no step makes, or a cycle. Unless `keeps_idle`, it
/// leaves out the steps that lead to no sink.
Result<StepOrder> OrderSteps(const Script& script, bool keeps_idle);

/// `step`, or each `step@branch`. A sink has none.
std::vector<std::string> StreamsOf(const Step& step);

}  // namespace haul::flow
