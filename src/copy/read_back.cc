#include "copy/read_back.h"

#include <fmt/format.h>

#include "base/text.h"
#include "store/unpacked_store.h"
#include "types/checksum_difference.h"

namespace haul {
namespace {

/// Says how the two differ; nothing if they do not.
std::string CompareColumns(const Schema& written, const Schema& read) {
  if (written.size() != read.size()) {
    return fmt::format("{} were written, and {} read back", Count(std::ssize(written), "column"),
                       read.size());
  }
  for (std::size_t i = 0; i < read.size(); ++i) {
    const bool has_name = read[i].name == written[i].name || read[i].name == PositionalName(i);
    const bool has_type =
        read[i].is_loose || (read[i].type.storage() == written[i].type.storage() &&
                             read[i].type.scale == written[i].type.scale);
    if (!has_name || !has_type) {
      return fmt::format("the column {} reads back as {} of type {}", Quote(written[i].name),
                         Quote(read[i].name), read[i].type.Name());
    }
  }
  return "";
}

class Checker {
 public:
  Checker(std::span<const WrittenFile> files, const Plan& written, const Sink& sink)
      : files_(files),
        written_(written),
        sink_(sink),
        store_(sink.store, sink.compression),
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
        {.plan = plan, .store = store_, .format = *format, .name = "verifying", .sums = true},
        context, add_up, [&](const Unit& unit, const Input& /*input*/, const Error& error) {
          return Unreadable(unit.target, error);
        }));
    for (std::size_t i = 0; i < files_.size(); ++i) {
      if (const std::optional<Result<>>& known = files_[i].verdict) {
        verdicts_[i] = *known;
      } else {
        Note(i, DifferenceOf(files_[i].checksums, sums_[i], StoredSchema(i)));
      }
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
    for (std::size_t file = 0; file < files_.size(); ++file) {
      plan.targets.push_back(written_.targets[files_[file].target]);
      if (files_[file].verdict) continue;
      const Result<Entry> rows = RowsOf(files_[file].staged.hidden);
      if (rows) {
        file_of[rows->path] = file;
        hidden.push_back({.entry = *rows});
      } else {
        HAUL_TRY(Unreadable(file, rows.error()));
      }
    }
    plan.inventory = HAUL_TRY(TakeInventory(store_, format, std::move(hidden), context,
                                            [&](const SourceFile& file, const Error& error) {
                                              return Unreadable(file_of.at(file.entry.path), error);
                                            },
                                            {.known_schema = [&](const SourceFile& file) {
                                              return &StoredSchema(file_of.at(file.entry.path));
                                            }}));

    // A file whose columns are right has the shape of its table.
    const std::vector<Shape> found = std::exchange(plan.inventory.shapes, {});
    for (const Table& table : plan.tables) {
      plan.inventory.shapes.push_back({.schema = table.layout->stored()});
      plan.routes.push_back(Route::Back(*table.layout));
    }
    for (std::size_t i = 0; i < plan.inventory.inputs.size(); ++i) {
      Input& input = plan.inventory.inputs[i];
      const std::size_t file = file_of[input.file.entry.path];
      const Schema& schema = found[std::exchange(input.shape, plan.targets[file].table)].schema;
      if (schema.empty()) continue;  // Right, if it was given no rows and has no header.
      Note(file, CompareColumns(StoredSchema(file), schema));
      if (verdicts_[file]) plan.AddUnits(i, file, context.slice_bytes);
    }
    return plan;
  }

  /// A staged file, or the one file in it.
  Result<Entry> RowsOf(const Entry& hidden) {
    if (!sink_.compression.is_archive()) return hidden;
    const std::vector<Entry> members = HAUL_TRY(store_.Unpack(hidden));
    if (members.size() == 1) return members[0];
    return Fail(BadArchive("it holds " + Count(std::ssize(members), "file")));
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
  UnpackedStore store_;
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
