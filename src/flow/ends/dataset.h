#pragma once

// A source or sink as the dataset that a Copy would have for it, so that Copy's ends can read it.

#include <cstdint>
#include <string>

#include "factory/dataset.h"
#include "flow/definition.h"

namespace haul::flow {

struct EndDataset {
  enum class Holds : std::uint8_t { kFiles, kTable, kService };

  /// Follows the end's dataset, or makes one from the options of an inline end.
  static Result<EndDataset> Of(const EndDefinition& end, const Surroundings& surroundings);

  /// The options that Of() reads.
  static Properties Options();

  /// Gives the dataset's `typeProperties` a value where they have none.
  void Default(const std::string& key, const Json& value);

  Dataset dataset;
  Holds holds = Holds::kFiles;
  std::string end_type;   ///< A Copy's source for it is `<this>Source`.
  std::string container;  ///< Where the paths in a flow's options start.
};

/// `The source "Orders" <what>`
std::string WarningOn(const EndDefinition& end, std::string_view role, std::string_view what);

}  // namespace haul::flow
