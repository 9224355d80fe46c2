#pragma once

#include <optional>
#include <vector>

#include "cli/copy_command.h"
#include "cli/copy_draft.h"
#include "cli/table_draft.h"
#include "infer/inference.h"
#include "infer/mapping.h"
#include "pipeline/project.h"

namespace haul {

/// Works out the Copy activity that the arguments of `haul copy` ask for. It only reads.
class CopyDrafter {
 public:
  CopyDrafter(const CopyArguments& arguments, Secrets& secrets, Cancellation cancellation);

  /// Finds the files, their format, and where the table is in them.
  Result<> FindLayout();

  /// Fills in the mapping. Its types may rest on the first rows, unless it `reads_all`.
  Result<> FindMapping(bool reads_all);

  /// A project whose copy fails if its types turn out not to hold for all rows.
  [[nodiscard]] Project ToProject() const;
  [[nodiscard]] bool has_guessed_wrong() const { return guess_ && guess_->is_refuted; }

  /// For a factory that repeats the copy, by when the sink's table exists.
  [[nodiscard]] CopyDraft DraftToSave() const;

  /// What was worked out since the last call.
  std::vector<infer::Choice> TakeChoices() { return std::exchange(choices_, {}); }

 private:
  Result<> FindPlaces();
  Result<> FindFiles();
  Result<> FindSinkTable();
  Result<> Select();
  Result<> ChooseFormats();
  [[nodiscard]] Result<FileKind> FindSinkKind() const;
  Result<FileKind> FindSourceKind();
  Result<> KeepOnly(const std::string& extension);
  [[nodiscard]] Result<> CheckSinkIsNoSource() const;
  [[nodiscard]] Result<> CheckNoSourceIsHidden() const;
  Result<> FindPartitions();
  void MapPartitions();
  Result<> Define();
  Result<> Infer(const infer::Sniffed& sniffed, bool reads_all);
  Result<> ListColumns();
  [[nodiscard]] infer::SinkTraits Traits() const;

  const CopyArguments& arguments_;
  Secrets& secrets_;
  AttemptCancellation cancellation_;
  WorkerPool workers_{WorkerPool::AvailableCores()};
  const CopyContext context_;

  CopyDraft draft_;
  Node given_mapping_;
  CopyDefinition copy_;  // Of the draft, as far as it had come.
  SinkTable sink_table_;
  std::vector<SourceFile> files_;
  std::vector<std::string> partition_keys_;
  std::optional<infer::Sniffed> sniffed_;
  std::optional<infer::Inference> inference_;
  std::shared_ptr<const infer::Guess> guess_;
  std::vector<infer::Choice> choices_;
};

}  // namespace haul
