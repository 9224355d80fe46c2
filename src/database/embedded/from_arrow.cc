#include <arrow/array.h>
#include <arrow/extension/opaque.h>
#include <arrow/extension_type.h>
#include <fmt/format.h>

#include "base/text.h"
#include "database/connection.h"
#include "database/embedded/arrow_columns.h"
#include "types/arrow_types.h"
#include "types/calendar.h"
#include "types/nested_text.h"

namespace haul::embedded {
namespace {

using Id = arrow::Type;

Error Unreadable(const std::string& column, std::string_view what) {
  Error error =
      SqlError("", fmt::format("haul cannot read {}", what), "Cast it to text in a query.");
  error.code = "SqlDataTypeNotSupported";
  return error.Within("column " + Quote(column));
}

/// How a `datetimeoffset` is stored: DuckDB's own type forgets the offset.
bool HasOffset(const arrow::DataType& type) {
  return type.id() == Id::STRUCT && type.num_fields() == 2 && type.field(0)->name() == "utc" &&
         type.field(0)->type()->id() == Id::TIMESTAMP && type.field(1)->name() == "minutes" &&
         type.field(1)->type()->id() == Id::INT16;
}

std::optional<Type> TypeFor(const std::shared_ptr<arrow::DataType>& type) {
  if (const auto* opaque = dynamic_cast<const arrow::extension::OpaqueType*>(type.get())) {
    if (opaque->type_name() != "hugeint") return std::nullopt;
    return Type{.kind = Kind::kDecimal, .precision = 38};
  }
  const auto* extension = dynamic_cast<const arrow::ExtensionType*>(type.get());
  if (extension != nullptr && extension->extension_name() == "arrow.bool8") {
    return Type{.kind = Kind::kBoolean};
  }
  if (type->id() == Id::TIMESTAMP) return Type{.kind = Kind::kDateTime};
  if (type->id() == Id::INTERVAL_MONTH_DAY_NANO) return Type{.kind = Kind::kTimeSpan};
  if (HasOffset(*type)) return Type{.kind = Kind::kDateTimeOffset};
  Type plain = TypeOf(type);
  if (plain.kind != Kind::kNested) return plain;
  return NestingOf(plain) == Nesting::kNone ? std::nullopt : std::optional(Type());
}

/// Fills a buffer with the values that are not NULL.
class Gatherer {
 public:
  Gatherer(const arrow::Array& array, ColumnBuffer& buffer) : array_(array), buffer_(buffer) {}

  template <typename Read>
  Column Each(Read read) {
    using Value = decltype(read(0));
    const std::int64_t rows = array_.length();
    std::uint8_t* present = buffer_.present.Resize(static_cast<std::size_t>(rows));
    auto* values = buffer_.Start<Value>(buffer_.present.size());
    std::size_t count = 0;
    const bool is_full = array_.null_count() == 0;
    for (std::int64_t row = 0; row < rows; ++row) {
      present[row] = is_full || array_.IsValid(row) ? 1 : 0;
      if (present[row] != 0) values[count++] = read(row);
    }
    return buffer_.View(count);
  }

  template <typename From, typename To>
  Column Plain() {
    const char* from =
        array_.data()->GetValues<char>(1, array_.offset() * std::int64_t{sizeof(From)});
    return Each([from](std::int64_t row) {
      return static_cast<To>(Load<From>(from + row * std::int64_t{sizeof(From)}));
    });
  }

  /// Copies the text, as kernels read past its end.
  template <typename Read>
  Column Texts(Read read) {
    Column column = Each(read);
    std::size_t bytes = 0;
    for (const std::string_view text : column.values<std::string_view>()) bytes += text.size();
    char* to = buffer_.text.Allocate(bytes);
    auto* texts = reinterpret_cast<std::string_view*>(buffer_.values.data());
    for (std::string_view& text : std::span(texts, column.count)) {
      const char* start = to;
      to = std::ranges::copy(text, to).out;
      text = {start, to};
    }
    return column;
  }

 private:
  const arrow::Array& array_;
  ColumnBuffer& buffer_;
};

template <typename Concrete>
const Concrete& As(const arrow::Array& array) {
  return static_cast<const Concrete&>(array);
}

Result<Column> FromIntervals(const arrow::Array& array, const SqlColumn& column, Gatherer gather) {
  bool has_months = false;
  Column spans = gather.Each([&](std::int64_t row) {
    const auto interval = As<arrow::MonthDayNanoIntervalArray>(array).Value(row);
    has_months |= interval.months != 0;
    Moment span = FromTicks<kNanosPerSecond>(interval.nanoseconds);
    span.seconds += interval.days * kSecondsPerDay;
    return span;
  });
  if (has_months) return Fail(Unreadable(column.name, "an interval with months"));
  return spans;
}

Column FromOffsets(const arrow::StructArray& array, Gatherer gather) {
  const arrow::Array& utc = *array.field(0);
  const auto& minutes = As<arrow::Int16Array>(*array.field(1));
  return gather.Each([&](std::int64_t row) {
    Moment moment = MomentAt(utc, row);
    moment.offset_minutes = minutes.Value(row);
    return moment;
  });
}

Column FromNested(const std::shared_ptr<arrow::Array>& array, ColumnBuffer& buffer) {
  Column column = Gatherer(*array, buffer).Each([](std::int64_t row) { return row; });
  column.nested = array;
  std::vector<Flaw> none;
  NestedWriter()(column, buffer, none);
  return buffer.View(column.count);
}

}  // namespace

Result<SqlColumns> ColumnsOf(const arrow::Schema& schema) {
  SqlColumns columns;
  for (const auto& field : schema.fields()) {
    const std::optional<Type> type = TypeFor(field->type());
    if (!type) return Fail(Unreadable(field->name(), "the type " + field->type()->ToString()));
    SqlColumn& column = columns.emplace_back(field->name(), *type);
    if (type->storage() != Storage::kMoment) continue;
    const auto* timestamp = dynamic_cast<const arrow::TimestampType*>(field->type().get());
    const int digits = timestamp == nullptr ? 6 : 3 * timestamp->unit();
    column.ticks_per_minute = digits == 9 ? 0 : TicksPerMinute(digits);
  }
  return columns;
}

Result<Column> FromArrow(const std::shared_ptr<arrow::Array>& array, const SqlColumn& column,
                         ColumnBuffer& buffer) {
  Gatherer gather(*array, buffer);
  switch (array->type_id()) {
    case Id::EXTENSION:
      return FromArrow(As<arrow::ExtensionArray>(*array).storage(), column, buffer);
    case Id::INT8:
      return gather.Plain<std::int8_t, std::int64_t>();
    case Id::UINT8:
      return gather.Plain<std::uint8_t, std::int64_t>();
    case Id::INT16:
      return gather.Plain<std::int16_t, std::int64_t>();
    case Id::UINT16:
      return gather.Plain<std::uint16_t, std::int64_t>();
    case Id::INT32:
    case Id::DATE32:
      return gather.Plain<std::int32_t, std::int64_t>();
    case Id::UINT32:
      return gather.Plain<std::uint32_t, std::int64_t>();
    case Id::INT64:
    case Id::UINT64:
      return gather.Plain<std::int64_t, std::int64_t>();
    case Id::FLOAT:
      return gather.Plain<float, double>();
    case Id::DOUBLE:
      return gather.Plain<double, double>();
    case Id::DECIMAL128:
      if (column.type.storage() == Storage::kInt64) return gather.Plain<Int128, std::int64_t>();
      return gather.Plain<Int128, Int128>();
    case Id::FIXED_SIZE_BINARY:
      if (column.type.kind == Kind::kDecimal) return gather.Plain<Int128, Int128>();
      return gather.Texts(
          [&](std::int64_t row) { return As<arrow::FixedSizeBinaryArray>(*array).GetView(row); });
    case Id::STRING:
    case Id::BINARY:
      return gather.Texts(
          [&](std::int64_t row) { return As<arrow::BinaryArray>(*array).GetView(row); });
    case Id::DICTIONARY:
      return gather.Texts([&coded = As<arrow::DictionaryArray>(*array)](std::int64_t row) {
        return As<arrow::BinaryArray>(*coded.dictionary()).GetView(coded.GetValueIndex(row));
      });
    case Id::TIME64:
    case Id::TIMESTAMP:
      return gather.Each([&](std::int64_t row) { return MomentAt(*array, row); });
    case Id::INTERVAL_MONTH_DAY_NANO:
      return FromIntervals(*array, column, gather);
    default:
      if (HasOffset(*array->type())) return FromOffsets(As<arrow::StructArray>(*array), gather);
      return FromNested(array, buffer);
  }
}

}  // namespace haul::embedded
