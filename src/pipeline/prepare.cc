#include "pipeline/prepare.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "pipeline/activities/kinds.h"
#include "types/calendar.h"

namespace haul {
namespace {

const Properties kPolicy = {
    .used = {"timeout", "retry", "retryIntervalInSeconds", "secureInput", "secureOutput"}};

/// Takes a value's rough size from `room`. False once that or the depth runs out.
bool Fits(const Json& value, int depth, std::size_t& room) {
  const std::size_t size = value.is_string() ? value.get_ref<const std::string&>().size() + 4 : 4;
  if (size > room || depth > kMaxJsonDepth) return false;
  room -= size;
  return !value.is_structured() ||
         std::ranges::all_of(value, [&](const Json& each) { return Fits(each, depth + 1, room); });
}

}  // namespace

Result<Policy> Policy::Of(const Activity& activity, const Scope& scope) {
  const Node node = HAUL_TRY(activity.node["policy"].Resolved(scope));
  HAUL_TRY(node.Check(kPolicy));
  Policy policy;
  if (const auto timeout = HAUL_TRY(TimeoutOr(node["timeout"], {})); timeout.count() > 0) {
    policy.timeout = timeout;
  }
  policy.retries = HAUL_TRY(node["retry"].IntegerOr(0, 0));
  policy.retry_interval = std::chrono::seconds(
      HAUL_TRY(node["retryIntervalInSeconds"].IntegerOr(30, 0, kSecondsPerDay)));
  policy.hides_input = HAUL_TRY(node["secureInput"].BooleanOr(false));
  policy.hides_output = HAUL_TRY(node["secureOutput"].BooleanOr(false));
  return policy;
}

Result<Node> InputOf(const Activity& activity, const Scope& scope) {
  const Node defined = activity.node["typeProperties"];
  Json input = Json::object();
  if (activity.stand_in["output"].exists()) return Node(input, defined.where());
  if (defined.exists()) HAUL_TRY(defined.RequiredObject());
  for (const std::string& key : KeysOf(defined.json())) {
    const auto is_it = [&](std::string_view name) { return EqualsIgnoringCase(name, key); };
    if (activity.kind != nullptr && std::ranges::any_of(activity.kind->deferred, is_it)) continue;
    const Node property = defined[key];
    input[key] = HAUL_TRY(Resolve(property.json(), scope, property.where()));
  }
  if (std::size_t room = kMaxValueBytes; !Fits(input, 0, room)) {
    return defined.Invalid(fmt::format("an activity's input may have {} MiB and {} levels at most",
                                       kMaxValueBytes >> 20, kMaxJsonDepth));
  }
  return Node(std::move(input), defined.where());
}

Result<Task> Prepare(const Activity& activity, const Request& request) {
  if (activity.stand_in.exists()) return PrepareStandIn(activity.stand_in, request);
  HAUL_TRY(request.properties.Check(activity.kind->properties));
  return activity.kind->prepare(request);
}

Result<std::chrono::seconds> TimeoutOr(const Node& node, std::chrono::seconds fallback) {
  return std::min<std::chrono::seconds>(HAUL_TRY(node.DurationOr(fallback)),
                                        std::chrono::years(10));
}

}  // namespace haul
