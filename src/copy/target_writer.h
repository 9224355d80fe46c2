#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "copy/work.h"

namespace haul {

/// A finished file in staging.
struct WrittenFile {
  StagedFile staged;
  std::size_t target = 0;
  Checksums checksums;
  std::optional<Result<>> verdict;  ///< If whoever wrote it has read it back.
};

/// Appends the portions of one target after another to their staged files.
class TargetWriter {
 public:
  TargetWriter(const Plan& plan, const Sink& sink, const Namer& namer, Staging& staging,
               Reuse reuse)
      : plan_(plan), sink_(sink), namer_(namer), staging_(staging), reuse_(reuse) {}

  /// A target gets its first file even if `portions` is empty.
  Result<> Append(std::size_t target, const std::vector<Portion>& portions);

  /// Forgets the files of the target last appended to, if it is this one.
  void Drop(std::size_t target);

  Result<std::vector<WrittenFile>> Finish();

 private:
  Result<std::unique_ptr<OutputFile>> Create(const std::string& path, Reuse reuse);
  Result<> Open(std::size_t target, std::int64_t number);
  Result<> Close();
  Result<> Pack(StagedFile& file);

  const Plan& plan_;
  const Sink& sink_;
  const Namer& namer_;
  Staging& staging_;
  Reuse reuse_;
  std::vector<WrittenFile> files_;  // The last is the open one, if there is one.
  std::int64_t number_ = 0;
  std::unique_ptr<OutputFile> output_;
  std::unique_ptr<Assembler> assembler_;
};

}  // namespace haul
