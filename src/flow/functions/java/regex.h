#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace haul::flow::java {

/// A regular expression of Java's, on ICU, which has nearly the same syntax. For one thread.
/// A search that backtracks for some seconds fails.
class Regex {
 public:
  using Texts = std::vector<std::string>;

  static Result<Regex> Compile(std::string_view pattern);

  Result<bool> Matches(std::string_view text);
  Result<bool> Occurs(std::string_view text);

  /// From 0, if it matches all of `text`.
  Result<std::optional<Texts>> Groups(std::string_view text);
  /// Of the first match; empty if there is none, or no such group.
  Result<std::string> Extract(std::string_view text, int group);

  /// `$1` in `replacement` is a group, and a backslash takes the next character as it is.
  Result<std::string> ReplaceAll(std::string_view text, std::string_view replacement);
  Result<Texts> Split(std::string_view text);

 private:
  class Search;

  std::shared_ptr<Search> search_;
};

}  // namespace haul::flow::java
