#pragma once

// For tests only.

#include <nlohmann/json.hpp>

#include <initializer_list>

#include "base/testing.h"
#include "expr/evaluate.h"
#include "expr/value.h"

namespace haul {

/// Has every accessor. The time is 2025-03-09T04:05:06.1234567Z, a Sunday.
inline Scope TestScope() {
  using std::chrono_literals::operator""ns;
  const auto only = [](std::string_view known, const char* json) {
    return [known, value = Share(Json::parse(json))](std::string_view name) -> Result<Value> {
      if (name == known) return value;
      return Fail({.fault = Fault::kMissing, .message = "no such name", .remedy = "Declare it."});
    };
  };
  return {.pipeline = Share(Json::parse(R"({"RunId": "r1", "parameters": {"n": 8,
              "list": ["a", "b"], "unit-price": 1.5, "none": null, "K": 1, "k": 2}})")),
          .dataset = Share({{"folder", "raw"}}),
          .linked_service = Share({{"host", "lake"}}),
          .item = Share({{"name", "orders"}}),
          .trigger = Share(Json::parse(R"({"outputs": {"body": {"fileName": "a.csv"}}})")),
          .variable = only("v", "[10, 20]"),
          .activity = only("A", R"({"status": "Succeeded", "output": {"count": 2}})"),
          .fixed_time = std::chrono::system_clock::time_point(1'741'493'106'123'456'789ns)};
}

/// Each row is an expression, without its `@`, and what is expected of it.
using Table = std::initializer_list<std::pair<std::string, std::string>>;

/// Expects JSON text, in which `2` and `2.0` differ.
inline void ExpectValues(Table table, const Scope& scope = TestScope()) {
  for (const auto& [expression, expected] : table) {
    const Result<Json> value = Evaluate('@' + expression, scope);
    EXPECT_EQ(value ? Dump(*value) : value.error().Describe(), expected) << expression;
  }
}

/// Expects a string, given without its quotes.
inline void ExpectTexts(Table table) {
  for (const auto& [expression, expected] : table) ExpectValues({{expression, Dump(expected)}});
}

/// Expects a part of the error's description.
inline void ExpectErrors(Table table, Fault fault = Fault::kBadData,
                         const Scope& scope = TestScope()) {
  for (const auto& [expression, expected] : table) {
    SCOPED_TRACE(Quote(expression));
    const Error error = Evaluate('@' + expression, scope).error_or(Error());
    EXPECT_TRUE(error.Describe().contains(expected)) << error.Describe();
    EXPECT_EQ(error.fault, fault);
    EXPECT_EQ(error.code, "InvalidTemplate");
  }
}

/// A scope in which `item()` is `value`.
inline Scope WithItem(Json value) { return {.item = Share(std::move(value))}; }

}  // namespace haul
