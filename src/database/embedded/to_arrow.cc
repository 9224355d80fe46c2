#include <arrow/array.h>
#include <arrow/buffer.h>
#include <arrow/extension/uuid.h>
#include <arrow/record_batch.h>
#include <arrow/util/bitmap_builders.h>
#include <fmt/format.h>

#include <array>
#include <limits>

#include "database/connection.h"
#include "database/embedded/arrow_columns.h"
#include "database/embedded/duckdb.h"
#include "types/calendar.h"

namespace haul::embedded {
namespace {

using Data = std::shared_ptr<arrow::ArrayData>;
using ArrowType = std::shared_ptr<arrow::DataType>;
using Memory = std::shared_ptr<arrow::Buffer>;

Result<Memory> Allocate(std::size_t bytes) {
  return FromDuck(arrow::AllocateBuffer(static_cast<std::int64_t>(bytes)));
}

Result<Data> Assemble(const Column& column, const ArrowType& type, arrow::BufferVector buffers) {
  Memory validity;
  if (column.has_nulls())
    validity = HAUL_TRY(FromDuck(arrow::internal::BytesToBits(column.present)));
  buffers.insert(buffers.begin(), validity);
  return arrow::ArrayData::Make(type, std::ssize(column.present), std::move(buffers),
                                static_cast<std::int64_t>(column.present.size() - column.count));
}

/// Gives each row a slot, as Arrow does.
template <typename From, typename Convert>
Result<Data> Spread(const Column& column, const ArrowType& type, Convert convert) {
  using To = decltype(convert(From()));
  const Memory memory = HAUL_TRY(Allocate(column.present.size() * sizeof(To)));
  auto* to = memory->mutable_data_as<To>();
  const From* from = column.values<From>().data();
  for (const std::uint8_t is_present : column.present) {
    *to++ = is_present != 0 ? convert(*from++) : To();
  }
  return Assemble(column, type, {memory});
}

template <typename From, typename To>
Result<Data> Plain(const Column& column, const ArrowType& type) {
  return Spread<From>(column, type, [](From value) { return static_cast<To>(value); });
}

Result<Data> Texts(const Column& column, const ArrowType& type) {
  std::size_t bytes = 0;
  for (const std::string_view text : column.values<std::string_view>()) bytes += text.size();
  const Memory offsets = HAUL_TRY(Allocate((column.present.size() + 1) * sizeof(std::int64_t)));
  const Memory characters = HAUL_TRY(Allocate(bytes + kPadding));
  auto* offset = offsets->mutable_data_as<std::int64_t>();
  char* const start = characters->mutable_data_as<char>();
  char* to = start;
  const std::string_view* text = column.values<std::string_view>().data();
  *offset++ = 0;
  for (const std::uint8_t is_present : column.present) {
    if (is_present != 0) to = CopyPadded(*text++, to);
    *offset++ = to - start;
  }
  return Assemble(column, type, {offsets, characters});
}

template <std::int64_t TicksPerSecond>
Result<Data> Ticks(const Column& column, const ArrowType& type) {
  constexpr std::int64_t kMostSeconds = std::numeric_limits<std::int64_t>::max() / TicksPerSecond;
  for (const Moment& moment : column.values<Moment>()) {
    if (std::abs(moment.seconds) < kMostSeconds) continue;
    return Fail(SqlError("22008", "a time is out of the range of its type"));
  }
  return Spread<Moment>(column, type, [](const Moment& moment) {
    return moment.seconds * TicksPerSecond + moment.nanos / (kNanosPerSecond / TicksPerSecond);
  });
}

Result<Data> Micros(const Column& column, const ArrowType& type) {
  return Ticks<1'000'000>(column, type);
}

Result<Data> WithOffsets(const Column& column) {
  const Data utc = HAUL_TRY(Micros(column, arrow::timestamp(arrow::TimeUnit::MICRO)));
  const Data minutes = HAUL_TRY(Spread<Moment>(column, arrow::int16(), [](const Moment& moment) {
    return static_cast<std::int16_t>(moment.offset_minutes);
  }));
  Data both = HAUL_TRY(
      Assemble(column, arrow::struct_({{"utc", utc->type}, {"minutes", minutes->type}}), {}));
  both->child_data = {utc, minutes};
  return both;
}

/// DuckDB narrows the numbers to their columns' types.
Result<Data> ToData(const Column& column, const SqlColumn& described) {
  const Type& type = described.type;
  switch (type.kind) {
    case Kind::kUInt64:
      return Plain<std::int64_t, std::int64_t>(column, arrow::uint64());
    case Kind::kInt32:
      return Plain<std::int64_t, std::int32_t>(column, arrow::int32());
    case Kind::kDate:
      return Plain<std::int64_t, std::int32_t>(column, arrow::date32());
    case Kind::kSingle:
      return Plain<double, float>(column, arrow::float32());
    case Kind::kDouble:
      return Plain<double, double>(column, arrow::float64());
    case Kind::kDecimal:
      if (type.storage() == Storage::kInt64) {
        return Plain<std::int64_t, std::int64_t>(column,
                                                 arrow::decimal64(type.precision, type.scale));
      }
      return Plain<Int128, Int128>(column, arrow::decimal128(type.precision, type.scale));
    case Kind::kString:
      return Texts(column, arrow::large_utf8());
    case Kind::kBytes:
      return Texts(column, arrow::large_binary());
    case Kind::kGuid:
      return Spread<std::string_view>(column, arrow::extension::uuid(), [](std::string_view bytes) {
        return Load<std::array<char, 16>>(bytes.data());
      });
    case Kind::kTime:
      return Micros(column, arrow::time64(arrow::TimeUnit::MICRO));
    case Kind::kTimeSpan:
      return Micros(column, arrow::duration(arrow::TimeUnit::MICRO));
    case Kind::kDateTime:
      if (described.ticks_per_minute == 0) {
        return Ticks<kNanosPerSecond>(column, arrow::timestamp(arrow::TimeUnit::NANO));
      }
      return Micros(column, arrow::timestamp(arrow::TimeUnit::MICRO));
    case Kind::kDateTimeOffset:
      if (described.declared.starts_with("datetimeoffset")) return WithOffsets(column);
      return Micros(column, arrow::timestamp(arrow::TimeUnit::MICRO, "UTC"));
    default:
      return Plain<std::int64_t, std::int64_t>(column, arrow::int64());
  }
}

}  // namespace

Result<std::shared_ptr<arrow::RecordBatch>> ToArrow(const Batch& batch, const SqlColumns& columns) {
  arrow::FieldVector fields;
  arrow::ArrayDataVector arrays;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    arrays.push_back(HAUL_TRY(ToData(batch.columns[i], columns[i])));
    fields.push_back(arrow::field(fmt::format("c{}", i + 1), arrays.back()->type));
  }
  return arrow::RecordBatch::Make(arrow::schema(std::move(fields)),
                                  static_cast<std::int64_t>(batch.rows), std::move(arrays));
}

}  // namespace haul::embedded
