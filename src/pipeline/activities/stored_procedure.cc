#include <fmt/format.h>

#include "database/procedure.h"
#include "database/query.h"
#include "database/session.h"
#include "pipeline/activities/kinds.h"
#include "pipeline/activities/table_place.h"

namespace haul {
namespace {

Result<Json> Call(const Database& database, const ProcedureCall& call,
                  const Cancellation& cancellation) {
  const std::unique_ptr<Session> session = HAUL_TRY(Session::Open(database, cancellation));
  HAUL_TRY(session->Watch({}, [&]() -> Result<Aftermath> {
    return Drain(*HAUL_TRY(call.Start(session->connection())));
  }));
  Json output = Json::object();
  if (call.stand_in) output["haul"] = {{"standIn", call.stand_in->filename().string()}};
  AddRuntimeFields(output);
  return output;
}

Result<Task> PrepareProcedure(const Request& request) {
  const Database database = HAUL_TRY(DatabaseOf(request));
  const ProcedureCall call =
      HAUL_TRY(ProcedureCall::From(request.properties["storedProcedureName"],
                                   request.properties["storedProcedureParameters"], database));
  Task task{
      .effects = {{.verb = Effect::Verb::kCalls,
                   .object = fmt::format("{}, procedure {}", database.place, call.name.Plain())}},
      .warnings = call.Warnings(),
      .run = [database, call](const ActivityContext& context) {
        return OutcomeOf(Call(database, call, context.cancellation));
      }};
  task.warnings.append_range(database.warnings);
  return task;
}

}  // namespace

ActivityKind SqlServerProcedureActivity() {
  return {.type = "SqlServerStoredProcedure",
          .properties = {.used = {"storedProcedureName", "storedProcedureParameters"}},
          .prepare = PrepareProcedure};
}

ActivityKind SqlPoolProcedureActivity() {
  ActivityKind kind = SqlServerProcedureActivity();
  kind.type = "SqlPoolStoredProcedure";
  return kind;
}

}  // namespace haul
