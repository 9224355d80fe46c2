#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/error.h"
#include "flow/functions/call.h"

namespace haul::flow {

struct FunctionEntry {
  using Binding = std::function<Result<Term>(FunctionCall&)>;

  enum class Role : std::uint8_t {
    kScalar,
    kConversion,  ///< Of several columns, it converts each.
    kAggregate,
    kWindow,
  };

  std::string name;
  std::string parameters;  ///< A Signature's text.
  Binding bind;
  Role role = Role::kScalar;
  /// Instead of `bind`, for one that stands for several columns.
  Result<Terms> (*bind_several)(FunctionCall&) = nullptr;
};

/// A list of functions, in the making.
class FunctionTable {
 public:
  using Role = FunctionEntry::Role;

  void Add(FunctionEntry entry) { entries_.push_back(std::move(entry)); }
  void Add(std::string_view name, std::string_view parameters, FunctionEntry::Binding bind,
           Role role = Role::kScalar);

  /// One that is a pattern of SQL.
  void AddSql(std::string_view name, std::string_view parameters, FlowType::Kind result,
              std::string pattern);

  /// One that is a C++ function of a row.
  template <typename Row>
  void AddNative(std::string_view name, std::string_view parameters, Row function) {
    Add(name, parameters, [function](FunctionCall& call) { return call.Native(function); });
  }

  [[nodiscard]] const std::vector<FunctionEntry>& entries() const { return entries_; }

 private:
  std::vector<FunctionEntry> entries_;
};

/// In any letter case; null if there is none.
const FunctionEntry* FindFunction(std::string_view name);
std::vector<std::string> FunctionNames();

/// Whether ADF has a function of this name, though haul has not.
bool IsLacking(std::string_view name);

// Each is in the file of its name.
void AddAggregates(FunctionTable& table);
void AddArithmetic(FunctionTable& table);
void AddArrays(FunctionTable& table);
void AddConversions(FunctionTable& table);
void AddEncodings(FunctionTable& table);
void AddEscapes(FunctionTable& table);
void AddHashes(FunctionTable& table);
void AddLambdas(FunctionTable& table);
void AddLogic(FunctionTable& table);
void AddMathematics(FunctionTable& table);
void AddRegexes(FunctionTable& table);
void AddSchema(FunctionTable& table);
void AddTexts(FunctionTable& table);
void AddTimes(FunctionTable& table);
void AddWindows(FunctionTable& table);
void AddWords(FunctionTable& table);

}  // namespace haul::flow
