#include "server/api.h"

#include <array>
#include <ranges>

#include "base/text.h"
#include "server/call.h"

namespace haul {
namespace {

constexpr std::string_view kRoot =
    "/subscriptions/*/resourceGroups/*/providers/Microsoft.DataFactory/factories/*";

struct Route {
  std::string_view method;
  std::string_view pattern;
  Result<Json> (*answer)(const ApiCall&);
};

Json Nothing() { return {}; }

template <bool IsStarted>
Result<Json> SwitchTrigger(const ApiCall& call) {
  return call.scheduler.SetStarted(call.names[0], IsStarted).transform(Nothing);
}

Result<Json> RerunTrigger(const ApiCall& call) {
  return call.scheduler.Rerun(call.names[0], call.names[1]).transform(Nothing);
}

Result<Json> Check(const ApiCall& call) { return call.check(); }

constexpr auto kRoutes = std::to_array<Route>({
    {.method = "GET", .pattern = "", .answer = GetFactory},
    {.method = "POST", .pattern = "/pipelines/*/createRun", .answer = CreateRun},
    {.method = "GET", .pattern = "/pipelineruns/*", .answer = GetRun},
    {.method = "POST", .pattern = "/pipelineruns/*/cancel", .answer = CancelRun},
    {.method = "POST", .pattern = "/pipelineruns/*/queryActivityruns", .answer = QueryActivityRuns},
    {.method = "POST", .pattern = "/queryPipelineRuns", .answer = QueryRuns},
    {.method = "POST", .pattern = "/triggers/*/start", .answer = SwitchTrigger<true>},
    {.method = "POST", .pattern = "/triggers/*/stop", .answer = SwitchTrigger<false>},
    {.method = "POST", .pattern = "/triggers/*/triggerRuns/*/rerun", .answer = RerunTrigger},
    {.method = "POST", .pattern = "/queryTriggerRuns", .answer = QueryTriggerRuns},
    {.method = "GET", .pattern = "/haul/check", .answer = Check},
    {.method = "GET", .pattern = "/haul/copies/*/*", .answer = GetCopyDetails},
    {.method = "GET", .pattern = "/*", .answer = ListDefinitions},
    {.method = "GET", .pattern = "/*/*", .answer = GetDefinition},
});

/// Takes what fits `pattern` off the start of `path`, in any letter case, and gives the parts that
/// stand for its stars.
std::optional<std::vector<std::string>> Match(std::string_view pattern, std::string_view& path) {
  const auto take_part = [](std::string_view& text) {
    const std::string_view part = text.substr(1, text.find('/', 1) - 1);
    text.remove_prefix(part.size() + 1);
    return part;
  };
  std::vector<std::string> names;
  while (!pattern.empty()) {
    if (!path.starts_with('/')) return std::nullopt;
    const std::string_view wanted = take_part(pattern);
    const std::string_view given = take_part(path);
    if (given.empty() || (wanted != "*" && !EqualsIgnoringCase(wanted, given))) return std::nullopt;
    if (wanted == "*") names.emplace_back(given);
  }
  return names;
}

}  // namespace

Result<Json> Answer(const ApiRequest& request, const Services& services) {
  std::string_view path = request.path;
  if (!Match(kRoot, path)) return NotFound("the API's paths start with " + std::string(kRoot));
  for (const Route& route : kRoutes) {
    std::string_view rest = path;
    const std::optional<std::vector<std::string>> names = Match(route.pattern, rest);
    if (route.method != request.method || !names || !rest.empty()) continue;
    Json body = Json::object();
    if (!Trim(request.body).empty()) body = HAUL_TRY(Within("the body", ParseJson(request.body)));
    const Node checked = HAUL_TRY(Node(std::move(body), "the body").RequiredObject());
    return route.answer({services, request.path.substr(0, request.path.size() - path.size()),
                         *names, Node(request.query, "the query"), checked});
  }
  return Fail({.fault = Fault::kNotFound,
               .code = "NotFound",
               .message = "haul has no such call",
               .remedy = request.method == "PUT" || request.method == "DELETE"
                             ? "Edit the factory's files."
                             : ""});
}

}  // namespace haul
