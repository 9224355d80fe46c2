#include "database/sql_server/value_limits.h"

#include <fmt/format.h>
#include <simdutf.h>
#include <unicode/ucnv.h>
#include <unicode/uset.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "base/text.h"
#include "database/load/columns.h"
#include "database/sql_server/quirks.h"
#include "types/calendar.h"
#include "types/convert.h"

namespace haul::sql_server {
namespace {

/// Gives the place of the first present value that does not fit, or else their count.
using Search = std::function<std::size_t(const Column&)>;

template <typename Value, typename Fits>
Search FirstNot(Fits fits) {
  return [fits = std::move(fits)](const Column& column) {
    const std::span<const Value> values = column.values<Value>();
    return static_cast<std::size_t>(std::ranges::find_if_not(values, fits) - values.begin());
  };
}

template <typename Value>
Search Between(Int128 lowest, Int128 highest) {
  return FirstNot<Value>([=](Value value) { return value >= lowest && value <= highest; });
}

std::int64_t DayOf(int year, int month, int day) {
  return ClockReading{.year = year, .month = month, .day = day}.Days();
}

Search BetweenDays(std::int64_t first, std::int64_t last) {
  const auto fits = [=](std::int64_t seconds) {
    return seconds >= first * kSecondsPerDay && seconds < (last + 1) * kSecondsPerDay;
  };
  return FirstNot<Moment>([=](const Moment& moment) {
    return fits(moment.seconds) && fits(moment.seconds + moment.offset_minutes * 60L);
  });
}

Result<Search> InCodePage(int code_page, std::size_t most_bytes) {
  UErrorCode status = U_ZERO_ERROR;
  const std::shared_ptr<UConverter> converter(
      ucnv_open(fmt::format("windows-{}", code_page).c_str(), &status), ucnv_close);
  const std::shared_ptr<USet> characters(uset_openEmpty(), uset_close);
  ucnv_getUnicodeSet(converter.get(), characters.get(), UCNV_ROUNDTRIP_SET, &status);
  if (U_FAILURE(status) != 0) {
    return Fail(SqlError("HY000", fmt::format("haul does not know the code page {}", code_page),
                         "Make the column nvarchar."));
  }
  uset_freeze(characters.get());
  return FirstNot<std::string_view>([=](std::string_view text) {
    if (simdutf::validate_ascii(text.data(), text.size())) return true;
    const auto size = static_cast<std::int32_t>(text.size());
    if (uset_spanUTF8(characters.get(), text.data(), size, USET_SPAN_CONTAINED) < size)
      return false;
    if (most_bytes == 0 || text.size() <= most_bytes) return true;
    UErrorCode overflow = U_ZERO_ERROR;
    return std::cmp_less_equal(
        ucnv_fromAlgorithmic(converter.get(), UCNV_UTF8, nullptr, 0, text.data(), size, &overflow),
        most_bytes);
  });
}

/// Null if every value fits.
Search InRange(const SqlColumn& column) {
  const std::string_view type = TypeNameOf(column);
  const std::int64_t first_day = DayOf(1, 1, 1);
  const std::int64_t last_day = DayOf(9999, 12, 31);
  if (column.type.is_float()) return FirstNot<double>([](double x) { return std::isfinite(x); });
  if (type == "money") return Between<Int128>(INT64_MIN, INT64_MAX);
  if (type == "smallmoney") return Between<std::int64_t>(INT32_MIN, INT32_MAX);
  if (type == "date") return Between<std::int64_t>(first_day, last_day);
  if (type == "smalldatetime") return BetweenDays(DayOf(1900, 1, 1), DayOf(2079, 6, 6));
  if (type == "datetime") return BetweenDays(DayOf(1753, 1, 1), last_day);
  if (type == "datetime2" || type == "datetimeoffset") return BetweenDays(first_day, last_day);
  return nullptr;
}

struct Limit {
  [[nodiscard]] Result<> Check(const Column& values) const {
    if (values.has_nulls() && !column.is_nullable) {
      return Fail(
          SqlError("23000", fmt::format("the column {} takes no NULL", Quote(column.name))));
    }
    const std::size_t misfit = search ? search(values) : values.count;
    if (misfit == values.count) return {};
    ColumnBuffer scratch;
    return Fail(
        SqlError("22000",
                 fmt::format("{} does not fit the column {}, which is {}{}",
                             Quote(ValueText(column.type, values, misfit, scratch)),
                             Quote(column.name), column.declared,
                             code_page == 0 ? "" : fmt::format(" in code page {}", code_page)),
                 code_page == 0 ? "" : "Make the column nvarchar."));
  }

  SqlColumn column;
  int code_page = 0;
  Search search;
};

class CheckedLoader final : public Loader {
 public:
  CheckedLoader(std::unique_ptr<Loader> loader, std::vector<Limit> limits)
      : loader_(std::move(loader)), limits_(std::move(limits)) {}

  Result<> Add(const Batch& batch) override {
    for (const auto& [limit, values] : std::views::zip(limits_, batch.columns)) {
      HAUL_TRY(limit.Check(values));
    }
    return loader_->Add(batch);
  }

  Result<> Finish() override { return loader_->Finish(); }

 private:
  std::unique_ptr<Loader> loader_;
  std::vector<Limit> limits_;
};

}  // namespace

Result<std::unique_ptr<Loader>> WithinLimits(std::unique_ptr<Loader> loader,
                                             const SqlColumns& columns, const CatalogTable& table) {
  std::vector<Limit> limits;
  for (const SqlColumn& column : columns) {
    Limit& limit = limits.emplace_back(column);
    if (const std::optional<std::size_t> index = FindColumn(table.table.columns, column.name)) {
      limit.column.is_nullable = table.table.columns[*index].is_nullable;
      limit.code_page = table.code_pages[*index];
    }
    limit.search = limit.code_page == 0 ? InRange(column)
                                        : HAUL_TRY(InCodePage(limit.code_page, column.length));
  }
  return std::make_unique<CheckedLoader>(std::move(loader), std::move(limits));
}

}  // namespace haul::sql_server
