#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/secrets.h"
#include "copy/warehouse/reject_limit.h"
#include "factory/node.h"

namespace haul::warehouse {

/// The two ways in which a pool reads files itself.
enum class Method : std::uint8_t { kCopy, kPolyBase };

constexpr std::string_view TitleOf(Method method) {
  return method == Method::kCopy ? "COPY" : "PolyBase";
}

/// The sink's property that asks for it.
constexpr std::string_view FlagOf(Method method) {
  return method == Method::kCopy ? "allowCopyCommand" : "allowPolyBase";
}

/// ADF's name for its failures.
constexpr std::string_view ErrorCodeOf(Method method) {
  return method == Method::kCopy ? "DWCopyCommandOperationFailed" : "FailedDbOperation";
}

/// One of `additionalOptions`.
struct Option {
  /// `value` without its quotes, in lower case.
  [[nodiscard]] std::string Word() const;

  std::string key;    ///< In upper case.
  std::string value;  ///< T-SQL, with the author's own quotes.
  Node node;
};

struct DefaultValue {
  std::string column;
  std::string value;
  Node node;
};

/// What a sink's `copyCommandSettings` or `polyBaseSettings` say.
struct Settings {
  /// Those of a pool's `sink` that From() reads.
  static Properties Keys();

  /// Nothing if the sink asks for neither method. `copy` is the activity's `typeProperties`.
  static Result<std::optional<Settings>> From(const Node& copy, Secrets& secrets);

  /// Null if it is not given.
  [[nodiscard]] const Option* Find(std::string_view key) const;

  [[nodiscard]] bool keeps_identity() const;

  Method method = Method::kCopy;
  RejectLimit rejects;
  std::vector<DefaultValue> defaults;
  std::vector<Option> options;  ///< Without MAXERRORS, which is in `rejects`.
  bool uses_type_default = false;
};

}  // namespace haul::warehouse
