#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "copy/definition.h"
#include "format/reader.h"

namespace haul {

/// What decides how a source file is mapped. Most copies have one shape for all their files.
struct Shape {
  Schema schema;
  std::vector<std::string> partition_keys;

  bool operator==(const Shape&) const = default;
};

/// Where the values of a sink column come from.
struct ColumnOrigin {
  enum class From : std::uint8_t { kConstant, kFile, kFilePath, kPartition };

  From from = From::kConstant;
  std::size_t index = 0;                ///< Among the file's columns, or its partition keys.
  std::optional<std::string> constant;  ///< NULL if absent.
};

/// A mapping that has found its source column.
struct BoundColumn {
  ColumnOrigin origin;
  ColumnMapping mapping;    ///< With the source's name as the file spells it.
  std::vector<Type> types;  ///< The source's, and then each one that the mapping asks for.
  Field sink;               ///< Loose if its type is only what its values happen to need.
  bool has_loose_source = false;
};

/// Finds the sink's columns in a shape. ADF's refusals of what haul accepts go to `warnings`.
Result<std::vector<BoundColumn>> BindColumns(const Shape& shape, const CopyDefinition& copy,
                                             std::vector<std::string>& warnings);

/// Adds the columns that `merged` lacks. Those that it has are widened, and keep its spelling.
Result<> MergeInto(Schema& merged, std::vector<BoundColumn>& columns);

/// How the rows of one shape become rows in a sink's stored types.
struct Route {
  struct Step {
    Kernel kernel;
    Type to;  ///< The type that the conversion, of which this is a step, must reach.
    TextStyle style;
    std::string declared;  ///< If it fits values to a database's column, that one's type.
  };

  /// What becomes of NULL after the last step.
  struct NullRule {
    std::shared_ptr<const void> value;  ///< One, as a Column holds it, that takes its place.
    std::size_t value_size = 0;
    Error refusal;  ///< Without that, why it spoils its row.
  };

  struct Lane {
    ColumnOrigin origin;  ///< For a file's column, its index is among `requests`.
    Field source;
    std::vector<Step> steps;
    std::optional<NullRule> for_null;
  };

  /// Columns of `sink` that are not among `columns` are NULL.
  static Result<Route> To(const Schema& sink, const Schema& stored,
                          const std::vector<BoundColumn>& columns, const Translator& translator);

  /// Reads what a layout has written as the values that it was given.
  static Route Back(const Layout& layout);

  std::vector<ColumnRequest> requests;
  std::vector<Lane> lanes;  ///< One for each column of the sink.
};

}  // namespace haul
