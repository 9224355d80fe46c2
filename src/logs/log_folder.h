#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/json.h"
#include "copy/context.h"
#include "store/store.h"
#include "types/type.h"

namespace haul {

/// A line of a copy log.
struct LogEntry {
  Moment time;
  std::string level;
  std::string operation;
  std::string item;
  std::string message;
};

/// The log files of one activity run.
struct LoggedRun {
  RunIdentity identity;                ///< ADF's own logs do not name the pipeline.
  std::shared_ptr<const Json> record;  ///< haul's record without its files; null in ADF's logs.
  std::vector<std::string> files;
};

/// The copy logs at or below a path, whether haul or ADF wrote them.
class LogFolder {
 public:
  /// Fails if there are none. A log is a `.txt` or `.csv` file that starts with the log's header.
  static Result<LogFolder> Open(std::shared_ptr<Store> store, const std::string& path);

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] const std::vector<LoggedRun>& runs() const { return runs_; }
  [[nodiscard]] std::string Describe(const std::string& file) const {
    return store_->Describe(file);
  }

  [[nodiscard]] Result<> ForEachEntry(const std::string& file,
                                      const std::function<Result<>(const LogEntry&)>& take) const;

 private:
  [[nodiscard]] Result<LoggedRun> RunIn(const std::string& folder) const;

  std::shared_ptr<Store> store_;
  std::string path_;
  std::vector<LoggedRun> runs_;
};

}  // namespace haul
