#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/secrets.h"
#include "factory/node.h"

namespace haul {

/// The declared type of a parameter or variable.
class ValueType {
 public:
  static Result<ValueType> Of(const Node& declaration);

  /// As the portal spells it.
  [[nodiscard]] std::string_view name() const;
  [[nodiscard]] bool is_secret() const;
  [[nodiscard]] bool is_structured() const;

  [[nodiscard]] bool Fits(const Json& value) const;

  /// The value that `text` spells, if it Fits().
  [[nodiscard]] std::optional<Json> Parse(const std::string& text) const;

  /// What a variable holds if it has no default: `""`, 0, false, `[]`.
  [[nodiscard]] Json Blank() const;

 private:
  explicit ValueType(std::size_t index) : index_(index) {}

  std::size_t index_;
};

/// The value of every `declared` parameter: from `given`, else its default. A parameter with
/// neither is left out, so that only an expression that needs it fails.
Result<Json> BindParameters(const Node& declared, const Node& given, Secrets& secrets);

/// The same for a pipeline, whose texts, numbers and Booleans take their declared types.
Result<Json> BindPipelineParameters(const Node& declared, const Node& given, Secrets& secrets);

/// Turns `NAME=VALUE` arguments into values of the `declared` types.
Result<Json> ParseArguments(const Node& declared, const std::vector<std::string>& assignments);

}  // namespace haul
