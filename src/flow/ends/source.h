#pragma once

#include <optional>
#include <string>
#include <vector>

#include "flow/definition.h"
#include "flow/footprint.h"

namespace haul::flow {

/// Where a source's rows are, and what becomes of its files. Making one touches no store.
struct FlowSource {
  /// The files below `from` keep the rest of their paths.
  struct Move {
    std::string from;
    std::string to;
  };

  static Result<FlowSource> From(const EndDefinition& end, const Surroundings& surroundings);

  void AddTo(Footprint& footprint) const;

  std::string name;
  Source source;  ///< As a Copy would have it.
  std::string container;
  std::vector<std::string> wildcards;  ///< Here and below: paths from the store's root.
  std::optional<std::string> partition_root;
  std::optional<Move> move;
  bool is_untyped = false;  ///< Its format gives only text.
  bool purges = false;
  bool has_file_list = false;  ///< What it selects is a list of the files to read.
  bool allows_no_files = false;
  std::string path_column;
};

}  // namespace haul::flow
