#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "database/load/row_sums.h"
#include "database/load/sift.h"
#include "database/load/sink.h"

namespace haul {

/// Holds a load's rows on the server, each with its number, until statements take them to the
/// target: for an upsert, or where the target must not be touched before all have come.
class Interim {
 public:
  using Figures = std::map<std::string, std::int64_t>;

  /// `columns` are those of `table` that get values. Only if it `keeps_order` are rows numbered.
  Interim(Connection& connection, const DatabaseSink& sink, SqlTable table, SqlColumns columns,
          bool keeps_order);

  /// With `is_indexed`, parts of it are quick to find.
  Result<> Create(bool is_indexed);

  /// Its rows then come with their numbers, and are applied all at once.
  [[nodiscard]] bool has_changes() const { return sink_.upsert && sink_.upsert->has_changes; }

  /// The load's columns, and then the rows' changes, if any, and numbers.
  [[nodiscard]] const LoadTarget& target() const { return own_; }
  [[nodiscard]] std::string RowsQuery() const;

  /// For an upsert, leaves only the last row of each key.
  Result<> Supersede(Figures& figures);

  /// Takes out the rows that the target would refuse, for a server that cannot try them.
  Result<> ScreenNulls(const RowRefusal& refuse);
  Result<> ScreenKeys(const RowRefusal& refuse);

  /// Fails if it can tell that the target would refuse a row, even if it were empty.
  Result<> CheckFitsEmptyTable();

  /// Updates and inserts: all rows, or some.
  Result<> Apply(std::optional<RowRange> rows, Figures& figures);
  Result<> Forget(std::int64_t row);

  /// After an upsert, compares each row with the target's of that key.
  Result<> CheckMatches(RowSums& sums);

  /// Only a real table needs this.
  Result<> Drop();

 private:
  Result<> FindKeys(const Upsert& upsert);
  Result<> CreateTable(const std::string& name, const std::string& columns);
  Result<std::int64_t> Remove(const std::string& numbers_query);
  Result<> Refuse(const std::string& numbers_query, const std::string& why,
                  const RowRefusal& refuse);
  Result<> ScreenRepeats(const SqlColumns& key, const RowRefusal& refuse);
  [[nodiscard]] SqlColumns ColumnsNamed(const std::vector<std::string>& names) const;
  /// Deletes, then updates, upserts and inserts.
  Result<> ApplyChanges(Figures& figures);
  Result<std::int64_t> Update(const std::string& range);
  Result<std::int64_t> Insert(const std::string& range);

  /// The numbers of all rows but the first of each value of `columns`, in that order of numbers.
  [[nodiscard]] std::string Repeats(const SqlColumns& columns, std::string_view order,
                                    const std::string& filter) const;
  [[nodiscard]] std::string Asks(Change change) const;
  [[nodiscard]] std::string HasTwin(const std::string& match) const;
  [[nodiscard]] bool IsUpdated(const SqlColumn& column) const;

  Connection& connection_;
  const Dialect& dialect_;
  const DatabaseSink& sink_;
  const SqlTable table_;
  const SqlColumns columns_;
  const bool keeps_order_;
  const bool is_real_;
  LoadTarget own_;
  std::string name_;  // Here and below: in quotes.
  std::string left_out_;
  std::string target_;
  std::string number_;
  SqlColumns keys_;
  std::string match_;          // Of `t` in the target and `i` here.
  std::string match_by_name_;  // With the target's own name for `t`.
};

}  // namespace haul
