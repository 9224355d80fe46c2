#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "store/content.h"

namespace haul {

/// Turns one stream into another, from start to end.
class Decoder {
 public:
  virtual ~Decoder() = default;

  /// Takes from the front of `in` and fills the front of `out`, and removes what it used of both.
  /// `in` is empty only once the input has ended; it is then called until it gives nothing.
  virtual Result<> Decode(std::string_view& in, std::span<char>& out) = 0;

  /// Called last. Fails if the stream may not end where it did.
  virtual Result<> Finish() = 0;
};

using NewDecoder = std::function<std::unique_ptr<Decoder>()>;

/// What `source` decodes to, which is decoded as it is read and never held whole. Threads that read
/// neighbouring ranges share one decoder. `size` is its size, if something declares that.
Result<SharedContent> Decoded(SharedContent source, NewDecoder new_decoder,
                              std::optional<std::int64_t> size = std::nullopt);

/// Fails if `stored` bytes expand to more than real data does.
Result<> CheckExpansion(std::int64_t stored, std::int64_t expanded);

}  // namespace haul
