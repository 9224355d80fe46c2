#include <arrow/array.h>
#include <arrow/extension_type.h>
#include <arrow/scalar.h>
#include <arrow/util/decimal.h>
#include <arrow/util/float16.h>
#include <simdutf.h>

#include <utility>

#include "flow/ends/vectors.h"
#include "format/reader.h"
#include "types/arrow_types.h"

namespace haul::flow {
namespace {

using Flow = FlowType::Kind;
using Text = std::string_view;

/// Most texts fit in their slot, and then take two moves and no call. `text` must be padded.
void SetPaddedText(Vector& to, std::size_t row, Text text) {
  if (text.size() > VectorText::kInPlace) return to.SetText(row, text);
  // DuckDB compares whole slots, so what follows the text must be zero.
  const UInt128 mask = (UInt128{1} << (8 * text.size())) - 1;
  const UInt128 bytes = text.empty() ? 0 : Load<UInt128>(text.data()) & mask;
  Put(to.values<char>() + row * sizeof(VectorText), (bytes << 32) | text.size());
}

/// Where the rows of a column go. It holds only the values that are not NULL.
struct Spread {
  template <typename Value, typename Set>
  void EachValue(const Set& set) {
    const Value* value = column.values<Value>().data();
    const std::size_t end = first + column.present.size();
    if (!column.has_nulls()) {
      for (std::size_t row = first; row < end; ++row) set(row, *value++);
      return;
    }
    for (std::size_t row = first; row < end; ++row) {
      if (column.present[row - first] != 0) {
        set(row, *value++);
      } else {
        to.SetNull(row);
      }
    }
  }

  template <typename Value, typename Slot>
  void Each() {
    char* slots = to.values<char>();
    EachValue<Value>([slots](std::size_t row, Value value) {
      Put(slots + row * sizeof(Slot), static_cast<Slot>(value));
    });
  }

  void Decimals(int precision) {
    if (precision <= 4) return Each<std::int64_t, std::int16_t>();
    if (precision <= 9) return Each<std::int64_t, std::int32_t>();
    if (precision <= 18) return Each<std::int64_t, std::int64_t>();
    Each<Int128, Int128>();
  }

  void Plain(const FlowType& type) {
    switch (type.kind) {
      case Flow::kBoolean:
      case Flow::kByte:
        return Each<std::int64_t, std::int8_t>();
      case Flow::kShort:
        return Each<std::int64_t, std::int16_t>();
      case Flow::kInteger:
      case Flow::kDate:
        return Each<std::int64_t, std::int32_t>();
      case Flow::kLong:
        return Each<std::int64_t, std::int64_t>();
      case Flow::kDecimal:
        return Decimals(type.precision);
      case Flow::kFloat:
        return Each<double, float>();
      case Flow::kDouble:
        return Each<double, double>();
      case Flow::kTimestamp:
        return EachValue<Moment>([this](std::size_t row, const Moment& moment) {
          is_out_of_range |=
              __builtin_add_overflow(Int128{moment.seconds} * 1'000'000, moment.nanos / 1000,
                                     to.values<std::int64_t>() + row);
        });
      default:
        return EachValue<Text>(
            [this](std::size_t row, Text text) { SetPaddedText(to, row, text); });
    }
  }

  const Column& column;
  Vector& to;
  std::size_t first;
  bool is_out_of_range = false;
};

template <typename Concrete, typename Base>
const Concrete& As(const Base& base) {
  return static_cast<const Concrete&>(base);
}

/// Copies values out of Arrow's arrays, one at a time.
class NestedCopier {
 public:
  Result<> Copy(const arrow::Array& array, std::int64_t i, const FlowType& type, Vector& to,
                std::size_t row) {
    if (array.IsNull(i)) {
      SetNull(type, to, row);
      return {};
    }
    switch (array.type_id()) {
      case arrow::Type::DICTIONARY: {
        const auto& coded = As<arrow::DictionaryArray>(array);
        return Copy(*coded.dictionary(), coded.GetValueIndex(i), type, to, row);
      }
      case arrow::Type::MAP:
      case arrow::Type::LIST:
        return CopyList(As<arrow::ListArray>(array), i, type, to, row);
      case arrow::Type::LARGE_LIST:
        return CopyList(As<arrow::LargeListArray>(array), i, type, to, row);
      case arrow::Type::FIXED_SIZE_LIST:
        return CopyList(As<arrow::FixedSizeListArray>(array), i, type, to, row);
      case arrow::Type::EXTENSION: {
        const arrow::Array& storage = *As<arrow::ExtensionArray>(array).storage();
        if (TypeOf(array.type()).kind != Kind::kGuid) return Copy(storage, i, type, to, row);
        to.SetText(row, TextOf(Kind::kGuid, As<arrow::FixedSizeBinaryArray>(storage).GetView(i)));
        return {};
      }
      default:
        if (type.is(Flow::kStructure)) return CopyMembers(array, i, type, to, row);
        return CopyLeaf(array, i, type, to, row);
    }
  }

 private:
  static void SetNull(const FlowType& type, Vector& to, std::size_t row) {
    to.SetNull(row);
    for (std::size_t i = 0; type.is(Flow::kStructure) && i < type.parts.size(); ++i) {
      Vector member = to.Member(i);
      SetNull(type.parts[i], member, row);
    }
  }

  template <typename List>
  Result<> CopyList(const List& list, std::int64_t i, const FlowType& type, Vector& to,
                    std::size_t row) {
    const std::int64_t length = list.value_length(i);
    std::size_t place = to.SetList(row, static_cast<std::size_t>(length));
    Vector elements = to.Elements();
    for (std::int64_t at = list.value_offset(i); at < list.value_offset(i) + length; ++at) {
      HAUL_TRY(type.is(Flow::kMap) ? CopyMembers(*list.values(), at, type, elements, place++)
                                   : Copy(*list.values(), at, type.parts[0], elements, place++));
    }
    return {};
  }

  Result<> CopyMembers(const arrow::Array& array, std::int64_t i, const FlowType& type, Vector& to,
                       std::size_t row) {
    for (std::size_t part = 0; part < type.parts.size(); ++part) {
      Vector member = to.Member(part);
      HAUL_TRY(Copy(*As<arrow::StructArray>(array).field(static_cast<int>(part)), i,
                    type.parts[part], member, row));
    }
    return {};
  }

  Result<> CopyLeaf(const arrow::Array& array, std::int64_t i, const FlowType& type, Vector& to,
                    std::size_t row) {
    const arrow::Type::type id = array.type_id();
    if (type.is(Flow::kString) || type.is(Flow::kBinary)) return CopyText(array, i, type, to, row);
    if (id == arrow::Type::BOOL) {
      return Set(std::int64_t{As<arrow::BooleanArray>(array).Value(i)}, type, to, row);
    }
    if (type.is(Flow::kTimestamp)) return Set(MomentAt(array, i), type, to, row);
    if (type.is_floating()) return Set(RealAt(array, i), type, to, row);
    const Int128 whole = WholeAt(array, i);
    if (type.precision > 18) return Set(whole, type, to, row);
    return Set(static_cast<std::int64_t>(whole), type, to, row);
  }

  template <typename Value>
  static Result<> Set(const Value& value, const FlowType& type, Vector& to, std::size_t row) {
    static constexpr std::uint8_t kPresent = 1;
    return ToVector({.present = {&kPresent, 1}, .data = &value, .count = 1}, type, to, row);
  }

  static double RealAt(const arrow::Array& array, std::int64_t i) {
    if (array.type_id() == arrow::Type::DOUBLE) return As<arrow::DoubleArray>(array).Value(i);
    if (array.type_id() == arrow::Type::FLOAT) return As<arrow::FloatArray>(array).Value(i);
    return arrow::util::Float16::FromBits(As<arrow::HalfFloatArray>(array).Value(i)).ToDouble();
  }

  /// An integer, a date or an unscaled decimal of up to 38 digits, whatever its width.
  static Int128 WholeAt(const arrow::Array& array, std::int64_t i) {
    const int width = array.type()->byte_width();
    const int used = std::min<int>(width, sizeof(Int128));
    UInt128 bits = 0;
    std::memcpy(&bits, array.data()->buffers[1]->data() + (array.offset() + i) * width,
                static_cast<std::size_t>(used));
    if (arrow::is_unsigned_integer(array.type_id())) return static_cast<Int128>(bits);
    const int spare = 128 - 8 * used;
    return static_cast<Int128>(bits << spare) >> spare;
  }

  Result<> CopyText(const arrow::Array& array, std::int64_t i, const FlowType& type, Vector& to,
                    std::size_t row) {
    std::string other;
    Text text;
    if (arrow::is_binary_like(array.type_id())) {
      text = As<arrow::BinaryArray>(array).GetView(i);
    } else if (const Kind kind = TypeOf(array.type()).kind;
               kind == Kind::kTime || kind == Kind::kTimeSpan) {
      text = TextOf(kind, MomentAt(array, i));
    } else {
      const std::shared_ptr<arrow::Scalar> scalar = *array.GetScalar(i);
      const auto* binary = dynamic_cast<const arrow::BaseBinaryScalar*>(scalar.get());
      text = other = binary != nullptr ? std::string(binary->view()) : scalar->ToString();
    }
    if (type.is(Flow::kString) && !simdutf::validate_utf8(text.data(), text.size())) {
      return Fail(BadData("DFExecutorUserError", "a text inside a nested value is not UTF-8"));
    }
    to.SetText(row, text);
    return {};
  }

  template <typename Value>
  Text TextOf(Kind kind, const Value& value) {
    return ValueText({.kind = kind}, {.data = &value, .count = 1}, 0, scratch_);
  }

  ColumnBuffer scratch_;
};

}  // namespace

Result<> ToVector(const Column& column, const FlowType& type, Vector to, std::size_t first) {
  if (type.is_nested()) {
    NestedCopier copier;
    // A file that lacks the column gives no array.
    const arrow::NullArray nothing(std::ssize(column.present));
    const arrow::Array& array = column.nested ? *column.nested : As<arrow::Array>(nothing);
    for (std::size_t row = 0; row < column.present.size(); ++row) {
      HAUL_TRY(copier.Copy(array, static_cast<std::int64_t>(row), type, to, first + row));
    }
    return {};
  }
  Spread spread{.column = column, .to = to, .first = first};
  spread.Plain(type);
  if (!spread.is_out_of_range) return {};
  return Fail(BadData("DFExecutorUserError", "a timestamp does not fit a count of microseconds"));
}

}  // namespace haul::flow
