#pragma once

// Encodings and codecs go around a format, which knows nothing of them.

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "format/reader.h"
#include "format/writer.h"
#include "store/compression.h"
#include "store/encoding.h"

namespace haul {

/// Gives `format` what `unwrap` makes of each file. `signature` is added to its own.
using Unwrap = std::function<Result<SharedContent>(SharedContent)>;
std::shared_ptr<const ReadFormat> Unwrapped(std::shared_ptr<const ReadFormat> format, Unwrap unwrap,
                                            std::string signature = {});

std::shared_ptr<const ReadFormat> Encoded(std::shared_ptr<const ReadFormat> format,
                                          const Encoding& encoding);
Result<std::shared_ptr<const WriteFormat>> Encoded(std::shared_ptr<const WriteFormat> format,
                                                   const Encoding& encoding);

/// Each deals with the file_codec() only.
std::shared_ptr<const ReadFormat> Compressed(std::shared_ptr<const ReadFormat> format,
                                             const Compression& compression);
std::shared_ptr<const WriteFormat> Compressed(std::shared_ptr<const WriteFormat> format,
                                              const Compression& compression);

/// Rewrites a file a piece at a time, so that each fragment is done by the thread that made it.
struct Wrapper {
  std::string header;
  std::function<Result<Buffer>(std::string_view)> wrap;  ///< Without it, pieces stay as they are.

  /// Takes the digest of all pieces as they were, and their size once wrapped.
  std::function<Result<std::string>(const Digest&, std::int64_t)> footer;
};

/// `reader` reads what the result writes.
std::shared_ptr<const WriteFormat> Wrapped(std::shared_ptr<const WriteFormat> format,
                                           Wrapper wrapper,
                                           std::shared_ptr<const ReadFormat> reader);

}  // namespace haul
