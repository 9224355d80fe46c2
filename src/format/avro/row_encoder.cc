#include "format/avro/row_encoder.h"

#include <arrow/util/decimal.h>
#include <fmt/format.h>

#include "base/text.h"
#include "format/avro/shaping.h"
#include "format/unnester.h"
#include "types/calendar.h"

namespace haul::avro {
namespace {

using Form = Shape::Form;
using Text = std::string_view;

constexpr std::size_t kBlockBytes = 512 << 10;

/// Moves through the values of a batch's column, and those of its parts.
class Cursor {
 public:
  explicit Cursor(const Unnester& source) : source_(source) {
    for (const Unnester& part : source.parts()) parts_.emplace_back(part);
  }

  [[nodiscard]] const Type& type() const { return source_.type(); }
  [[nodiscard]] bool is_null() const { return source_.column().present[row_] == 0; }
  Cursor& part(std::size_t index) { return parts_[index]; }

  void PassNull() { ++row_; }

  template <typename Value>
  const Value& Take() {
    ++row_;
    return source_.column().values<Value>()[value_++];
  }

 private:
  const Unnester& source_;
  std::vector<Cursor> parts_;
  std::size_t row_ = 0;
  std::size_t value_ = 0;
};

/// The unscaled value with its highest byte first, and as few bytes as keep its sign.
std::string TakeDecimal(Cursor& from) {
  const auto bytes_of = [](const auto& value) {
    return std::string(reinterpret_cast<const char*>(&value), sizeof value);
  };
  std::string bytes;
  if (from.type().storage() == Storage::kInt64) {
    bytes = bytes_of(from.Take<std::int64_t>());
  } else if (from.type().storage() == Storage::kInt128) {
    bytes = bytes_of(from.Take<Int128>());
  } else {
    bytes = bytes_of(arrow::Decimal256::FromString(from.Take<Text>()).ValueOr(0).ToBytes());
  }
  while (bytes.size() > 1 && bytes.back() == ((bytes.end()[-2] & 0x80) != 0 ? '\xFF' : '\0')) {
    bytes.pop_back();
  }
  std::ranges::reverse(bytes);
  return bytes;
}

class RowEncoder final : public Encoder {
 public:
  RowEncoder(const Schema& schema, const Shape& row, const Header& header)
      : row_(row), header_(header) {
    for (const Field& field : schema) {
      const bool is_nested = field.type.kind == Kind::kNested;
      columns_.emplace_back(field.type,
                            [&](const Type& type) { return is_nested ? StoredType(type) : type; });
    }
  }

  Result<> Add(const Batch& batch) override {
    std::vector<Cursor> cursors;
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      HAUL_TRY(columns_[i].Take(batch.columns[i]));
      cursors.emplace_back(columns_[i]);
    }
    for (std::size_t row = 0; row < batch.rows; ++row) {
      for (std::size_t i = 0; i < cursors.size(); ++i) {
        Write(row_.parts[i], cursors[i]);
        if (time_verdict_ != Verdict::kExact) return TimeFailure(i);
      }
    }
    rows_ += static_cast<std::int64_t>(batch.rows);
    return {};
  }

  [[nodiscard]] bool IsFull() const override { return block_.size() >= kBlockBytes; }

  Result<Fragment> Finish() override {
    Fragment fragment{.rows = std::exchange(rows_, 0)};
    Buffer stored = HAUL_TRY(CompressBlock(std::exchange(block_, {}), header_.codec));
    Buffer& counts = fragment.bytes.emplace_back();
    counts.SetEnd(
        WriteLong(std::ssize(stored), WriteLong(fragment.rows, counts.Room(2 * kLongestLong))));
    fragment.bytes.push_back(std::move(stored));
    return fragment;
  }

 private:
  void Write(const Shape& shape, Cursor& from) {
    switch (shape.form) {
      case Form::kNull:
        return from.PassNull();
      case Form::kBoolean:
        return AddFixed(static_cast<char>(from.Take<std::int64_t>()));
      case Form::kLong:
        if (shape.ticks_per_second > 0) return AddTime(from.Take<Moment>(), shape.ticks_per_second);
        return AddLong(from.Take<std::int64_t>());
      case Form::kFloat:
        return AddFixed(static_cast<float>(from.Take<double>()));
      case Form::kDouble:
        return AddFixed(from.Take<double>());
      case Form::kBytes:
        if (shape.type.kind == Kind::kDecimal) return AddBytes(TakeDecimal(from));
        return AddBytes(from.Take<Text>());
      case Form::kFixed:
        return WriteFixed(shape, from);
      case Form::kEnum:
        return AddLong(std::ranges::find(shape.names, from.Take<Text>()) - shape.names.begin());
      case Form::kUnion:
        return WriteUnion(shape, from);
      case Form::kRecord:
        from.Take<std::int64_t>();
        for (std::size_t i = 0; i < shape.parts.size(); ++i) Write(shape.parts[i], from.part(i));
        return;
      default:
        return WriteItems(shape, from);
    }
  }

  void WriteFixed(const Shape& shape, Cursor& from) {
    if (shape.type.kind != Kind::kDecimal) return block_.Append(from.Take<Text>());
    std::string bytes = TakeDecimal(from);
    bytes.insert(0, shape.size - bytes.size(), (bytes[0] & 0x80) != 0 ? '\xFF' : '\0');
    block_.Append(bytes);
  }

  void WriteUnion(const Shape& shape, Cursor& from) {
    const bool is_null = from.is_null();
    const bool has_members = !is_null && shape.choices > 1;
    const auto member = static_cast<std::size_t>(has_members ? from.Take<std::int64_t>() : 0);
    const auto branch =
        std::ranges::find_if(shape.parts, [&, seen = 0UZ](const Shape& part) mutable {
          return (part.form == Form::kNull) == is_null && seen++ == member;
        });
    AddLong(branch - shape.parts.begin());
    Write(*branch, has_members ? from.part(member) : from);
  }

  void WriteItems(const Shape& shape, Cursor& from) {
    const bool is_map = shape.form == Form::kMap;
    const auto count = from.Take<std::int64_t>();
    if (count > 0) AddLong(count);
    for (std::int64_t i = 0; i < count; ++i) {
      if (is_map) WriteKey(from.part(0));
      Write(shape.parts[0], from.part(is_map ? 1 : 0));
    }
    AddLong(0);
  }

  void WriteKey(Cursor& keys) {
    if (!keys.type().is_integer()) return AddBytes(keys.Take<Text>());
    AddBytes(fmt::format_int(keys.Take<std::int64_t>()).c_str());
  }

  void AddTime(const Moment& moment, std::int64_t ticks_per_second) {
    const std::int64_t tick = kNanosPerSecond / ticks_per_second;
    const Int128 ticks = Int128{moment.seconds} * ticks_per_second + moment.nanos / tick;
    if (moment.nanos % tick != 0) time_verdict_ = Verdict::kLossy;
    if (ticks != static_cast<std::int64_t>(ticks)) time_verdict_ = Verdict::kOutOfRange;
    AddLong(static_cast<std::int64_t>(ticks));
  }

  [[nodiscard]] std::unexpected<Error> TimeFailure(std::size_t column) const {
    const bool is_lossy = time_verdict_ == Verdict::kLossy;
    if (is_lossy && columns_[column].nesting() == Nesting::kNone) {
      return Fail({.fault = Fault::kTooNarrow});
    }
    return Fail(BadData("TypeConversionFailure",
                        fmt::format("a time in the column {} is {}", Quote(row_.names[column]),
                                    is_lossy ? "finer than a microsecond" : "out of Avro's range"),
                        "Give the column the sink.type String in a mapping."));
  }

  void AddLong(std::int64_t value) { block_.SetEnd(WriteLong(value, block_.Room(kLongestLong))); }

  void AddBytes(Text bytes) {
    block_.SetEnd(WriteBytes(bytes, block_.Room(kLongestLong + bytes.size())));
  }

  template <typename Value>
  void AddFixed(Value value) {
    block_.SetEnd(Put(block_.Room(sizeof value), value));
  }

  const Shape& row_;
  const Header& header_;
  std::vector<Unnester> columns_;
  Buffer block_;
  std::int64_t rows_ = 0;
  Verdict time_verdict_ = Verdict::kExact;
};

}  // namespace

std::unique_ptr<Encoder> NewRowEncoder(const Schema& schema, const Shape& row,
                                       const Header& header) {
  return std::make_unique<RowEncoder>(schema, row, header);
}

}  // namespace haul::avro
