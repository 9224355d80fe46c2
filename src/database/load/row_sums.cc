#include "database/load/row_sums.h"

#include <algorithm>

#include "database/load/fit.h"
#include "database/query.h"
#include "database/recast.h"
#include "types/checksum_difference.h"

namespace haul {
namespace {

Schema Checked(SqlColumns columns) {
  std::erase_if(columns, std::mem_fn(&SqlColumn::is_respelt));
  return SchemaOf(columns);
}

}  // namespace

RowSums::RowSums(SqlColumns columns)
    : columns_(std::move(columns)),
      schema_(SchemaOf(columns_)),
      checked_(Checked(columns_)),
      summer_(checked_, false) {}

void RowSums::Add(const Batch& batch, Checksums& sums) {
  subset_.rows = batch.rows;
  subset_.columns.clear();
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    if (!columns_[i].is_respelt) subset_.columns.push_back(batch.columns[i]);
  }
  summer_.Add(subset_, sums);
}

void RowSums::ForEachRow(Batch batch, const std::function<void(std::uint64_t)>& take) {
  for (Batch row; batch.rows > 0;) {
    SplitOff(1, schema_, batch, row);
    Checksums sums;
    Add(row, sums);
    take(sums.whole_rows);
  }
}

Result<> RowSums::Scan(Connection& connection, const std::string& query,
                       const std::function<void(const Batch&)>& take) const {
  const std::unique_ptr<Results> results = HAUL_TRY(connection.Run(query));
  const SqlColumns& given = *HAUL_TRY(results->NextResult());
  struct Lane {
    Recast recast;
    Kernel unpad;
    ColumnBuffer unpadded;
  };
  std::vector<Lane> lanes;
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    const SqlColumn& column = columns_[i];
    lanes.emplace_back(Recast(column.name, given[i].type, column.type),
                       column.is_padded ? FitterFor(column) : nullptr);
  }
  std::vector<Flaw> flaws;  // The checksums will show them.
  for (Batch batch; HAUL_TRY(results->Next(batch)); flaws.clear()) {
    Batch same = batch;
    for (std::size_t i = 0; i < lanes.size(); ++i) {
      Column& column = same.columns[i] = HAUL_TRY(lanes[i].recast(batch.columns[i]));
      if (!lanes[i].unpad) continue;
      lanes[i].unpad(column, lanes[i].unpadded, flaws);
      column.data = lanes[i].unpadded.values.data();
    }
    take(same);
  }
  HAUL_TRY(Drain(*results));
  return {};
}

Result<Checksums> RowSums::OfQuery(Connection& connection, const std::string& query) {
  Checksums sums;
  HAUL_TRY(Scan(connection, query, [&](const Batch& batch) { Add(batch, sums); }));
  return sums;
}

Result<> RowSums::Compare(Checksums written, Checksums read) const {
  written.columns.resize(checked_.size());
  read.columns.resize(checked_.size());
  const std::string difference = DifferenceOf(written, read, checked_);
  if (difference.empty()) return {};
  return Fail({.fault = Fault::kInconsistent,
               .code = "DataConsistencyValidationFailed",
               .message = difference,
               .remedy = "The load was not committed. Does a trigger change the rows?"});
}

Checksums Gain(const Checksums& before, Checksums after) {
  after.rows -= before.rows;
  after.whole_rows -= before.whole_rows;
  after.columns.resize(std::max(after.columns.size(), before.columns.size()));
  for (std::size_t i = 0; i < before.columns.size(); ++i) after.columns[i] -= before.columns[i];
  return after;
}

}  // namespace haul
