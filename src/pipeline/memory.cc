#include "pipeline/memory.h"

#include <fmt/format.h>

#include <atomic>

#include "base/text.h"
#include "factory/parameters.h"

namespace haul {
namespace {

Json DefaultOf(const Node& declaration) {
  const Result<ValueType> type = ValueType::Of(declaration);
  Json given = declaration["defaultValue"].json();
  if (!type || type->Fits(given)) return given;
  // Real factories have the likes of "0" for an Integer, and 0 for a String.
  return type->Parse(ToText(given)).value_or(type->Blank());
}

std::unexpected<Error> Unreadable(std::string message, std::string remedy = {}) {
  return Fail({.fault = Fault::kBadData,
               .code = "InvalidTemplate",
               .message = std::move(message),
               .remedy = std::move(remedy)});
}

}  // namespace

Variables::Variables(const Node& declared) {
  for (const std::string& name : KeysOf(declared.json())) Set(name, DefaultOf(declared[name]));
}

Result<Value> Variables::Get(std::string_view name) const {
  const std::scoped_lock lock(mutex_);
  const auto found = values_.find(ToLower(name));
  if (found == values_.end())
    return Unreadable(fmt::format("there is no variable {}", Quote(name)));
  return found->second;
}

void Variables::Set(const std::string& name, Json value) {
  const std::scoped_lock lock(mutex_);
  values_[ToLower(name)] = std::make_shared<Json>(std::move(value));
}

void Variables::Append(const std::string& name, Json value) {
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<Json>& array = values_.at(ToLower(name));
  if (array.use_count() > 1) array = std::make_shared<Json>(*array);
  std::atomic_thread_fence(std::memory_order_acquire);  // After the last reader has let go.
  array->push_back(std::move(value));
}

Result<Value> ActivityResults::Get(std::string_view name) const {
  const std::string key = ToLower(name);
  for (const ActivityResults* results = this; results != nullptr; results = results->outer_) {
    const std::scoped_lock lock(results->mutex_);
    if (const auto found = results->results_.find(key); found != results->results_.end()) {
      return found->second;
    }
  }
  return Unreadable(fmt::format("the activity {} has no result here", Quote(name)),
                    "It must end before this one starts, and not lie in another ForEach.");
}

void ActivityResults::Set(const std::string& name, Value result) {
  const std::scoped_lock lock(mutex_);
  results_.insert_or_assign(ToLower(name), std::move(result));
}

void ActivityResults::SkipAllInside(const Activity& container) {
  static const Value kSkipped =
      std::make_shared<const Json>(Json{{"Status", "Skipped"}, {"Error", nullptr}});
  if (container.nesting() == Nesting::kForEachItem) return;
  for (const Body& body : container.bodies) {
    for (const Activity& inner : body) {
      Set(inner.name, kSkipped);
      SkipAllInside(inner);
    }
  }
}

}  // namespace haul
