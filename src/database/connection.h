#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "database/dialect.h"
#include "types/column.h"

namespace haul {

struct Parameter {
  std::string name;  ///< Without `@`.
  Kind kind = Kind::kString;

  /// NULL if absent. Else as ValueText() spells the kind, but that a Boolean is `1` or `0`.
  std::optional<std::string> value;
  bool is_output = false;  ///< Too, that is: it still has its value going in.
  std::size_t size = 0;    ///< Of an output's text, if it is given.
};

using Parameters = std::vector<Parameter>;

/// What a statement did, beside giving rows.
struct Aftermath {
  std::int64_t rows_affected = 0;
  Parameters outputs;
  std::vector<std::string> messages;  ///< Of PRINT or RAISE NOTICE.
};

/// The results of a statement, as they come. Destroying it before the end abandons the statement,
/// after which the connection is good only for closing.
class Results {
 public:
  virtual ~Results() = default;

  /// Moves to the next result that has columns, past any unread rows. Null once all has run.
  virtual Result<const SqlColumns*> NextResult() = 0;

  /// Gives some rows, of about 256 KiB at most, valid until the next call. False after the last.
  virtual Result<bool> Next(Batch& batch) = 0;

  /// Complete once NextResult() has given null.
  [[nodiscard]] virtual Aftermath aftermath() const = 0;
};

/// Takes rows to the server by its fastest way, in the connection's transaction.
///
/// A row that the server refuses makes either method fail with kBadData. After a failure the loader
/// can only be destroyed; then the connection can roll back, wholly or to a savepoint, and go on.
class Loader {
 public:
  virtual ~Loader() = default;

  /// The values have the types of the columns, and fit their lengths and ticks.
  virtual Result<> Add(const Batch& batch) = 0;
  virtual Result<> Finish() = 0;
};

/// A stored procedure that takes rows in a table-valued parameter.
struct RowProcedure {
  SqlName name;
  SqlName table_type;
  std::string parameter;
  Parameters others;
};

struct LoadTarget {
  SqlName table;
  SqlColumns columns;           ///< Those that get values. The others take their defaults.
  std::int64_t batch_rows = 0;  ///< For each statement or call, if the user has said so.
  bool locks_table = false;

  /// In place of `table`. Then `columns` are some of its table type's, and the others are NULL.
  const RowProcedure* procedure = nullptr;
};

/// A physical part of a table: `SELECT * FROM {from} WHERE {condition}`.
struct Partition {
  std::string name;
  std::string from;
  std::string condition = "1 = 1";
};

enum class Isolation : std::uint8_t {
  kDefault,
  kReadUncommitted,
  kReadCommitted,
  kRepeatableRead,
  kSerializable,
  kSnapshot,
};

/// One connection, used by one thread at a time, with at most one Results or Loader alive. Outside
/// Begin() and Commit(), each statement commits. Closing it rolls back.
///
/// Failures are made by SqlError(). Calls may block for ever, but for Interrupt().
class Connection {
 public:
  virtual ~Connection() = default;

  [[nodiscard]] virtual const Dialect& dialect() const = 0;

  /// One statement that haul wrote in dialect().
  virtual Result<std::unique_ptr<Results>> Run(const std::string& sql) = 0;

  /// A user's text: any number of statements, with parameters as that server's users write them.
  virtual Result<std::unique_ptr<Results>> RunScript(const std::string& sql,
                                                     const Parameters& parameters) = 0;

  virtual Result<std::unique_ptr<Results>> Call(const SqlName& procedure,
                                                const Parameters& parameters) = 0;

  /// Nothing if there is no such table or view. That does no harm to a transaction.
  virtual Result<std::optional<SqlTable>> Describe(const SqlName& table) = 0;

  /// Enforces the table's constraints, fires its triggers and keeps the values of an identity.
  virtual Result<std::unique_ptr<Loader>> Load(const LoadTarget& target) = 0;

  /// `snapshot` is from ShareSnapshot(), or empty.
  virtual Result<> Begin(Isolation isolation, const std::string& snapshot) = 0;
  virtual Result<> Commit() = 0;
  virtual Result<> Rollback() = 0;

  /// Makes the call that is running fail soon. Any thread may call this, more than once.
  virtual void Interrupt() = 0;

  // What only some servers have.

  /// Whether a user's script has left the transaction open, as far as the server tells.
  virtual Result<bool> IsInTransaction() { return true; }

  /// Lets other connections see what this transaction does. Empty if the server cannot.
  virtual Result<std::string> ShareSnapshot() { return ""; }

  /// None if the table is not partitioned.
  virtual Result<std::vector<Partition>> Partitions(const SqlName& /*table*/) { return {}; }

  /// The columns of a procedure's table type. Nothing if there is no such type.
  virtual Result<std::optional<SqlTable>> DescribeType(const SqlName& /*type*/) {
    return std::nullopt;
  }
};

/// By SQLSTATE: kBadData for a row that is refused (22, 23, 44), kDenied for a login (28) or a
/// permission (42501), and else kIo.
Error SqlError(std::string_view state, std::string_view message, std::string remedy = {});

}  // namespace haul
