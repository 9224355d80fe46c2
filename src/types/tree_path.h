#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace haul {

/// The way to one value in a JSON or XML document.
struct TreePath {
  using Step =
      std::variant<std::string, std::size_t>;  ///< A member's name, or a place in an array.

  /// Reads `$['a'][0]['b']` and `$.a[0].b`, with or without the `$`.
  static std::optional<TreePath> Parse(std::string_view text);

  /// In the first of those spellings.
  [[nodiscard]] std::string Text() const;

  /// The member's name, if that is all that the path says.
  [[nodiscard]] std::optional<std::string> OnlyName() const;

  bool is_relative = false;  ///< It starts at an element of the collection, if there is one.
  std::vector<Step> steps;
};

}  // namespace haul
