#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>

#include "copy/definition.h"

namespace haul {

/// Gives the files of one copy their paths in the sink, as ADF does.
class Namer {
 public:
  Namer(const CopyDefinition& copy, std::string activity_run_id, std::size_t source_files);

  /// The path for a source file, or with MergeFiles for all. With `maxRowsPerFile` it is the stem
  /// of Numbered(). Fails if the sink forbids the name, or another source has it.
  Result<std::string> PathFor(const SourceFile& file);

  /// The `number`th file of that path, from 0.
  [[nodiscard]] std::string Numbered(const std::string& path, std::int64_t number) const;

  [[nodiscard]] bool uses_prefix() const { return uses_prefix_; }

 private:
  [[nodiscard]] std::string NameFor(const SourceFile& file) const;

  const CopyDefinition& copy_;
  std::string activity_run_id_;
  bool uses_prefix_;
  std::unordered_map<std::string, std::string> sources_;  // By path in the sink.
};

}  // namespace haul
