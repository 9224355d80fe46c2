#include "database/packed_batch.h"

namespace haul {

// After the head, each column has its count, its flags, and its values: for text, the sizes and
// then the bytes. Each part is filled up to the alignment of the widest value.

namespace {

constexpr std::size_t Aligned(std::size_t size) {
  return (size + alignof(Int128) - 1) / alignof(Int128) * alignof(Int128);
}

char* NewPart(std::size_t size, Buffer& packed) {
  char* part = packed.Room(Aligned(size));
  std::fill(part + size, part + Aligned(size), 0);
  packed.SetEnd(part + Aligned(size));
  return part;
}

void PackTexts(std::span<const std::string_view> texts, Buffer& packed) {
  std::size_t bytes = 0;
  char* to = NewPart(texts.size() * sizeof bytes, packed);
  for (const std::string_view text : texts) {
    to = Put(to, text.size());
    bytes += text.size();
  }
  to = NewPart(bytes, packed);
  for (const std::string_view text : texts) {
    if (!text.empty()) to = CopyPadded(text, to);
  }
}

}  // namespace

void Pack(const Batch& batch, const Schema& schema, Buffer& packed) {
  const std::size_t start = packed.size();
  NewPart(kPackedHeadSize, packed);
  for (std::size_t i = 0; i < schema.size(); ++i) {
    const Column& column = batch.columns[i];
    Put(NewPart(sizeof column.count, packed), column.count);
    std::ranges::copy(column.present, NewPart(batch.rows, packed));
    if (schema[i].type.storage() == Storage::kText) {
      PackTexts(column.values<std::string_view>(), packed);
      continue;
    }
    const std::size_t size = column.count * schema[i].type.value_size();
    std::copy_n(static_cast<const char*>(column.data), size, NewPart(size, packed));
  }
  Put(Put(packed.data() + start, packed.size() - start), batch.rows);
}

std::span<const Batch> Unpacker::Unpack(const Buffer& packed) {
  texts_.Reset();
  std::size_t used = 0;
  for (const char* from = packed.begin(); from != packed.end();) {
    if (used == batches_.size()) batches_.emplace_back();
    Batch& batch = batches_[used++];
    batch.rows = Load<std::size_t>(from + sizeof(std::size_t));
    batch.columns.clear();
    from += kPackedHeadSize;
    for (const Field& field : schema_) {
      batch.columns.push_back(TakeColumn(field.type, batch.rows, from));
    }
  }
  return std::span(batches_).first(used);
}

Column Unpacker::TakeColumn(const Type& type, std::size_t rows, const char*& from) {
  const auto take = [&](std::size_t size) { return std::exchange(from, from + Aligned(size)); };
  Column column{.count = Load<std::size_t>(take(sizeof(std::size_t)))};
  column.present = {reinterpret_cast<const std::uint8_t*>(take(rows)), rows};
  if (type.storage() != Storage::kText) {
    column.data = take(column.count * type.value_size());
    return column;
  }
  const auto* sizes = reinterpret_cast<const std::size_t*>(take(column.count * sizeof rows));
  auto* texts =
      reinterpret_cast<std::string_view*>(texts_.Allocate(column.count * type.value_size()));
  std::size_t bytes = 0;
  for (std::size_t i = 0; i < column.count; bytes += sizes[i++])
    texts[i] = {from + bytes, sizes[i]};
  take(bytes);
  column.data = texts;
  return column;
}

}  // namespace haul
