#include "copy/cluster/parcel.h"

#include <array>
#include <utility>

namespace haul {

Result<> ParcelWriter::Add(std::string_view frame) {
  HAUL_TRY(AddSize(frame.size()));
  return file_->Append(frame);
}

Result<> ParcelWriter::Add(std::span<const Buffer> frame) {
  std::uint64_t size = 0;
  for (const Buffer& bytes : frame) size += bytes.size();
  HAUL_TRY(AddSize(size));
  for (const Buffer& bytes : frame) HAUL_TRY(file_->Append(View(bytes)));
  return {};
}

Result<> ParcelWriter::AddSize(std::uint64_t size) {
  std::array<char, sizeof size> bytes{};
  Put(bytes.data(), size);
  return file_->Append({bytes.data(), bytes.size()});
}

Result<Buffer> ParcelReader::Next() {
  const Buffer size = HAUL_TRY(Take(sizeof(std::uint64_t)));
  return Take(Load<std::uint64_t>(size.data()));
}

Result<Buffer> ParcelReader::Take(std::uint64_t size) {
  if (std::cmp_greater(size, file_->entry().size - offset_)) {
    return Fail(UnreadableMessage("it is cut off"));
  }
  Buffer bytes;
  HAUL_TRY(file_->Read(offset_, {bytes.Resize(size), size}));
  offset_ += static_cast<std::int64_t>(size);
  return bytes;
}

}  // namespace haul
