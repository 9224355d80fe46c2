#pragma once

// The ends of `haul copy` that are in a database.

#include <string>
#include <vector>

#include "cli/copy_command.h"
#include "cli/copy_draft.h"
#include "copy/definition.h"

namespace haul {

/// Gives the draft what the arguments say of its tables. Fails for a flag that suits neither end.
Result<> DraftTables(const CopyArguments& arguments, CopyDraft& draft);

/// What a database has of a copy's sink.
struct SinkTable {
  static Result<SinkTable> Find(const CopyDefinition& copy, const Cancellation& cancellation);

  bool exists = false;
  bool would_remain = false;  ///< If a copy created it, and then failed.
  std::vector<std::string> text_columns;
  std::string emptying;  ///< A statement that every database can roll back.
};

}  // namespace haul
