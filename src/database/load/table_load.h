#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "database/load/interim.h"
#include "database/packed_batch.h"

namespace haul {

/// One load of a table, which is all or nothing: destroying it before Commit() rolls it back.
///
///     Begin   Prepare   Add, Add, ... or Fill   Apply   Verify   Commit
class TableLoad {
 public:
  struct Options {
    bool verifies = false;

    /// With it, rows that the server refuses are skipped. They count from 0, as they were added.
    RowRefusal refuse;

    bool may_be_repeat = false;  ///< So that IsRepeat() can tell.
    bool is_filled = false;      ///< By Fill(), not by Add().
  };

  /// Loads `columns` of `table` by statements of its own, and returns how many rows it loaded.
  using Filler = std::function<Result<std::int64_t>(Connection&, const LoadTarget& table)>;

  /// The sink must outlive it.
  static Result<std::unique_ptr<TableLoad>> Begin(const DatabaseSink& sink, Options options,
                                                  const Cancellation& cancellation);

  TableLoad(const DatabaseSink& sink, Options options, std::unique_ptr<Session> session);

  /// The table as Prepare() will find it. Only one who needs that to name its fields calls this.
  Result<std::optional<SqlTable>> LookAtTable();

  /// Runs `preCopyScript` unless that must wait, and creates the table if it may. Returns the
  /// column that each field goes to. Without fields, the load has no rows.
  Result<SqlColumns> Prepare(const Schema& schema);

  /// Batches of those columns, from Pack(), whose values FitterFor() has passed.
  Result<> Add(const Buffer& packed);

  /// Notes rows that Fill() will load, for Verify() and IsRepeat(). Returns them, until the next
  /// call.
  std::span<const Batch> Expect(const Buffer& packed);

  Result<std::int64_t> Fill(const Filler& fill);

  /// Ends the rows, and takes them from the interim table if there is one.
  Result<> Apply();

  /// Reads the rows back, and returns their checksums. Fails with kInconsistent.
  Result<Checksums> Verify();

  /// Whether the table had all these rows before this load.
  Result<bool> IsRepeat();

  /// `scripts_after` run before the commit, unless the dialect could not undo them.
  Result<> Commit();

  /// For statements before the first row. Where the dialect cannot roll back definitions, no
  /// transaction is open until then.
  [[nodiscard]] Session& session() const { return *session_; }

  [[nodiscard]] const SqlTable& table() const { return table_; }
  [[nodiscard]] RowSums& sums() { return *sums_; }
  [[nodiscard]] const Interim::Figures& figures() const { return figures_; }
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  /// Makes calls to the connection, and places their errors.
  template <typename Calls>
  auto Watch(const Calls& calls, const TimeLimit& limit = {}) -> decltype(calls());

  Result<> Open();
  Result<bool> MustScriptComeFirst();
  Result<> BeginTransaction();
  Result<> RunScript(const std::string& script);
  Result<> RunScripts();
  Result<> FindTable(const Schema& schema);
  [[nodiscard]] bool HasLastingScriptToRun() const;
  Result<> ChooseWay();
  Result<> EnterTarget();
  Result<> StartRows();
  Result<> Send(Loader& loader, const Batch& batch, std::int64_t first_row);
  Result<> SendRange(std::span<const Batch> batches, RowRange rows);
  void Count(const Batch& batch);
  Result<> ApplyInterim(Interim& interim);
  [[nodiscard]] const LoadTarget& destination() const;
  [[nodiscard]] std::string TableQuery() const;

  const DatabaseSink& sink_;
  const Options options_;
  std::unique_ptr<Session> session_;
  Connection& connection_;
  const Dialect& dialect_;

  SqlTable table_;
  LoadTarget target_;
  Schema schema_;
  std::unique_ptr<Unpacker> unpacker_;
  std::unique_ptr<RowSums> sums_;
  std::unique_ptr<Interim> interim_;
  std::unique_ptr<Loader> loader_;
  bool has_run_script_ = false;
  bool is_in_transaction_ = false;
  bool has_started_rows_ = false;
  bool sifts_ = false;

  std::int64_t rows_ = 0;
  Array<std::int64_t> numbers_;
  std::vector<std::uint8_t> all_present_;
  Checksums sent_;
  Checksums before_;
  std::unordered_map<std::uint64_t, std::int64_t> row_counts_;  // By checksum, for IsRepeat().
  Interim::Figures figures_;
  std::vector<std::string> warnings_;
};

}  // namespace haul
