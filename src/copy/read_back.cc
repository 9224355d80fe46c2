#include "copy/read_back.h"

#include <fmt/format.h>

#include "base/text.h"

namespace haul {
namespace {

/// Each says how the two differ; nothing if they do not.
std::string CompareColumns(const Schema& written, const Schema& read) {
  if (written.size() != read.size()) {
    return fmt::format("{} were written, and {} read back", Count(std::ssize(written), "column"),
                       read.size());
  }
  for (std::size_t i = 0; i < read.size(); ++i) {
    const bool has_name = read[i].name == written[i].name || read[i].name == PositionalName(i);
    if (!has_name || read[i].type.storage() != written[i].type.storage() ||
        read[i].type.scale != written[i].type.scale) {
      return fmt::format("the column {} reads back as {} of type {}", Quote(written[i].name),
                         Quote(read[i].name), read[i].type.Name());
    }
  }
  return "";
}

std::string CompareRows(const Checksums& written, const Checksums& read, const Schema& schema) {
  if (written.rows != read.rows) {
    return fmt::format("it was given {}, and {} read back", Count(written.rows, "row"), read.rows);
  }
  for (std::size_t i = 0; i < written.columns.size(); ++i) {
    if (written.columns[i] != read.columns[i]) {
      return fmt::format("the column {} reads back with other values", Quote(schema[i].name));
    }
  }
  return written.whole_rows == read.whole_rows
             ? ""
             : "each column has its values, but some stand in other rows";
}

class Checker {
 public:
  Checker(std::span<const WrittenFile> files, const Plan& written, const Sink& sink)
      : files_(files),
        written_(written),
        sink_(sink),
        verdicts_(files.size()),
        sums_(files.size()) {}

  Result<std::vector<Result<>>> Check(const CopyContext& context) {
    const std::shared_ptr<const ReadFormat> format = sink_.format->Reader();
    const Plan plan = HAUL_TRY(PlanReading(*format, context));
    const auto add_up = [&](const Part& part) -> Result<> {
      for (const Portion& portion : part.portions) {
        sums_[plan.units[part.unit].target] += portion.checksums;
      }
      return {};
    };
    HAUL_TRY(RunPass(
        {.plan = plan, .store = *sink_.store, .format = *format, .name = "verifying", .sums = true},
        context, add_up, [&](const Unit& unit, const Input& /*input*/, const Error& error) {
          return Unreadable(unit.target, error);
        }));
    for (std::size_t i = 0; i < files_.size(); ++i) {
      Note(i, CompareRows(files_[i].checksums, sums_[i], StoredSchema(i)));
    }
    return std::move(verdicts_);
  }

 private:
  /// Each file is a target of its own.
  Result<Plan> PlanReading(const ReadFormat& format, const CopyContext& context) {
    Plan plan;
    plan.tables = written_.tables;
    std::vector<SourceFile> hidden;
    std::unordered_map<std::string, std::size_t> file_of;
    for (const WrittenFile& file : files_) {
      file_of[file.staged.hidden.path] = hidden.size();
      hidden.push_back({.entry = file.staged.hidden});
      plan.targets.push_back(written_.targets[file.target]);
    }
    plan.inventory = HAUL_TRY(TakeInventory(*sink_.store, format, std::move(hidden), context,
                                            [&](const SourceFile& file, const Error& error) {
                                              return Unreadable(file_of[file.entry.path], error);
                                            }));
    for (const Shape& shape : plan.inventory.shapes) {
      plan.routes.push_back(Route::Unchanged(shape.schema));
    }
    for (std::size_t i = 0; i < plan.inventory.inputs.size(); ++i) {
      const Input& input = plan.inventory.inputs[i];
      const Schema& schema = plan.inventory.shapes[input.shape].schema;
      const std::size_t file = file_of[input.file.entry.path];
      if (schema.empty()) continue;  // Right, if it was given no rows and has no header.
      Note(file, CompareColumns(StoredSchema(file), schema));
      if (verdicts_[file]) plan.AddUnits(i, file, context.slice_bytes);
    }
    return plan;
  }

  Result<> Unreadable(std::size_t file, Error error) {
    if (error.fault != Fault::kBadData && error.fault != Fault::kInconsistent) return Fail(error);
    error.remedy.clear();
    Note(file, "it does not read back: " + error.Describe());
    return {};
  }

  void Note(std::size_t file, const std::string& difference) {
    if (verdicts_[file] && !difference.empty()) {
      verdicts_[file] = Fail(Mismatch(sink_, files_[file].staged.path, difference));
    }
  }

  [[nodiscard]] const Schema& StoredSchema(std::size_t file) const {
    return written_.tables[written_.targets[files_[file].target].table].layout->stored();
  }

  std::span<const WrittenFile> files_;
  const Plan& written_;
  const Sink& sink_;
  std::vector<Result<>> verdicts_;
  std::vector<Checksums> sums_;
};

}  // namespace

Result<std::vector<Result<>>> ReadBack(std::span<const WrittenFile> files, const Plan& plan,
                                       const Sink& sink, const CopyContext& context) {
  return Checker(files, plan, sink).Check(context);
}

Error Mismatch(const Sink& sink, const std::string& path, const std::string& message) {
  return {.fault = Fault::kInconsistent,
          .code = "DataConsistencyValidationFailed",
          .where = sink.store->Describe(path),
          .message = message,
          .remedy = "The file was not published."};
}

}  // namespace haul
