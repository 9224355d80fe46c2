#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/json.h"
#include "expr/evaluate.h"

namespace haul {

/// The keys that an object may have. Any other is refused, as it might change the result.
struct Properties {
  std::vector<std::string_view> used;
  std::vector<std::string_view> cosmetic;     ///< Accepted, and without effect.
  std::vector<std::string_view> unsupported;  ///< Refused, unless false or empty.

  Properties operator+(const Properties& more) const;
};

/// A value in a definition, which knows its file and JSON path, so that errors can name them.
///
/// Keys and choices match in any letter case, numbers and Booleans may be in quotes, and null is
/// the same as absent. In a rehearsal a value may be unknown: then it passes every check, its
/// members are unknown too, and it reads as the fallback.
class Node {
 public:
  Node() = default;
  Node(Json value, std::string where);

  /// A member of an object. It need not exist.
  Node operator[](std::string_view key) const;

  [[nodiscard]] bool exists() const { return value_ != nullptr; }
  [[nodiscard]] bool is_unknown() const { return IsUnknown(json()); }
  [[nodiscard]] const Json& json() const;
  [[nodiscard]] const std::string& where() const { return where_; }

  /// Whether it exists and is not `false`, `""`, `[]` or `{}`.
  [[nodiscard]] bool IsSet() const;

  /// A copy with all expressions evaluated.
  [[nodiscard]] Result<Node> Resolved(const Scope& scope) const;

  [[nodiscard]] Result<Node> RequiredObject() const;
  [[nodiscard]] Result<std::string> RequiredText() const;
  [[nodiscard]] Result<std::string> TextOr(std::string_view fallback) const;
  [[nodiscard]] Result<bool> BooleanOr(bool fallback) const;
  [[nodiscard]] Result<std::int64_t> IntegerOr(std::int64_t fallback, std::int64_t lowest,
                                               std::int64_t highest = INT64_MAX) const;
  /// `[d.]hh:mm:ss`.
  [[nodiscard]] Result<std::chrono::seconds> DurationOr(std::chrono::seconds fallback) const;

  /// The position of its text among `choices`; 0 if it is absent or empty.
  [[nodiscard]] Result<std::size_t> Choice(const std::vector<std::string>& choices) const;

  /// The elements of an array; none if it is absent.
  [[nodiscard]] Result<std::vector<Node>> Elements() const;

  [[nodiscard]] Result<> Check(const Properties& properties) const;

  [[nodiscard]] std::unexpected<Error> Invalid(std::string message, std::string remedy = {},
                                               std::string code = "BadRequest") const;
  [[nodiscard]] std::unexpected<Error> Unsupported(std::string message,
                                                   std::string remedy = {}) const;

 private:
  [[nodiscard]] Node Child(const Json* value, std::string_view step) const;
  [[nodiscard]] std::unexpected<Error> IsNot(std::string_view expected) const;

  std::shared_ptr<const Json> value_;
  std::string where_;
};

}  // namespace haul
