#include "logs/log_folder.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <map>

#include "base/text.h"
#include "copy/copy_log.h"
#include "expr/evaluate.h"
#include "store/path.h"
#include "store/selection.h"
#include "types/time_text.h"
#include "types/utf8.h"

namespace haul {
namespace {

constexpr std::int64_t kBlockBytes = 1 << 20;

Error BadLog(std::string where, std::string message) {
  return {.fault = Fault::kBadData,
          .code = "InvalidLog",
          .where = std::move(where),
          .message = std::move(message)};
}

Result<bool> IsLog(Store& store, const Entry& entry) {
  if (!entry.path.ends_with(".txt") && !entry.path.ends_with(".csv")) return false;
  const std::shared_ptr<InputFile> file = HAUL_TRY(store.Open(entry.path));
  std::string start(std::min(static_cast<std::size_t>(file->entry().size), 2 * kLogHeader.size()),
                    '\0');
  HAUL_TRY(file->Read(0, start));
  std::erase(start, ' ');
  std::string_view header = start;
  Consume(header, "\uFEFF");
  return header.starts_with(kLogHeader);
}

/// ADF's logs are looser than CSV: spaces may stand around a field, and even for a comma.
std::string TakeField(std::string_view& line, bool is_last) {
  line = Trim(line);
  std::string value;
  if (Consume(line, "\"")) {
    for (bool goes_on = true; goes_on;) {
      const std::size_t quote = std::min(line.find('"'), line.size());
      value += line.substr(0, quote);
      line.remove_prefix(std::min(quote + 1, line.size()));
      goes_on = Consume(line, "\"");
      if (goes_on) value += '"';
    }
    line = Trim(line);
  } else {
    const std::size_t end = is_last ? line.size() : std::min(line.find(','), line.size());
    value = Trim(line.substr(0, end));
    line.remove_prefix(end);
  }
  Consume(line, ",");
  return ValidUtf8(std::move(value));
}

std::optional<LogEntry> ParseEntry(std::string_view line) {
  LogEntry entry;
  if (ParseDateTime(TakeField(line, false), *Culture::Default(), entry.time) != Verdict::kExact) {
    return std::nullopt;
  }
  for (std::string* field : {&entry.level, &entry.operation, &entry.item}) {
    *field = TakeField(line, false);
  }
  entry.message = TakeField(line, true);
  return line.empty() && !entry.operation.empty() ? std::optional(std::move(entry)) : std::nullopt;
}

}  // namespace

Result<LogFolder> LogFolder::Open(std::shared_ptr<Store> store, const std::string& path) {
  LogFolder logs;
  logs.store_ = std::move(store);
  logs.path_ = path;
  const auto fail = [](const std::string& /*path*/, const Error& error) -> Result<> {
    return Fail(error);
  };
  std::map<std::string, std::vector<std::string>> by_folder;
  for (const SourceFile& file : HAUL_TRY(SelectFiles(*logs.store_, {.folder = path}, {}, fail))) {
    if (HAUL_TRY(IsLog(*logs.store_, file.entry))) {
      by_folder[ParentOf(file.entry.path)].push_back(file.entry.path);
    }
    if (NameOf(file.entry.path) == kRunRecordName &&
        file.entry.path.contains("copyactivity-logs/")) {
      by_folder[ParentOf(file.entry.path)];
    }
  }
  if (by_folder.empty()) return Fail(BadLog(logs.Describe(path), "there is no copy log here"));
  for (auto& [folder, files] : by_folder) {
    // So that part 10 follows part 9.
    std::ranges::stable_sort(files, {}, &std::string::size);
    logs.runs_.push_back(HAUL_TRY(logs.RunIn(folder)));
    logs.runs_.back().files = std::move(files);
  }
  return logs;
}

Result<LoggedRun> LogFolder::RunIn(const std::string& folder) const {
  LoggedRun run{
      .identity = {.activity_name = NameOf(ParentOf(folder)), .activity_run_id = NameOf(folder)}};
  const std::string path = JoinPath(folder, kRunRecordName);
  if (!store_->Stat(path)) return run;
  Json record = HAUL_TRY(Within(Describe(path), ParseJson(HAUL_TRY(ReadWhole(*store_, path)))));
  if (!record.is_object() || record["formatVersion"] != kLogFormatVersion) {
    return Fail(BadLog(Describe(path), "it is not a record that this version of haul reads"));
  }
  record.erase("files");
  run.identity = {.pipeline_name = ToText(record["pipelineName"]),
                  .pipeline_run_id = ToText(record["pipelineRunId"]),
                  .activity_name = ToText(record["activityName"]),
                  .activity_run_id = ToText(record["activityRunId"])};
  run.record = std::make_shared<const Json>(std::move(record));
  return run;
}

Result<> LogFolder::ForEachEntry(const std::string& file,
                                 const std::function<Result<>(const LogEntry&)>& take) const {
  const std::shared_ptr<InputFile> input = HAUL_TRY(store_->Open(file));
  const std::int64_t size = input->entry().size;
  std::string line;
  std::int64_t number = 1;
  const auto end_line = [&]() -> Result<> {
    if (number > 1 && !Trim(line).empty()) {
      const std::optional<LogEntry> entry = ParseEntry(line);
      if (!entry) {
        return Fail(BadLog(fmt::format("{}, line {}", Describe(file), number),
                           Quote(line) + " is not a log entry"));
      }
      HAUL_TRY(take(*entry));
    }
    number += 1 + std::ranges::count(line, '\n');
    line.clear();
    return {};
  };
  bool is_quoted = false;
  for (std::int64_t offset = 0; offset < size; offset += kBlockBytes) {
    std::string block(static_cast<std::size_t>(std::min(kBlockBytes, size - offset)), '\0');
    HAUL_TRY(input->Read(offset, block));
    for (const char c : block) {
      if (c == '"') is_quoted = !is_quoted;
      if (c == '\n' && !is_quoted) {
        HAUL_TRY(end_line());
      } else {
        line += c;
      }
    }
  }
  return end_line();
}

}  // namespace haul
