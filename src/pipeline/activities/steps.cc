// ExecutePipeline, Wait and Fail.

#include <fmt/format.h>

#include "base/text.h"
#include "pipeline/activities/kinds.h"
#include "pipeline/flow.h"
#include "types/calendar.h"

namespace haul {
namespace {

Result<Task> PrepareExecutePipeline(const Request& request) {
  const Node& properties = request.properties;
  PipelineCall call = {.pipeline = HAUL_TRY(properties["pipeline"]["referenceName"].RequiredText()),
                       .arguments = properties["parameters"]};
  if (call.arguments.exists()) HAUL_TRY(call.arguments.RequiredObject());
  const bool waits = HAUL_TRY(properties["waitOnCompletion"].BooleanOr(false));
  return Task{.call = call, .run = [call, waits](const ActivityContext& context) {
                return context.flow.RunPipeline(call, waits);
              }};
}

Result<Task> PrepareWait(const Request& request) {
  const Node time = request.properties["waitTimeInSeconds"];
  HAUL_TRY(time.RequiredText());
  const std::chrono::seconds duration(HAUL_TRY(time.IntegerOr(0, 0, 366 * kSecondsPerDay)));
  return Task{.run = [duration](const ActivityContext& context) {
    return OutcomeOf(context.cancellation.Sleep(duration));
  }};
}

Result<Task> PrepareFail(const Request& request) {
  const auto text_or = [&](const char* key, const char* fallback) {
    const Json value = request.properties[key].json();
    return value.is_string() && !Trim(ToText(value)).empty() ? ToText(value) : fallback;
  };
  const std::string message =
      text_or("message", "The Fail activity's message is blank or no string.");
  const std::string code = text_or("errorCode", "ErrorCodeNotString");
  return Task{.run = [=](const ActivityContext& /*context*/) {
    return Outcome{.output = {{"message", message}, {"errorCode", code}},
                   .error = Error{.fault = Fault::kBadData, .code = code, .message = message},
                   .error_message = message};
  }};
}

}  // namespace

ActivityKind ExecutePipelineActivity() {
  return {.type = "ExecutePipeline",
          .properties = {.used = {"pipeline", "parameters", "waitOnCompletion"}},
          .prepare = PrepareExecutePipeline};
}

ActivityKind WaitActivity() {
  return {.type = "Wait", .properties = {.used = {"waitTimeInSeconds"}}, .prepare = PrepareWait};
}

ActivityKind FailActivity() {
  return {.type = "Fail",
          .properties = {.used = {"message", "errorCode"}},
          .is_instant = true,
          .prepare = PrepareFail};
}

}  // namespace haul
