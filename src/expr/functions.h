#pragma once

// The functions of the language are tables, one for each family, in functions/.

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "expr/value.h"

namespace haul {

/// One call of a function: its evaluated arguments, which the typed readers check.
class Call {
 public:
  Call(std::string_view name, std::span<const Value> arguments, const Scope& scope)
      : name_(name), arguments_(arguments), scope_(scope) {}

  [[nodiscard]] std::string_view name() const { return name_; }
  [[nodiscard]] std::span<const Value> arguments() const { return arguments_; }
  [[nodiscard]] const Scope& scope() const { return scope_; }

  [[nodiscard]] std::size_t size() const { return arguments_.size(); }
  const Json& operator[](std::size_t index) const { return *arguments_[index]; }

  [[nodiscard]] Result<std::string_view> Text(std::size_t index) const;
  [[nodiscard]] Result<std::string_view> TextOr(std::size_t index, std::string_view absent) const;
  [[nodiscard]] Result<std::int64_t> Integer(std::size_t index) const;
  [[nodiscard]] Result<bool> Boolean(std::size_t index) const;
  [[nodiscard]] Result<std::span<const Json>> Elements(std::size_t index) const;

  /// "argument 2 of add() must be `expected`, not a string"
  [[nodiscard]] std::unexpected<Error> IsNot(std::size_t index, std::string_view expected) const;

  /// "div() `predicate`"
  [[nodiscard]] std::unexpected<Error> Refuse(std::string_view predicate,
                                              std::string remedy = {}) const;

 private:
  std::string_view name_;
  std::span<const Value> arguments_;
  const Scope& scope_;
};

struct Function {
  /// What the evaluator must know, besides how to call it.
  enum class Role : std::uint8_t {
    kPlain,
    kAccessor,  ///< Reads the scope.
    kClock,
    kRandom,
    kJoinsText,  ///< Its result shows the known among its arguments, even if some are unknown.
    kIf,         ///< The first argument says which one other is evaluated.
    kAnd,        ///< The second argument is evaluated if the first is true.
    kOr,         ///< The second argument is evaluated if the first is false.
  };
  using Body = Result<Value> (*)(const Call&);

  static constexpr std::size_t kAnyNumber = SIZE_MAX;

  constexpr Function(std::string_view spelling, std::size_t fewest, std::size_t most, Body code,
                     Role part = Role::kPlain)
      : name(spelling), fewest_arguments(fewest), most_arguments(most), body(code), role(part) {}

  std::string_view name;
  std::size_t fewest_arguments;
  std::size_t most_arguments;
  Body body;
  Role role;
};

std::span<const Function> AccessorFunctions();
std::span<const Function> ArithmeticFunctions();
std::span<const Function> CollectionFunctions();
std::span<const Function> ConversionFunctions();
std::span<const Function> DateFunctions();
std::span<const Function> EncodingFunctions();
std::span<const Function> LogicFunctions();
std::span<const Function> StringFunctions();

/// The function with this name, in any letter case. Null if there is none.
const Function* FindFunction(std::string_view name);

std::vector<std::string> FunctionNames();

}  // namespace haul
