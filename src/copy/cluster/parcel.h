#pragma once

// A parcel is what a task has to tell the driver: receipts, bad rows, and fragments of a file that
// several tasks share. It is a staged file, so no row passes through the cluster's scheduler.
// Inside are frames, each after its size.

#include <memory>
#include <span>
#include <string_view>

#include "base/buffer.h"
#include "copy/json_forms.h"
#include "store/store.h"

namespace haul {

class ParcelWriter {
 public:
  explicit ParcelWriter(std::unique_ptr<OutputFile> file) : file_(std::move(file)) {}

  Result<> AddMessage(const Json& message) { return Add(EncodeMessage(message)); }
  Result<> Add(std::string_view frame);
  Result<> Add(std::span<const Buffer> frame);

  Result<Entry> Close() { return file_->Close(); }

 private:
  Result<> AddSize(std::uint64_t size);

  std::unique_ptr<OutputFile> file_;
};

class ParcelReader {
 public:
  explicit ParcelReader(std::shared_ptr<InputFile> file) : file_(std::move(file)) {}

  template <typename T>
  Result<T> NextMessage() {
    const Buffer frame = HAUL_TRY(Next());
    return DecodeMessage<T>(View(frame));
  }

  Result<Buffer> Next();

 private:
  Result<Buffer> Take(std::uint64_t size);

  std::shared_ptr<InputFile> file_;
  std::int64_t offset_ = 0;
};

}  // namespace haul
