#pragma once

#include <string>
#include <string_view>

#include "base/buffer.h"
#include "factory/node.h"
#include "store/content.h"

namespace haul {

/// How a text file spells its characters. Inside haul, all text is UTF-8.
struct Encoding {
  /// Reads a dataset's `encodingName`.
  static Result<Encoding> From(const Node& name);

  [[nodiscard]] bool is_utf8() const { return converter == "UTF-8"; }

  /// `stored` as UTF-8. A byte order mark overrides this encoding, and stays as U+FEFF.
  [[nodiscard]] Result<SharedContent> Decode(SharedContent stored) const;

  /// Whole characters. Fails if the encoding lacks one.
  [[nodiscard]] Result<Buffer> Encode(std::string_view utf8) const;

  std::string name = "UTF-8";
  std::string converter = "UTF-8";  ///< ICU's name.
  bool writes_mark = false;
};

inline constexpr std::string_view kByteOrderMark = "\uFEFF";

}  // namespace haul
