#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/process.h"
#include "infer/hints.h"

namespace haul {

struct CopyArguments {
  std::string source;
  std::string sink;
  std::optional<std::string> source_format;
  std::optional<std::string> sink_format;
  std::optional<std::string> mapping_file;
  std::optional<std::string> factory_folder;  ///< Where to save what it builds.
  std::optional<std::string> query;
  std::vector<std::string> upsert_keys;
  bool replaces_rows = false;
  bool verifies = false;
  bool skips_bad_rows = false;
  infer::Hints hints;
};

ExitStatus CopyCommand(const CopyArguments& arguments);

}  // namespace haul
