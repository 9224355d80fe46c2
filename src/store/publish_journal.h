#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>

#include "store/descriptor.h"

namespace haul {

/// A rename from a staging place to a path below the folder that it serves.
struct Move {
  std::string staged_name;
  std::string target;
};

/// Makes the staged files durable, renames them into `folder`, and makes that durable.
/// Before the first of several renames, a journal in `place` lists them all.
Result<> PublishMoves(const std::filesystem::path& place, const std::filesystem::path& folder,
                      std::span<const Move> moves,
                      const std::function<Result<Descriptor>()>& lock_folder);

/// Whether a publish from `place` has begun and not ended.
bool HasJournal(const std::filesystem::path& place);

/// Does the renames that such a publish has left.
Result<> FinishJournal(const std::filesystem::path& place, const std::filesystem::path& folder);

}  // namespace haul
