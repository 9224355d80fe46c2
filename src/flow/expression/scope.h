#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "flow/expression/environment.h"
#include "flow/expression/term.h"
#include "flow/script/syntax.h"

namespace haul::flow {

struct NamedTerm {
  std::string name;
  Term term;
  std::string origin;  ///< The step that made or last changed the column.
  bool is_drifted = false;
};

/// The rows of a cache sink.
struct CachedRows {
  std::string table;  ///< What follows FROM. The terms and the ordinal are its columns.
  std::vector<NamedTerm> columns;
  std::vector<Term> keys;
  std::string ordinal;
};

enum class RowTest : std::uint8_t {
  kInsert,
  kUpdate,
  kUpsert,
  kDelete,
  kIgnore,
  kMatch,
  kError,
};

/// The parts of an OVER clause. Each may be empty but the frame.
struct WindowClause {
  std::string partition;  ///< "a, b"
  std::string order;      ///< "c DESC NULLS LAST". The ordinal is added where ties matter.
  std::string frame;      ///< "ROWS BETWEEN ... AND ..."
};

/// What the names in an expression mean. As it stands it has no rows, as for a parameter's value;
/// a step overrides what it has.
class ExpressionScope {
 public:
  explicit ExpressionScope(Environment& environment) : environment_(&environment) {}
  virtual ~ExpressionScope() = default;

  [[nodiscard]] Environment& environment() const { return *environment_; }

  /// The step's name, under which failed conversions are counted.
  [[nodiscard]] virtual std::string StepName() const { return {}; }

  /// A kColumn. In a pattern also `name`, `type`, `position`, `stream` and `origin`, as constants.
  virtual Result<Term> FindColumn(const Syntax& reference);
  virtual Result<Term> FindParameter(const Syntax& reference);
  /// A kMatched: `$$`, `$0`, `$1`...
  virtual Result<Term> FindMatched(const Syntax& reference);
  virtual Result<CachedRows> FindCache(const Syntax& call);

  /// For `byName` and its kin: the columns in order, drifted ones too; those that came through
  /// `stream`, unless that is empty. Nothing in a rehearsal, where more may drift in.
  virtual Result<std::optional<std::vector<NamedTerm>>> ListColumns(const Syntax& call,
                                                                    std::string_view stream);

  /// A boolean that is never NULL. `input` counts the step's inputs from 1.
  virtual Result<Term> TestRow(const Syntax& call, RowTest test, int input);
  /// A map from the id of each assertion that the row has failed to its text. Never NULL.
  virtual Result<Term> FailedAssertions(const Syntax& call);
  /// Repeats the row for each item of an array, and gives the item.
  virtual Result<Term> Unfold(const Syntax& call, const Term& array);

  /// Whether aggregates are allowed, and columns only inside them. Not so in a window.
  [[nodiscard]] virtual bool IsAggregating() const { return false; }
  [[nodiscard]] virtual std::optional<WindowClause> Window() const { return std::nullopt; }

  /// The SQL of a BIGINT that is unique and orders the rows. Asked only where it is needed.
  virtual Result<std::string> Ordinal(const Syntax& call);

 protected:
  ExpressionScope(const ExpressionScope&) = default;
  ExpressionScope& operator=(const ExpressionScope&) = default;

 private:
  Environment* environment_;
};

}  // namespace haul::flow
