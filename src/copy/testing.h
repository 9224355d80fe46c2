#pragma once

// For tests only.

#include <nlohmann/json.hpp>

#include "base/testing.h"
#include "copy/copy.h"
#include "store/local_store.h"

namespace haul {

/// A copy from `in/` to `out/` of a temporary folder. Tests change `copy` before they Run() it.
class CopyTest : public testing::Test {
 protected:
  static Node Settings(const std::string& json) { return {Json::parse(json), "$"}; }

  void CopyTextTo(const FormatConnector& sink, const std::string& sink_dataset = "{}") {
    copy.source.format =
        Must(DelimitedTextConnector().reader(Settings(R"({"firstRowAsHeader": true})"), {}));
    copy.sink.format = Must(sink.writer(Settings(sink_dataset), {}));
  }

  CopyReport Run(std::int64_t slice_bytes = 1 << 20) {
    return RunCopy(copy, {.workers = workers,
                          .io_workers = workers,
                          .secrets = secrets,
                          .run = {.pipeline_name = "P",
                                  .pipeline_run_id = "run",
                                  .activity_name = "A",
                                  .activity_run_id = "id"},
                          .state_folder = folder.path() / "state",
                          .slice_bytes = slice_bytes});
  }

  TemporaryFolder folder;
  WorkerPool workers{3};
  Secrets secrets;
  CopyDefinition copy = {
      .source = {.store = OpenLocalStore(folder.path()), .selection = {.folder = "in"}},
      .sink = {.store = OpenLocalStore(folder.path()), .folder = "out"}};
};

}  // namespace haul
