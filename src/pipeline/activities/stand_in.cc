#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/subprocess.h"
#include "base/text.h"
#include "pipeline/activities/kinds.h"
#include "pipeline/prepare.h"

namespace haul {
namespace {

/// The activity's input goes to its standard input. What it prints is the activity's output.
Result<Json> RunCommand(const std::vector<std::string>& command, const Request& request,
                        const Cancellation& cancellation) {
  const Finished finished =
      HAUL_TRY(RunProgram(command, request.surroundings.factory.bindings_folder(),
                          Dump(request.properties.json()), kMaxValueBytes, cancellation));
  if (finished.status != 0) {
    const std::string_view errors = Trim(finished.errors);
    return Fail({.fault = Fault::kBadData,
                 .code = "CommandFailed",
                 .message = fmt::format("{} ended with status {}{}{}", Quote(command[0]),
                                        finished.status, errors.empty() ? "" : ": ", errors)});
  }
  Result<Json> output = ParseJson(finished.output);
  if (output && output->is_object()) return output;
  return Json{{"stdout", finished.output}};
}

}  // namespace

Result<Task> PrepareStandIn(const Node& stand_in, const Request& request) {
  const Node resolved = HAUL_TRY(stand_in.Resolved(request.surroundings.scope));
  if (!stand_in["command"].exists()) {
    return Task{.run = [resolved](const ActivityContext& /*context*/) {
      return Outcome{.output = resolved["output"].json()};
    }};
  }
  std::vector<std::string> command;
  for (const Node& word : HAUL_TRY(resolved["command"].Elements())) {
    command.push_back(ToText(word.json()));
  }

  return Task{.effects = {{.verb = Effect::Verb::kCalls,
                           .object = fmt::format("{}", fmt::join(command, " "))}},
              .run = [command, &request](const ActivityContext& context) {
                return OutcomeOf(RunCommand(command, request, context.cancellation));
              }};
}

}  // namespace haul
