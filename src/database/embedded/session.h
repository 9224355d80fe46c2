#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "database/embedded/database_file.h"
#include "database/query.h"

namespace haul::embedded {

/// A connection to the file, and its transaction.
///
/// A transaction takes its turn to write only when it first needs to, so that one which reads holds
/// nobody up. A statement that fails undoes it all, as DuckDB has no savepoints. It is then
/// *doomed*: it can still read, and must be rolled back.
class Session {
 public:
  static Result<std::unique_ptr<Session>> Open(std::shared_ptr<DatabaseFile> file);

  Session(std::shared_ptr<DatabaseFile> file, std::unique_ptr<DuckConnection> duck)
      : file_(std::move(file)), duck_(std::move(duck)) {}
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() { Rollback(); }

  [[nodiscard]] DatabaseFile& file() const { return *file_; }

  Result<std::shared_ptr<arrow::RecordBatchReader>> Query(const std::string& sql);
  Result<std::shared_ptr<arrow::RecordBatch>> Fetch(arrow::RecordBatchReader& reader);
  Result<std::int64_t> Execute(const std::string& sql);
  Result<> Insert(const std::string& sql, arrow::RecordBatchVector rows);

  /// Values as DuckDB spells them.
  Result<std::vector<TextRow>> Texts(const std::string& query);
  Result<> EachText(const std::string& query, const std::function<void(TextRow)>& take);

  /// Transactions nest, and only the outermost commits.
  Result<> Begin();

  /// For a source, whose sink may be waiting for its turn: what it changes commits at once.
  Result<> BeginReading();

  Result<> Commit();
  void Rollback();
  void Abandon();  ///< Leaves the innermost, and dooms those around it.
  [[nodiscard]] int depth() const { return depth_; }
  [[nodiscard]] bool is_doomed() const { return is_doomed_; }

  /// Waits until no other transaction writes. After that, this one sees all that has committed.
  Result<> TakeTurn();

  /// Does all of `work` or none. It need not wait if it changes only temporary tables.
  Result<> Change(bool is_temporary, const std::function<Result<>()>& work);

  /// Tells other connections, once this commits, that definitions have changed.
  void NoteDefinition() { has_defined_ = true; }

  /// Changes whenever the definitions that this connection sees may have, but by its own doing.
  [[nodiscard]] std::int64_t CatalogVersion();

  /// Makes all calls fail, until Resume().
  void Interrupt();
  void Resume() { is_interrupted_ = false; }
  [[nodiscard]] Result<> CheckInterrupt() const;

 private:
  template <typename T>
  Result<T> Watch(Result<T> result);
  Result<> Finish();
  Result<> Restart(bool waits_for_turn);
  void Doom();
  void Undo();
  void EndTurn();

  std::shared_ptr<DatabaseFile> file_;
  std::unique_ptr<DuckConnection> duck_;
  std::atomic<bool> is_interrupted_ = false;
  int depth_ = 0;
  bool is_doomed_ = false;
  bool is_reading_ = false;
  bool has_turn_ = false;
  bool has_defined_ = false;
  std::int64_t others_version_ = 0;  // Of the file's catalog, when the transaction began.
  std::int64_t own_versions_ = 0;    // Those that this connection has committed.
  std::int64_t undone_definitions_ = 0;
};

}  // namespace haul::embedded
