#include "flow/ends/vectors.h"
#include "types/calendar.h"

namespace haul::flow {
namespace {

using Flow = FlowType::Kind;

/// Some rows of a vector, on their way to a builder.
struct Transfer {
  template <typename Add>
  void EachRow(const Add& add) const {
    for (std::size_t row = begin; row < end; ++row) {
      if (from.IsNull(row)) {
        to.Null();
      } else {
        add(row);
      }
    }
  }

  template <typename Value, typename Stored>
  void Each(void (ValueBuilder::*add)(Stored)) const {
    const auto* bytes = from.values<const char>();
    EachRow([&](std::size_t row) { (to.*add)(Load<Value>(bytes + row * sizeof(Value))); });
  }

  void Decimals(int precision) const {
    if (precision <= 4) return Each<std::int16_t, Int128>(&ValueBuilder::Unscaled);
    if (precision <= 9) return Each<std::int32_t, Int128>(&ValueBuilder::Unscaled);
    if (precision <= 18) return Each<std::int64_t, Int128>(&ValueBuilder::Unscaled);
    Each<Int128, Int128>(&ValueBuilder::Unscaled);
  }

  void Nested(const FlowType& type) const {
    const bool is_structure = type.is(Flow::kStructure);
    const Vector inner = is_structure ? from : from.Elements();
    EachRow([&](std::size_t row) {
      to.Open();
      const VectorList range =
          is_structure ? VectorList{.offset = row, .length = 1} : from.values<VectorList>()[row];
      for (std::size_t i = 0; i < type.parts.size(); ++i) {
        FromVector(type.is(Flow::kArray) ? inner : inner.Member(i), type.parts[i], range.offset,
                   range.offset + range.length, to.part(i));
      }
    });
  }

  const Vector& from;
  std::size_t begin;
  std::size_t end;
  ValueBuilder& to;
};

}  // namespace

void FromVector(const Vector& from, const FlowType& type, std::size_t begin, std::size_t end,
                ValueBuilder& to) {
  const Transfer transfer{.from = from, .begin = begin, .end = end, .to = to};
  if (type.is_nested()) return transfer.Nested(type);
  switch (type.kind) {
    case Flow::kBoolean:
    case Flow::kByte:
      return transfer.Each<std::int8_t>(&ValueBuilder::Integer);
    case Flow::kShort:
      return transfer.Each<std::int16_t>(&ValueBuilder::Integer);
    case Flow::kInteger:
    case Flow::kDate:
      return transfer.Each<std::int32_t>(&ValueBuilder::Integer);
    case Flow::kLong:
      return transfer.Each<std::int64_t>(&ValueBuilder::Integer);
    case Flow::kDecimal:
      return transfer.Decimals(type.precision);
    case Flow::kFloat:
      return transfer.Each<float>(&ValueBuilder::Real);
    case Flow::kDouble:
      return transfer.Each<double>(&ValueBuilder::Real);
    case Flow::kTimestamp:
      return transfer.EachRow([&](std::size_t row) {
        to.Time(FromTicks<1'000'000>(from.values<std::int64_t>()[row]));
      });
    default:
      return transfer.EachRow([&](std::size_t row) { to.Text(from.Text(row)); });
  }
}

}  // namespace haul::flow
