#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>

#include "store/store.h"

namespace haul {

/// What a copy has published, for the next run if this one does not succeed.
///
/// A file is noted before it is published. It counts as finished only while both the source and the
/// sink are exactly as noted, so a note that is early, stale or lost costs a copy and no more.
class ResumeState {
 public:
  struct Note {
    Entry source;
    Entry sink;
    bool is_logged = false;
  };

  /// Reads what earlier runs of the copy with this fingerprint left.
  ResumeState(const std::filesystem::path& state_folder, const std::string& fingerprint);

  /// The note for a source path, if the sink still holds what it says.
  [[nodiscard]] std::optional<Note> Find(const std::string& source_path, Store& sink) const;

  /// The activity run whose generated names may be in the sink, so that this run replaces them.
  [[nodiscard]] const std::optional<std::string>& earlier_run_id() const { return earlier_run_id_; }
  Result<> NoteRunId(const std::string& activity_run_id);

  Result<> Add(std::span<const Note> notes);

  /// Says that all files noted so far are durably in the copy's log.
  Result<> MarkLogged();

  void Remove() const;

 private:
  Result<> AppendLines(const std::string& lines, bool is_durable);

  std::filesystem::path path_;
  std::optional<std::string> earlier_run_id_;
  std::unordered_map<std::string, Note> earlier_;
};

}  // namespace haul
