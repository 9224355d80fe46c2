#pragma once

// Compiles a script to SQL for DuckDB, against the real columns of its sources.

#include <nlohmann/json.hpp>

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/json.h"
#include "flow/expression/environment.h"
#include "flow/script/syntax.h"
#include "flow/steps/relation.h"

namespace haul::flow {

struct DeclaredColumn {
  std::string name;
  FlowType type;
  std::string format;  ///< A Java pattern, if one follows the type.
};

/// A source or a sink, as the script has it.
struct EndStep {
  std::string name;
  std::string where;  ///< For errors and Nodes: "step Orders".
  /// An object of its options' values, without those that the compiler applies. Dates and
  /// timestamps are ISO 8601 text. In a rehearsal, what a run decides is an Unknown().
  ///
  /// For a source the compiler applies allowSchemaDrift, validateSchema, limit,
  /// inferDriftedColumnTypes, preferredIntegralType, preferredFractionalType, dateFormats,
  /// timestampFormats and booleanFormat; for a sink, skipDuplicateMapInputs and
  /// skipDuplicateMapOutputs.
  Json options = Json::object();
  std::vector<DeclaredColumn> declared;  ///< A source's `output(...)`, a sink's `input(...)`.
};

/// What a source really holds. The compiler fits it to the projection.
struct SourceRows {
  struct Field {
    std::string name;
    std::string sql;  ///< An expression on `from`.
    FlowType type;
    bool is_added = false;  ///< By rowUrlColumn or partitionRootPath, and so never drifted.
  };

  std::string from;  ///< What may follow FROM. It is read at most once.
  std::vector<Field> fields;
  /// An expression on `from`: a BIGINT that rises, with gaps or without, through the files and
  /// their rows. It is selected only by flows that can see the order.
  std::string ordinal;
  bool is_headless = false;  ///< The projection then names the fields by position.
  bool is_untyped = false;   ///< Its format has only text, so types may be inferred.
};

/// `partitionBy(method, count, columns...)` on a sink.
struct Partitioning {
  std::string method;                 ///< As written: hash, roundRobin, key...; empty for none.
  std::optional<std::int64_t> count;  ///< Absent if only a run knows it.
  /// Columns of the sink's SQL, which need not be among those written. One that is computed has no
  /// name.
  std::vector<StreamColumn> columns;
};

struct SinkRows {
  EndStep step;
  Relation rows;  ///< After mapColumn. No two of its columns have the same name.
  Partitioning partitioning;
  /// What rowUrlColumn or rowFolderUrlColumn names, whether mapColumn keeps it or not.
  std::optional<StreamColumn> path_column;
  /// `store: 'cache'`. Its rows are already spooled, and expressions have had them; all that is
  /// left to do is `output: true`.
  bool is_cache = false;
};

/// What the compiler needs of whoever runs or checks the flow.
class Host {
 public:
  virtual ~Host() = default;

  /// A rehearsal is never asked to Spool() or Query(), and ignores what Open() returns.
  [[nodiscard]] virtual bool IsRehearsal() const = 0;

  /// A run opens only the sources that lead to a sink, each once.
  virtual Result<SourceRows> Open(const EndStep& source) = 0;

  /// Runs `select` now, and gives what may follow FROM to read its rows any number of times, in the
  /// order in which they came.
  virtual Result<std::string> Spool(const std::string& select) = 0;

  /// Runs `select` now. It yields few rows, and only VARCHAR columns.
  using TextRow = std::vector<std::optional<std::string>>;
  virtual Result<std::vector<TextRow>> Query(const std::string& select) = 0;

  /// Sees each stream (`step`, or `split@branch`), and may wrap its SQL so as to count the rows.
  virtual std::string Watch(const std::string& /*stream*/, std::string select) { return select; }

  /// Of what works here but would fail in ADF, say.
  virtual void Warn(const Error& warning) = 0;
};

/// The value that an activity gives a parameter.
struct Argument {
  std::string name;
  std::optional<std::string> expression;  ///< In the flow's language; absent if unknown.
};

struct Compilation {
  std::vector<SinkRows> sinks;  ///< In the script's order.
  /// Each names its step. A run stops at the first. A rehearsal goes on, so that it can name them
  /// all, and still gives every sink whose options it can read.
  std::vector<Error> problems;
};

/// In a run this does the work that later steps depend on: branches, cache sinks, pivots and
/// assertions. Rehearse first, so that a mistake in the last step does not wait for that.
Compilation Compile(const Script& script, std::span<const Argument> arguments,
                    Environment& environment, Host& host);

}  // namespace haul::flow
