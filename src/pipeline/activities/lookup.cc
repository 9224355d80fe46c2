#include <fmt/format.h>

#include <ranges>

#include "base/text.h"
#include "copy/database_ends.h"
#include "copy/ends.h"
#include "copy/inventory.h"
#include "copy/row_mapper.h"
#include "copy/unpacking.h"
#include "copy/work.h"
#include "database/read/source.h"
#include "factory/legacy.h"
#include "pipeline/activities/file_place.h"
#include "pipeline/activities/kinds.h"
#include "pipeline/activities/lookup_values.h"

namespace haul {
namespace {

constexpr std::size_t kRowsInAdf = 5000;
constexpr std::int64_t kWholeFile = 1L << 50;

/// Reads rows as the source of a copy would, into JSON objects.
class Lookup {
 public:
  Lookup(const CopyDefinition& copy, bool first_row_only, const Cancellation& cancellation)
      : copy_(copy),
        source_(copy.source),
        wanted_(first_row_only ? 1 : SIZE_MAX),
        cancellation_(cancellation) {}

  Outcome Run() {
    if (const Result<> read = ReadAll(); !read) return OutcomeOf(read);
    Outcome outcome{.figures = Count(static_cast<std::int64_t>(rows_.size()), "row")};
    if (rows_.size() > kRowsInAdf) warnings_.emplace_back("ADF would drop the rows past 5,000.");
    if (short_rows_ > 0 && wanted_ > 1) {
      warnings_.push_back(Count(short_rows_, "short row") + " got NULL for the fields missing.");
    }
    for (const std::string& warning : warnings_) outcome.notices.push_back("warning: " + warning);
    if (wanted_ > 1) {
      outcome.output["count"] = rows_.size();
    } else if (rows_.size() > 0) {
      outcome.output["firstRow"] = std::move(rows_.Take()[0]);
    }
    AddRuntimeFields(outcome.output);
    // Last, as a member that comes after it would have it copied.
    if (wanted_ > 1) outcome.output["value"] = rows_.Take();
    return outcome;
  }

 private:
  Result<> ReadAll() {
    const auto fail = [](const std::string& /*path*/, const Error& error) -> Result<> {
      return Fail(error);
    };
    std::vector<SourceFile> files =
        HAUL_TRY(SelectFiles(*source_.store, source_.selection, cancellation_, fail));
    files = HAUL_TRY(
        Unpack(source_, std::move(files), cancellation_, std::bind_front(&Lookup::FailIn, this)));
    for (const SourceFile& file : files) {
      if (rows_.size() == wanted_) break;
      if (const Result<> read = ReadFile(file); !read) return FailIn(file, read.error());
    }
    return {};
  }

  [[nodiscard]] Result<> FailIn(const SourceFile& file, const Error& error) const {
    const bool is_placed = error.fault != Fault::kBadData;
    return Fail(is_placed ? error : error.Within(source_.store->Describe(file.entry.path)));
  }

  Result<> ReadFile(const SourceFile& file) {
    const OpenedRows opened = HAUL_TRY(OpenRows(*source_.store, *source_.format, file.entry));
    Shape shape{.schema = opened.rows->schema()};
    if (shape.schema.empty()) return {};
    std::ranges::move(opened.rows->Warnings(), std::back_inserter(warnings_));
    std::ranges::copy(std::views::keys(file.partitions), std::back_inserter(shape.partition_keys));
    std::vector<BoundColumn> columns = HAUL_TRY(BindColumns(shape, copy_, warnings_));
    schema_.clear();
    HAUL_TRY(MergeInto(schema_, columns));
    const Route route = HAUL_TRY(Route::To(schema_, schema_, columns, copy_.translator));
    RowMapper mapper(route, file, source_.dataset_folder, false);

    ReadProgress before;
    for (Slice slice : opened.rows->Split(kWholeFile)) {
      if (!slice.is_exact) slice = {.begin = before.end, .end = slice.end};
      const std::unique_ptr<SliceReader> reader = opened.rows->Read(slice, route.requests);
      HAUL_TRY(ReadSlice(*reader, mapper, before.lines));
      const ReadProgress progress = reader->Progress();
      before = {.end = progress.end, .lines = before.lines + progress.lines};
      short_rows_ += progress.oddities.short_rows;
    }
    return opened.bytes->CheckUnchanged(file.entry);
  }

  Result<> ReadSlice(SliceReader& reader, RowMapper& mapper, std::int64_t lines_before) {
    Batch read;
    Batch mapped;
    std::vector<BadRow> bad_rows;
    while (rows_.size() < wanted_ && HAUL_TRY(reader.Next(read, bad_rows))) {
      HAUL_TRY(cancellation_.Check());
      if (const auto misfits = mapper.Map(read, mapped); !misfits.empty()) {
        const RowMapper::Misfit& misfit = misfits[0];
        bad_rows.emplace_back(reader.Locate(misfit.row), mapper.ColumnOf(misfit),
                              mapper.Explain(misfit));
      }
      const auto bad =
          std::ranges::min_element(bad_rows, {}, [](auto& row) { return row.origin.line; });
      // What follows the first row is no concern of a Lookup that wants only that.
      if (bad != bad_rows.end() &&
          (wanted_ > 1 || read.rows == 0 || bad->origin.line <= reader.Locate(0).line)) {
        bad->origin.line += lines_before + 1;
        bad->error.remedy.clear();
        return Fail(bad->error.Within(PlaceOf(*bad, *source_.format)));
      }
      HAUL_TRY(rows_.Add(mapped, schema_, wanted_));
    }
    return {};
  }

  const CopyDefinition& copy_;
  Source source_;
  const std::size_t wanted_;
  const Cancellation& cancellation_;

  Schema schema_;
  JsonRows rows_{"Lookup"};
  std::int64_t short_rows_ = 0;
  std::vector<std::string> warnings_;
};

Result<Task> PrepareLookup(const Request& request) {
  const Node& properties = request.properties;
  const Dataset dataset =
      HAUL_TRY(Modernised(HAUL_TRY(DatasetOf(properties["dataset"], request.surroundings)), true));
  CopyDefinition copy{
      .source = HAUL_TRY(ReadSource(dataset, properties["source"], request.surroundings))};
  if (!copy.source.format) return properties["dataset"].Invalid("a Binary dataset has no rows");
  if (auto documents = copy.source.format->Projected({.keeps_json = true})) {
    copy.source.format = std::move(documents);
  }
  copy.translator = HAUL_TRY(Translator::From({}, dataset.structure, {}));
  const bool first_row_only = HAUL_TRY(properties["firstRowOnly"].BooleanOr(true));
  const std::string object = copy.source.selection.Describe(*copy.source.store);
  const bool only_reads = !copy.source.database || copy.source.database->OnlyReads();
  return Task{.effects = {{.verb = only_reads ? Effect::Verb::kReads : Effect::Verb::kCalls,
                           .object = object}},
              .warnings = DatabaseWarnings(copy),
              .run = [copy = std::move(copy), first_row_only](const ActivityContext& context) {
                CopyDefinition opened = copy;
                OpenDatabaseSource(opened, context.cancellation);
                return Lookup(opened, first_row_only, context.cancellation).Run();
              }};
}

}  // namespace

ActivityKind LookupActivity() {
  return {.type = "Lookup",
          .properties = {.used = {"dataset", "source", "firstRowOnly"}},
          .prepare = PrepareLookup};
}

}  // namespace haul
