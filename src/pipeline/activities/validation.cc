#include <fmt/format.h>

#include "base/text.h"
#include "pipeline/activities/file_place.h"
#include "pipeline/activities/kinds.h"
#include "pipeline/activities/table_place.h"
#include "pipeline/prepare.h"
#include "types/calendar.h"

namespace haul {
namespace {

struct Validation {
  FilePlace place;
  std::optional<TableDataset> table;  // In place of that.
  std::chrono::seconds timeout{};
  std::chrono::milliseconds sleep{};
  std::int64_t minimum_size = 0;
  std::optional<bool> has_children;
};

/// Fails with kNotFound, and the reason, while the dataset is not yet as it must be.
Result<Json> Look(const Validation& validation, const Cancellation& cancellation) {
  if (validation.table) {
    HAUL_TRY(DescribeTable(*validation.table, cancellation));
    return Json{{"exists", true}};
  }
  Store& store = *validation.place.bound.store;
  const std::string& path = validation.place.path;
  const auto not_yet = [&](std::string message) {
    return Fail(
        {.fault = Fault::kNotFound, .where = store.Describe(path), .message = std::move(message)});
  };
  const Entry entry = HAUL_TRY(store.Stat(path));
  Json output = {{"exists", true}};
  if (!entry.is_folder && validation.minimum_size > 0) {
    if (entry.size < validation.minimum_size) {
      return not_yet(fmt::format("it has {}, and minimumSize is {}", Count(entry.size, "byte"),
                                 validation.minimum_size));
    }
    output["size"] = entry.size;
  }
  if (entry.is_folder && validation.has_children) {
    const Json& children = output["childItems"] = HAUL_TRY(ChildItemsOf(store, path, {}));
    if (children.empty() == *validation.has_children) {
      return not_yet(children.empty() ? "the folder is empty" : "the folder is not empty");
    }
  }
  return output;
}

Outcome Run(const Validation& validation, const ActivityContext& context) {
  const Cancellation limited = context.cancellation.WithTimeout(validation.timeout);
  for (Result<> going; true; going = limited.Sleep(validation.sleep)) {
    if (!going && going.error().fault == Fault::kCancelled) return OutcomeOf(going);
    Result<Json> output = Look(validation, context.cancellation);
    if (output || output.error().fault != Fault::kNotFound) return OutcomeOf(std::move(output));
    if (going) continue;
    Error error = going.error();
    error.where = output.error().where;
    error.message = "time ran out, and still " + output.error().message;
    error.remedy = "Raise its timeout, or handle the failure.";
    return {.output = {{"exists", false}}, .error = error};
  }
}

Result<Task> PrepareValidation(const Request& request) {
  using namespace std::chrono_literals;
  const Node& properties = request.properties;
  Validation validation;
  validation.table = HAUL_TRY(TableOf(properties["dataset"], request.surroundings));
  if (!validation.table)
    validation.place = HAUL_TRY(FilePlace::Of(properties, request.surroundings));
  if (validation.place.path.contains('*')) {
    return properties["dataset"].Invalid("a Validation's dataset cannot have a wildcard");
  }
  validation.timeout = HAUL_TRY(TimeoutOr(properties["timeout"], std::chrono::days(7)));
  const std::chrono::seconds sleep(
      HAUL_TRY(properties["sleep"].IntegerOr(10, 0, 7 * kSecondsPerDay)));
  validation.sleep = std::max<std::chrono::milliseconds>(sleep, 50ms);
  validation.minimum_size = HAUL_TRY(properties["minimumSize"].IntegerOr(0, 0));
  if (const Node children = properties["childItems"]; !ToText(children.json()).empty()) {
    validation.has_children = HAUL_TRY(children.BooleanOr(true));
  }
  const std::string object = validation.table
                                 ? validation.table->Place()
                                 : validation.place.bound.store->Describe(validation.place.path);
  return Task{.effects = {{.verb = Effect::Verb::kReads, .object = object}},
              .run = std::bind_front(Run, std::move(validation))};
}

}  // namespace

ActivityKind ValidationActivity() {
  return {.type = "Validation",
          .properties = {.used = {"dataset", "timeout", "sleep", "minimumSize", "childItems"}},
          .prepare = PrepareValidation};
}

}  // namespace haul
