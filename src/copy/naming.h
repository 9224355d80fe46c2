#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <unordered_map>

#include "copy/definition.h"

namespace haul {

/// Gives the files of one copy their paths in the sink, as ADF does.
class Namer {
 public:
  /// The same run id and unchanged files give the same generated names.
  Namer(const CopyDefinition& copy, std::string activity_run_id, std::span<const SourceFile> files);

  /// The path for a source file, or with MergeFiles for all. With `maxRowsPerFile` it is the stem
  /// of Numbered(). Fails if the sink forbids the name, or another source has it.
  Result<std::string> PathFor(const SourceFile& file);

  /// The `number`th file of that path, from 0.
  [[nodiscard]] std::string Numbered(const std::string& path, std::int64_t number) const;

  [[nodiscard]] bool uses_prefix() const { return uses_prefix_; }
  [[nodiscard]] bool generates_names() const;
  [[nodiscard]] const std::string& activity_run_id() const { return activity_run_id_; }

 private:
  [[nodiscard]] std::string NameFor(const SourceFile& file) const;

  const CopyDefinition& copy_;
  std::string activity_run_id_;
  bool uses_prefix_;
  std::string merged_guid_;
  std::unordered_map<std::string, std::string> sources_;  // By path in the sink.
};

/// A source file's relative path, without the extension of its codec.
std::string PlainPath(const SourceFile& file, const Source& source);

/// The name of the one file in an archive that a row copy writes.
std::string MemberName(const std::string& archive_path, const Sink& sink);

}  // namespace haul
