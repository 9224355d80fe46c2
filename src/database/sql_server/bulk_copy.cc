#include "database/sql_server/bulk_copy.h"

#include <algorithm>
#include <array>
#include <ranges>

#include "database/load/columns.h"
#include "database/sql_server/dialect.h"
#include "database/sql_server/quirks.h"

namespace haul::sql_server {
namespace {

using Size = std::int64_t;

/// With room for any value of a fixed type, which a driver may look at even so.
constexpr std::array<Size, 4> kNull = {SQL_NULL_DATA};

const SQLCHAR* Bytes(const void* memory) { return static_cast<const SQLCHAR*>(memory); }

}  // namespace

Result<std::unique_ptr<Loader>> BulkCopy::Start(odbc::Link& link, const BulkDriver& driver,
                                                const LoadTarget& target, const SqlColumns& all) {
  auto copy = std::make_unique<BulkCopy>(link, driver, target.batch_rows);
  std::u16string table = odbc::Utf16Of(SqlServerDialect().Quoted(target.table));
  HAUL_TRY(copy->Check(driver.init(copy->handle(), odbc::Wide(table), nullptr, nullptr,
                                   BCP_DIRECTION_IN) == SUCCEED));
  std::u16string hints = u"CHECK_CONSTRAINTS, FIRE_TRIGGERS";
  if (target.locks_table) hints += u", TABLOCK";
  if (driver.is_freetds) {
    hints += u", KEEP_NULLS";
  } else {
    constexpr int kKeepNulls = 5;
    HAUL_TRY(
        copy->Check(driver.control(copy->handle(), kKeepNulls, odbc::Attribute(1)) == SUCCEED));
  }
  HAUL_TRY(copy->Check(driver.control(copy->handle(), BCPHINTSW, hints.data()) == SUCCEED));
  if (std::ranges::any_of(target.columns, &SqlColumn::is_identity)) {
    HAUL_TRY(copy->Check(driver.control(copy->handle(), BCPKEEPIDENTITY, odbc::Attribute(1)) ==
                         SUCCEED));
  }
  HAUL_TRY(copy->Bind(target, all));
  return copy;
}

BulkCopy::~BulkCopy() {
  // Nothing else ends the stream. Its rows go with the transaction.
  if (is_sending_) driver_.done(handle());
}

Result<> BulkCopy::Bind(const LoadTarget& target, const SqlColumns& all) {
  const auto bind = [&](const void* bytes, int tds_type, int number) {
    return Check(driver_.bind(handle(), Bytes(bytes), sizeof(Size), SQL_VARLEN_DATA, nullptr, 0,
                              tds_type, number) == SUCCEED);
  };
  for (const auto& [index, column] : std::views::enumerate(all)) {
    HAUL_TRY(bind(kNull.data(), driver_.FormOf(column.type).tds_type, static_cast<int>(index) + 1));
  }
  for (const SqlColumn& column : target.columns) {
    const std::optional<std::size_t> index = FindColumn(all, column.name);
    if (!index) return Fail(SqlError("42S22", "the table has no column " + column.name));
    Slot& slot = slots_.emplace_back(static_cast<int>(*index) + 1, driver_.FormOf(column.type));
    HAUL_TRY(bind(slot.bytes.Resize(256), slot.form.tds_type, slot.number));
  }
  return {};
}

Result<> BulkCopy::Fill(Slot& slot, const odbc::Cell& cell) {
  if (cell && sizeof(Size) + cell->size() > slot.bytes.size()) {
    const char* larger = slot.bytes.Resize(2 * (sizeof(Size) + cell->size()));
    HAUL_TRY(Check(driver_.colptr(handle(), Bytes(larger), slot.number) == SUCCEED));
  }
  char* value = Put<Size>(slot.bytes.data(), cell ? std::ssize(*cell) : SQL_NULL_DATA);
  if (cell) std::ranges::copy(*cell, value);
  return {};
}

Result<> BulkCopy::Add(const Batch& batch) {
  for (auto&& [slot, column] : std::views::zip(slots_, batch.columns)) {
    slot.cells = slot.form.encode(column);
  }
  for (std::size_t row = 0; row < batch.rows; ++row) {
    if (batch_rows_ > 0 && rows_in_batch_ == batch_rows_) {
      HAUL_TRY(Check(driver_.batch(handle()) >= 0));
      rows_in_batch_ = 0;
    }
    for (Slot& slot : slots_) HAUL_TRY(Fill(slot, slot.cells[row]));
    is_sending_ = true;
    if (driver_.sendrow(handle()) != SUCCEED) return Check(false);
    ++rows_in_batch_;
  }
  return {};
}

Result<> BulkCopy::Finish() {
  if (!std::exchange(is_sending_, false)) return {};
  return Check(driver_.done(handle()) >= 0);
}

Result<> BulkCopy::Check(bool has_succeeded) const {
  const std::vector<odbc::Diagnostic> diagnostics = link_.Diagnose(link_.handle());
  if (has_succeeded && std::ranges::none_of(diagnostics, &odbc::Diagnostic::is_error)) return {};
  return Fail(odbc::ErrorOf(diagnostics));
}

bool IsBulkType(const SqlColumn& column) {
  const std::string_view type = TypeNameOf(column);
  const bool is_text_or_bytes =
      column.type.kind == Kind::kString || column.type.kind == Kind::kBytes;
  return !is_text_or_bytes || type.ends_with("char") || type.ends_with("binary");
}

}  // namespace haul::sql_server
