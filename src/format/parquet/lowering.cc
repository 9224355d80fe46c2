#include "format/parquet/lowering.h"

#include <arrow/util/decimal.h>
#include <arrow/util/float16.h>

#include <bit>

#include "format/parquet/column_types.h"
#include "types/calendar.h"

namespace haul::pq {
namespace {

using Text = std::string_view;

template <std::int64_t TicksPerSecond>
Kernel ToTicks(bool is_time_of_day) {
  return EachValue<Moment, std::int64_t>(
      [is_time_of_day](const Moment& moment, std::int64_t& ticks) {
        constexpr auto kNanosPerTick = static_cast<std::uint32_t>(kNanosPerSecond / TicksPerSecond);
        const auto nanos = static_cast<std::uint32_t>(moment.nanos);
        const Int128 wide = Int128{moment.seconds} * TicksPerSecond + nanos / kNanosPerTick;
        ticks = static_cast<std::int64_t>(wide);
        const bool is_outside =
            is_time_of_day && static_cast<std::uint64_t>(moment.seconds) >= kSecondsPerDay;
        if (is_outside || nanos % kNanosPerTick != 0) return Verdict::kLossy;
        return ticks == wide ? Verdict::kExact : Verdict::kOutOfRange;
      });
}

char* WriteInt96(const Moment& moment, char* to) {
  const std::int64_t days = FloorDivide(moment.seconds, kSecondsPerDay);
  to = Put(to, (moment.seconds - days * kSecondsPerDay) * kNanosPerSecond + moment.nanos);
  return Put(to, static_cast<std::int32_t>(days + kJulianDayOf1970));
}

Kernel ToBigEndian(std::size_t length) {
  return EachToText<Int128>(length, [length](Int128 value, char* to) {
    const UInt128 bits = static_cast<UInt128>(value) << (128 - 8 * length);
    Put(Put(to, std::byteswap(static_cast<std::uint64_t>(bits >> 64))),
        std::byteswap(static_cast<std::uint64_t>(bits)));
    return to + length;
  });
}

Kernel WideToBigEndian(std::size_t length) {
  return EachToText<Text>(length, [length](Text digits, char* to) {
    const auto bytes = arrow::Decimal256::FromString(digits).ValueOr(0).ToBytes();
    return std::reverse_copy(bytes.data(), bytes.data() + length, to);
  });
}

}  // namespace

bool IsLoweredToWords(const parquet::ColumnDescriptor& column) {
  const parquet::Type::type physical = column.physical_type();
  return physical != parquet::Type::INT96 && physical != parquet::Type::BYTE_ARRAY &&
         physical != parquet::Type::FIXED_LEN_BYTE_ARRAY;
}

Kernel LoweringKernel(const Type& type, const parquet::ColumnDescriptor& column) {
  if (column.physical_type() == parquet::Type::INT96) return EachToText<Moment>(12, WriteInt96);
  if (type.storage() == Storage::kMoment) {
    return WithTicksOf(
        column, [&]<std::int64_t Ticks> { return ToTicks<Ticks>(type.kind == Kind::kTimeSpan); });
  }
  if (column.physical_type() == parquet::Type::FLOAT) {
    return EachValue<double, std::uint64_t>([](double value, std::uint64_t& word) {
      word = std::bit_cast<std::uint32_t>(static_cast<float>(value));
      return Verdict::kExact;
    });
  }
  if (type.kind == Kind::kDouble) {
    return EachValue<double, std::uint64_t>([](double value, std::uint64_t& word) {
      word = std::bit_cast<std::uint64_t>(value);
      return Verdict::kExact;
    });
  }
  if (type.kind == Kind::kSingle) {
    return EachToText<double>(2, [](double value, char* to) {
      return Put(to, arrow::util::Float16::FromDouble(value).bits());
    });
  }
  if (type.kind != Kind::kDecimal || IsLoweredToWords(column)) return nullptr;
  const auto length = static_cast<std::size_t>(column.type_length());
  return type.storage() == Storage::kInt128 ? ToBigEndian(length) : WideToBigEndian(length);
}

}  // namespace haul::pq
