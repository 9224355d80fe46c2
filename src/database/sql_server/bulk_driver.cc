#include "database/sql_server/bulk_driver.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>

#include "database/connection.h"
#include "database/sql_server/quirks.h"
#include "types/calendar.h"

namespace haul::sql_server {
namespace {

constexpr int kDateTimeOffset = 0x2B;
constexpr int kUnicode = 0xEF;

/// FreeTDS's DBDATETIMEALL. As text, it would refuse an offset.
struct TdsMoment {
  std::uint64_t ticks;  ///< Of 100 ns since midnight, in UTC.
  std::int32_t days;    ///< Since 1900.
  std::int16_t offset_minutes;
  std::uint16_t flags = 0xE007;  ///< It has all three parts, and seven digits.
};

char* PutMoment(const Moment& moment, char* to) {
  constexpr std::int64_t kDaysTo1970 = 25'567;
  const std::int64_t days = FloorDivide(moment.seconds, kSecondsPerDay);
  const std::int64_t ticks =
      (moment.seconds - days * kSecondsPerDay) * 10'000'000 + moment.nanos / 100;
  return Put(to, TdsMoment{.ticks = static_cast<std::uint64_t>(ticks),
                           .days = static_cast<std::int32_t>(days + kDaysTo1970),
                           .offset_minutes = static_cast<std::int16_t>(moment.offset_minutes)});
}

/// U+0080 to U+009F: Windows keeps the gaps of its code pages so, and iconv has none for them.
bool HasControlCode(std::string_view text) {
  for (std::size_t at = 0; (at = text.find('\xC2', at)) != std::string_view::npos;) {
    if (static_cast<unsigned char>(text[++at]) < 0xA0) return true;
  }
  return false;
}

}  // namespace

BulkDriver BulkDriver::OfFreeTds() {
  return {.is_freetds = true,
          .init = bcp_initW,
          .control = bcp_control,
          .bind = bcp_bind,
          .colptr = bcp_colptr,
          .sendrow = bcp_sendrow,
          .batch = bcp_batch,
          .done = bcp_done};
}

Result<BulkDriver> BulkDriver::OfMicrosoft(const std::string& library) {
  void* loaded = dlopen(library.c_str(), RTLD_NOW | RTLD_NODELETE);
  const auto find = [&]<typename Function>(Function*& function, const char* name) {
    if (loaded != nullptr) function = reinterpret_cast<Function*>(dlsym(loaded, name));
    return function != nullptr;
  };
  BulkDriver driver;
  if (find(driver.init, "bcp_initW") && find(driver.control, "bcp_control") &&
      find(driver.bind, "bcp_bind") && find(driver.colptr, "bcp_colptr") &&
      find(driver.sendrow, "bcp_sendrow") && find(driver.batch, "bcp_batch") &&
      find(driver.done, "bcp_done")) {
    return driver;
  }
  return Fail(SqlError("IM003", fmt::format("{} cannot be loaded, or has no bulk copy", library),
                       "Install it again, or set HAUL_SQL_SERVER_DRIVER=freetds."));
}

bool BulkDriver::Takes(const SqlColumn& column, const Column& values) const {
  const Kind kind = column.type.kind;
  if (!is_freetds || (kind != Kind::kString && kind != Kind::kBytes)) return true;
  // FreeTDS converts each value into 4,096 bytes, and writes past them. Text may double.
  const std::size_t longest = kind == Kind::kBytes ? 4096 : 2048;
  const bool is_narrow = kind == Kind::kString && !TypeNameOf(column).starts_with('n');
  return std::ranges::none_of(values.values<std::string_view>(), [&](std::string_view value) {
    return value.size() > longest || (is_narrow && HasControlCode(value));
  });
}

BulkForm BulkDriver::FormOf(const Type& type) const {
  if (type.kind == Kind::kBoolean || type.is_integer()) {
    return {.tds_type = BCP_TYPE_SQLINT8, .encode = {type, SQL_C_SBIGINT}};
  }
  if (type.is_float()) return {.tds_type = BCP_TYPE_SQLFLT8, .encode = {type, SQL_C_DOUBLE}};
  if (type.kind == Kind::kBytes)
    return {.tds_type = BCP_TYPE_SQLBINARY, .encode = {type, SQL_C_BINARY}};
  if (!is_freetds && type.kind == Kind::kString)
    return {.tds_type = kUnicode, .encode = {type, SQL_C_WCHAR}};
  if (is_freetds && type.storage() == Storage::kMoment) {
    return {.tds_type = kDateTimeOffset,
            .encode = odbc::Encoder(EachToText<Moment>(sizeof(TdsMoment), PutMoment))};
  }
  if (is_freetds && type.kind == Kind::kDate) {
    const auto put = [](std::int64_t days, char* to) {
      return PutMoment({.seconds = days * kSecondsPerDay}, to);
    };
    return {.tds_type = kDateTimeOffset,
            .encode = odbc::Encoder(EachToText<std::int64_t>(sizeof(TdsMoment), put))};
  }
  return {.tds_type = BCP_TYPE_SQLCHAR, .encode = {type, SQL_C_CHAR}};
}

}  // namespace haul::sql_server
