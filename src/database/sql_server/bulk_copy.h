#pragma once

#include <memory>
#include <vector>

#include "database/connection.h"
#include "database/odbc/link.h"
#include "database/sql_server/bulk_driver.h"

namespace haul::sql_server {

/// One INSERT BULK. Both drivers send every column that takes values, so those of the table that
/// the target lacks get NULL.
class BulkCopy final : public Loader {
 public:
  /// `all` are the table's columns, in order. All but it must outlive the loader.
  static Result<std::unique_ptr<Loader>> Start(odbc::Link& link, const BulkDriver& driver,
                                               const LoadTarget& target, const SqlColumns& all);

  BulkCopy(odbc::Link& link, const BulkDriver& driver, std::int64_t batch_rows)
      : link_(link), driver_(driver), batch_rows_(batch_rows) {}
  ~BulkCopy() override;
  BulkCopy(const BulkCopy&) = delete;
  BulkCopy& operator=(const BulkCopy&) = delete;

  Result<> Add(const Batch& batch) override;
  Result<> Finish() override;

 private:
  struct Slot {
    int number;  ///< Of its column in the table, from 1.
    BulkForm form;
    Buffer bytes;  ///< What the driver reads: a size, and then the value.
    std::span<const odbc::Cell> cells;
  };

  Result<> Bind(const LoadTarget& target, const SqlColumns& all);
  Result<> Fill(Slot& slot, const odbc::Cell& cell);
  [[nodiscard]] Result<> Check(bool has_succeeded) const;
  [[nodiscard]] SQLHDBC handle() const { return link_.handle().get(); }

  odbc::Link& link_;
  const BulkDriver& driver_;
  std::int64_t batch_rows_;
  std::vector<Slot> slots_;
  std::int64_t rows_in_batch_ = 0;
  bool is_sending_ = false;
};

/// Whether bulk copy takes values of this column's type from either driver.
bool IsBulkType(const SqlColumn& column);

}  // namespace haul::sql_server
