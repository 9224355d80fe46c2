#include <fmt/format.h>

#include <array>

#include "expr/functions.h"

namespace haul {
namespace {

std::unexpected<Error> OutOfPlace(const Call& call, std::string_view proper_place) {
  return Fail({.fault = Fault::kBadDefinition,
               .message = fmt::format("{}() has no meaning here", call.name()),
               .remedy = fmt::format("It can be used only in {}.", proper_place)});
}

Result<Value> Present(const Call& call, const Value& value, std::string_view proper_place) {
  if (!value) return OutOfPlace(call, proper_place);
  return value;
}

Result<Value> Member(const Call& call, const Value& object, std::string_view key) {
  if (const Json* member = FindMember(*object, key)) return PartOf(object, *member);
  return call.Refuse(fmt::format("finds no {}", key));
}

Result<Value> Pipeline(const Call& call) {
  return Present(call, call.scope().pipeline, "a pipeline");
}

Result<Value> Dataset(const Call& call) { return Present(call, call.scope().dataset, "a dataset"); }

Result<Value> LinkedService(const Call& call) {
  return Present(call, call.scope().linked_service, "a linked service");
}

Result<Value> Item(const Call& call) {
  return Present(call, call.scope().item, "the activities of a ForEach or a Filter's condition");
}

Result<Value> Trigger(const Call& call) {
  return Present(call, call.scope().trigger, "a run that a trigger starts");
}

Result<Value> TriggerOutputs(const Call& call) {
  return Member(call, HAUL_TRY(Trigger(call)), "outputs");
}

Result<Value> TriggerBody(const Call& call) {
  return Member(call, HAUL_TRY(TriggerOutputs(call)), "body");
}

template <auto Lookup>
Result<Value> Named(const Call& call) {
  const auto& find = call.scope().*Lookup;
  if (!find) return OutOfPlace(call, "the activities of a pipeline");
  return find(HAUL_TRY(call.Text(0)));
}

Result<Value> Body(const Call& call) {
  return Member(call, HAUL_TRY(Named<&Scope::activity>(call)), "output");
}

}  // namespace

std::span<const Function> AccessorFunctions() {
  using enum Function::Role;
  static constexpr auto kFunctions = std::to_array<Function>({
      {"actions", 1, 1, Named<&Scope::activity>, kAccessor},
      {"activity", 1, 1, Named<&Scope::activity>, kAccessor},
      {"body", 1, 1, Body, kAccessor},
      {"dataset", 0, 0, Dataset, kAccessor},
      {"item", 0, 0, Item, kAccessor},
      {"linkedService", 0, 0, LinkedService, kAccessor},
      {"pipeline", 0, 0, Pipeline, kAccessor},
      {"trigger", 0, 0, Trigger, kAccessor},
      {"triggerBody", 0, 0, TriggerBody, kAccessor},
      {"triggerOutputs", 0, 0, TriggerOutputs, kAccessor},
      {"variables", 1, 1, Named<&Scope::variable>, kAccessor},
  });
  return kFunctions;
}

}  // namespace haul
