#pragma once

// Lets SQL call a C++ function of one row, where DuckDB has none with the data flow's meaning.
//
// The function's own signature gives the SQL types. It is not called for a row with a NULL. It
// may return an optional, for NULL, and a Result, to fail the query.

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "flow/engine/vector.h"
#include "flow/expression/environment.h"
#include "flow/expression/slot.h"
#include "flow/expression/sql.h"

namespace haul::flow {

struct KernelUse {
  /// With the types, it must tell apart all functions that differ, if only in what they capture.
  std::string name;
  FlowType decimal;              ///< The result's type, if that is a decimal.
  Environment::Counter counter;  ///< Of rows that give NULL, unless their text is blank.
  std::string where;             ///< Of the function's errors.
};

/// Keeps what a row function has compiled from its arguments, such as a pattern, for the next row.
/// Each chunk has a copy of the function, so threads share none.
template <typename Compiled>
class Memo {
 public:
  template <typename... More>
  Result<Compiled*> Of(std::string_view text, More... more) {
    const std::array<std::string_view, 2> key{text, more...};
    if (!compiled_ || key[0] != key_[0] || key[1] != key_[1]) {
      compiled_ = std::make_shared<Compiled>(HAUL_TRY(Compiled::Compile(text, more...)));
      key_ = {std::string(key[0]), std::string(key[1])};
    }
    return compiled_.get();
  }

 private:
  std::array<std::string, 2> key_;
  std::shared_ptr<Compiled> compiled_;
};

namespace kernel {

struct Shape {
  std::vector<FlowType> parameters;
  FlowType result;
  bool can_fail = false;
};

/// Fills the result for a chunk, and returns how many rows failed.
using Loop = std::function<Result<std::int64_t>(const Shape&, const Chunk&, Vector&)>;

Result<Term> Define(Environment& environment, const KernelUse& use, Shape shape,
                    const Terms& arguments, Loop loop);

template <typename T>
struct Outcome {
  using Value = T;
  static const T* Find(const T& value) { return &value; }
};

template <typename T>
struct Outcome<std::optional<T>> {
  using Value = T;
  static const T* Find(const std::optional<T>& value) { return value ? &*value : nullptr; }
};

template <typename T>
struct Outcome<Result<T>> {
  using Value = Outcome<T>::Value;
  static const Value* Find(const Result<T>& value) { return Outcome<T>::Find(*value); }
};

template <typename Signature>
struct Typed;

template <typename Returned, typename... Parameters>
struct Typed<std::function<Returned(Parameters...)>> {
  using Output = Slot<typename Outcome<Returned>::Value>;
  static constexpr bool kCanFail = requires(Returned outcome) { outcome.error(); };

  static Shape ShapeOf() {
    return {.parameters = {Slot<std::remove_cvref_t<Parameters>>::Type()...},
            .result = Output::Type(),
            .can_fail = kCanFail};
  }

  template <typename Row>
  static Result<std::int64_t> Run(Row function, const Shape& shape, const Chunk& chunk,
                                  Vector& result) {
    return [&]<std::size_t... I>(std::index_sequence<I...>) -> Result<std::int64_t> {
      const std::array inputs{chunk[I]...};
      const bool has_text = shape.parameters[0].is(FlowType::Kind::kString);
      std::int64_t failures = 0;
      for (std::size_t row = 0, rows = chunk.rows(); row < rows; ++row) {
        if ((inputs[I].IsNull(row) || ...)) {
          result.SetNull(row);
          continue;
        }
        const Returned outcome = function(
            Slot<std::remove_cvref_t<Parameters>>::Read(inputs[I], row, shape.parameters[I])...);
        if constexpr (kCanFail) {
          if (!outcome) return Fail(outcome.error());
        }
        const auto* value = Outcome<Returned>::Find(outcome);
        if (value != nullptr && Output::Write(*value, result, row, shape.result)) continue;
        result.SetNull(row);
        if (!has_text || !Trim(inputs[0].Text(row)).empty()) ++failures;
      }
      return failures;
    }(std::index_sequence_for<Parameters...>());
  }
};

}  // namespace kernel

/// The call of `function` on `arguments`, which must have its parameters' types.
template <typename Row>
Result<Term> CallKernel(Environment& environment, const KernelUse& use, const Terms& arguments,
                        Row function) {
  using Typed = kernel::Typed<decltype(std::function(function))>;
  return kernel::Define(environment, use, Typed::ShapeOf(), arguments,
                        [function = std::move(function)](const kernel::Shape& shape,
                                                         const Chunk& chunk, Vector& result) {
                          return Typed::Run(function, shape, chunk, result);
                        });
}

/// Calls `use` with a zero of the C++ type that holds an integral type.
template <typename Use>
auto WithIntegral(const FlowType& type, Use use) {
  if (type.is(FlowType::Kind::kByte)) return use(std::int8_t{});
  if (type.is(FlowType::Kind::kShort)) return use(std::int16_t{});
  if (type.is(FlowType::Kind::kInteger)) return use(std::int32_t{});
  return use(std::int64_t{});
}

}  // namespace haul::flow
