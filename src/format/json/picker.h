#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "types/tree_path.h"

namespace haul::json {

/// Checks records, and picks the values at some paths out of them in the same walk.
///
/// A value is its own JSON text, which points into the record; it is empty if the record has none.
/// Records must be padded.
class Picker {
 public:
  Picker();
  Picker(const Picker&) = delete;
  Picker& operator=(const Picker&) = delete;
  ~Picker();

  /// Returns the slot of the path's value. Equal paths share one.
  std::size_t Add(const TreePath& path);

  /// From now on, each member of a record gets a slot when it is first seen.
  void AddMembersAsFound();

  /// For each slot, the member's name if AddMembersAsFound() made it.
  [[nodiscard]] const std::vector<std::string>& names() const;

  /// Sets one value for each slot, or says what is wrong with the record.
  [[nodiscard]] std::optional<std::string_view> Pick(std::string_view record,
                                                     std::vector<std::string_view>& values);

  /// The elements of an array that Pick() has checked.
  void Split(std::string_view array, std::vector<std::string_view>& elements);

 private:
  class Walk;
  std::unique_ptr<Walk> walk_;
};

/// Whether a text is one number in JSON's spelling. The byte after it must be readable.
bool IsNumber(std::string_view text);

/// Writes a value that Pick() has checked without white space. Returns the position after it.
char* Compact(std::string_view value, char* to);

}  // namespace haul::json
