#include "flow/functions/table.h"

#include <algorithm>
#include <array>
#include <map>
#include <ranges>
#include <utility>

#include "base/text.h"

namespace haul::flow {
namespace {

const std::map<std::string, FunctionEntry>& Functions() {
  static const auto kFunctions = [] {
    FunctionTable table;
    for (const auto add : {AddAggregates, AddArithmetic, AddArrays, AddConversions, AddEncodings,
                           AddEscapes, AddHashes, AddLambdas, AddLogic, AddMathematics, AddRegexes,
                           AddSchema, AddTexts, AddTimes, AddWindows, AddWords}) {
      add(table);
    }
    std::map<std::string, FunctionEntry> functions;
    for (const FunctionEntry& entry : table.entries())
      functions.emplace(ToLower(entry.name), entry);
    return functions;
  }();
  return kFunctions;
}

}  // namespace

void FunctionTable::Add(std::string_view name, std::string_view parameters,
                        FunctionEntry::Binding bind, Role role) {
  Add({.name = std::string(name),
       .parameters = std::string(parameters),
       .bind = std::move(bind),
       .role = role});
}

void FunctionTable::AddSql(std::string_view name, std::string_view parameters,
                           FlowType::Kind result, std::string pattern) {
  Add(name, parameters, [result, pattern = std::move(pattern)](FunctionCall& call) {
    return call.Sql({.kind = result}, pattern);
  });
}

const FunctionEntry* FindFunction(std::string_view name) {
  const auto found = Functions().find(ToLower(name));
  return found == Functions().end() ? nullptr : &found->second;
}

std::vector<std::string> FunctionNames() {
  return Functions() | std::views::values | std::views::transform(&FunctionEntry::name) |
         std::ranges::to<std::vector>();
}

bool IsLacking(std::string_view name) {
  constexpr auto kLacking = std::to_array<std::string_view>({"isbitset", "setbitset", "tobitset"});
  return std::ranges::contains(kLacking, ToLower(name));
}

}  // namespace haul::flow
