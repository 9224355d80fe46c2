#include "copy/report.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <cmath>

#include "copy/definition.h"
#include "copy/warehouse/warehousing.h"
#include "types/calendar.h"
#include "types/time_text.h"

namespace haul {
namespace {

std::int64_t WholeSeconds(std::chrono::duration<double> duration) {
  return std::llround(duration.count());
}

std::string Hex(std::uint64_t checksum) { return fmt::format("{:016x}", checksum); }

Json VerificationResult(const Verification& verification) {
  constexpr std::array kInconsistencies = {"None", "Found", "Skipped"};
  const char* otherwise = verification.is_unsupported ? "Unsupported" : "NotVerified";
  return {
      {"VerificationResult", verification.has_run ? "Verified" : otherwise},
      {"InconsistentData", kInconsistencies.at(std::to_underlying(verification.inconsistency))}};
}

Json VerificationFigures(const Verification& verification, bool is_as_is) {
  Json figures = {
      {"checks", is_as_is ? Json{"sourceSize", "sourceModifiedTime", "sinkSize", "checksum"}
                          : Json{"sourceSize", "sourceModifiedTime", "rowCount", "columnChecksums",
                                 "rowChecksum"}},
      {"filesReadBack", verification.files},
      {"bytesReadBack", verification.bytes},
      {is_as_is ? "checksum" : "rowChecksum", Hex(verification.checksum)}};
  if (is_as_is) return figures;
  figures["rowsReadBack"] = verification.rows;
  Json::object_t columns;
  for (const auto& [name, checksum] : verification.column_checksums) {
    columns.emplace_back(name, Hex(checksum));
  }
  figures["columnChecksums"] = std::move(columns);
  if (!verification.unchecked_columns.empty()) {
    figures["uncheckedColumns"] = verification.unchecked_columns;
  }
  return figures;
}

/// A copy has one, or two if it is staged.
struct Leg {
  std::string source;
  std::string sink;
  std::chrono::system_clock::time_point start;
  std::chrono::duration<double> duration{};
  std::chrono::duration<double> listing_duration{};
  bool has_failed = false;
};

Json DetailsOf(const Leg& leg, std::size_t parallel_copies) {
  const std::int64_t duration = WholeSeconds(leg.duration);
  const std::int64_t working = WholeSeconds(leg.duration - leg.listing_duration);
  const auto stage = [](const std::string& type, std::int64_t seconds) {
    return Json{{"type", type}, {"workingDuration", seconds}};
  };
  const Json stages = {{"listingSource", stage(leg.source, WholeSeconds(leg.listing_duration))},
                       {"readingFromSource", stage(leg.source, working)},
                       {"writingToSink", stage(leg.sink, working)}};
  return {{"source", {{"type", leg.source}}},
          {"sink", {{"type", leg.sink}}},
          {"status", leg.has_failed ? "Failed" : "Succeeded"},
          {"start", IsoTimestamp(ToMoment(leg.start))},
          {"duration", duration},
          {"usedParallelCopies", parallel_copies},
          {"profile",
           {{"queue", {{"status", "Completed"}, {"duration", 0}}},
            {"transfer", {{"status", "Completed"}, {"duration", duration}, {"details", stages}}}}},
          {"detailedDurations", {{"queuingDuration", 0}, {"transferDuration", duration}}}};
}

Json ExecutionDetails(const CopyReport& report, const CopyDefinition& copy) {
  Leg first = {.source = copy.source.store_type,
               .sink = copy.sink.store_type,
               .start = report.start,
               .duration = report.duration,
               .listing_duration = report.listing_duration,
               .has_failed = report.error.has_value()};
  if (copy.warehousing && copy.warehousing->stage) first.sink = copy.warehousing->stage->store_type;
  if (!report.staging_duration) return Json::array({DetailsOf(first, report.parallel_copies)});
  first.duration = *report.staging_duration;
  const Leg second = {
      .source = first.sink,
      .sink = copy.sink.store_type,
      .start = report.start + std::chrono::floor<std::chrono::microseconds>(first.duration),
      .duration = report.duration - first.duration,
      .has_failed = std::exchange(first.has_failed, false)};
  return Json::array({DetailsOf(first, report.parallel_copies), DetailsOf(second, 1)});
}

Json HowItRan(const ScaleOutFigures& figures) {
  if (!figures.reason_to_stay.empty()) {
    return {{"ranOn", "driver"}, {"reason", figures.reason_to_stay}};
  }
  return {{"ranOn", "executors"},
          {"tasks", figures.tasks},
          {"tasksRedoneByDriver", figures.tasks_redone},
          {"filesJoinedByDriver", figures.files_joined}};
}

Json OwnFields(const CopyReport& report, const CopyDefinition& copy) {
  Json own = {{"route", copy.is_as_is ? "bytes" : "rows"},
              {"durationInMs", std::llround(report.duration.count() * 1000)},
              {"warnings", report.warnings}};
  if (report.scale_out) own["spark"] = HowItRan(*report.scale_out);
  if (report.short_rows > 0) own["shortRows"] = report.short_rows;
  if (report.empty_collections > 0) own["emptyCollections"] = report.empty_collections;
  if (!report.truncated_values.empty()) own["truncatedValues"] = report.truncated_values;
  if (!report.load_method.empty()) own["loadMethod"] = report.load_method;
  for (const auto& [name, count] : report.table_figures) own[name] = count;
  if (report.files_resumed > 0) own["filesResumed"] = report.files_resumed;
  if (copy.source.deletes_files) own["filesDeleted"] = report.files_deleted;
  if (report.verification.has_run) {
    Json& figures = own["verification"] = VerificationFigures(report.verification, copy.is_as_is);
    // A table has neither size nor time.
    if (copy.source.is_table) figures["checks"] = {"rowCount", "columnChecksums", "rowChecksum"};
  }
  for (const SkipGroup& group : report.skips) {
    Json& entry = own["skipped"].emplace_back(
        Json{{group.is_of_files ? "files" : "rows", group.count}, {"errorCode", group.code}});
    if (!group.column.empty()) entry["column"] = group.column;
    entry["first"] = group.first;
  }
  if (!report.skips_kept_in.empty()) own["skippedPath"] = report.skips_kept_in;
  return own;
}

}  // namespace

void CopyReport::Warn(const std::string& warning) {
  constexpr std::size_t kMostWarnings = 50;
  if (warnings.size() < kMostWarnings && !std::ranges::contains(warnings, warning)) {
    warnings.push_back(warning);
  }
}

void CopyReport::WarnIfUnresumable(const Result<>& noted) {
  if (!noted) Warn("If interrupted, this copy could not be resumed: " + noted.error().Describe());
}

std::string ErrorChain(const Error& error) {
  return fmt::format("ErrorCode={},'Type=Haul.CopyError,Message={},Source=haul,'", error.code,
                     error.Describe());
}

Json OutputOf(const CopyReport& report, const CopyDefinition& copy) {
  Json output = {{"dataRead", report.bytes_read}, {"dataWritten", report.bytes_written}};
  if (!copy.source.is_table) output["filesRead"] = report.files_read;
  if (!copy.sink.is_table) output["filesWritten"] = report.files_written;
  if (copy.input["skipErrorFile"].exists() || report.files_skipped > 0) {
    output["filesSkipped"] = report.files_skipped;
  }
  output["sourcePeakConnections"] = report.parallel_copies;
  output["sinkPeakConnections"] = copy.is_as_is ? report.parallel_copies : 1;
  if (!copy.is_as_is) {
    output["rowsRead"] = report.rows_read;
    output["rowsCopied"] = report.rows_copied;
    if (copy.tolerance.incompatible_rows) output["rowsSkipped"] = report.rows_skipped;
  }
  output["copyDuration"] = WholeSeconds(report.duration);
  output["throughput"] =
      std::round(static_cast<double>(report.bytes_read) / std::max(report.duration.count(), 1e-6)) /
      1000;
  if (copy.log.place) output["logFilePath"] = report.log_path;
  if (copy.log.redirect) output["redirectRowPath"] = report.redirect_path;
  output["errors"] = Json::array();
  if (report.error) {
    output["errors"].push_back({{"Code", 2200},
                                {"Message", ErrorChain(*report.error)},
                                {"EventType", 0},
                                {"Category", 5}});
  }
  output["effectiveIntegrationRuntime"] = "haul";
  if (LoadsPool(copy)) {
    output["sqlDwPolyBase"] =
        copy.warehousing && copy.warehousing->settings.method == warehouse::Method::kPolyBase;
  }
  if (copy.warehousing) output["usedDataIntegrationUnits"] = 2;
  output["usedParallelCopies"] = report.parallel_copies;
  output["executionDetails"] = ExecutionDetails(report, copy);
  output["dataConsistencyVerification"] = VerificationResult(report.verification);
  output["durationInQueue"] = {{"integrationRuntimeQueue", 0}};
  output["haul"] = OwnFields(report, copy);
  return output;
}

}  // namespace haul
