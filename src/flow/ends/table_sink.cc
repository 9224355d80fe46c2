// Takes a sink's rows to a table or a service, by a Copy from where they wait.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "copy/copy.h"
#include "copy/row_source.h"
#include "copy/warehouse/warehousing.h"
#include "database/load/columns.h"
#include "database/load/sink.h"
#include "flow/ends/collection.h"
#include "flow/ends/table_options.h"
#include "flow/ends/types.h"

namespace haul::flow {
namespace {

constexpr bool Agree(RowMark mark, Change change) {
  return std::to_underlying(mark) == std::to_underlying(change);
}
static_assert(Agree(RowMark::kInsert, Change::kInsert) &&
              Agree(RowMark::kUpdate, Change::kUpdate) &&
              Agree(RowMark::kUpsert, Change::kUpsert) && Agree(RowMark::kDelete, Change::kDelete));

constexpr const char* kLeftOut = "left out";

/// Without the mention of allowDataTruncation, which a flow does not have.
std::vector<std::string> WarningsOf(const CopyReport& done) {
  CopyReport of_truncation;
  ReportOddities({.truncated_values = done.truncated_values}, of_truncation);
  std::vector<std::string> warnings = done.warnings;
  std::erase_if(warnings, [&](const std::string& warning) {
    return std::ranges::contains(of_truncation.warnings, warning);
  });
  for (const auto& [column, count] : done.truncated_values) {
    warnings.push_back(fmt::format("{} of the column {} had more digits than the table holds.",
                                   Count(count, "value"), Quote(column)));
  }
  return warnings;
}

class TableSink final : public FlowSink {
 public:
  TableSink(const SinkRows& rows, TableOptions options)
      : rows_(rows), options_(std::move(options)), copy_(options_.copy) {}

  void AddTo(Footprint& footprint) const override {
    const std::string place = copy_.sink.store->Describe("");
    if (copy_.sink.database && copy_.sink.database->action != TableAction::kNone) {
      footprint.empties.push_back(place);
    }
    footprint.writes.push_back(LoadsPool(copy_) ? place + ", by " + LoadMethodOf(copy_) : place);
    if (copy_.warehousing && copy_.warehousing->stage) {
      const Warehousing::Stage& stage = *copy_.warehousing->stage;
      footprint.writes.push_back("a staged file in " + stage.store->Describe(stage.folder));
    }
    footprint.warnings.append_range(copy_.warnings);
  }

  Result<> Compute(Engine& engine, Environment& /*environment*/) override {
    const Relation& rows = rows_.rows;
    Collection collection{.columns = rows.columns};
    if (options_.has_changes) {
      const FlowType whole{.kind = FlowType::Kind::kLong};
      collection.columns.push_back({.name = kChangeColumn, .sql = rows.mark, .type = whole});
      collection.columns.push_back(
          {.name = kNumberColumn, .sql = RowNumberSql(rows), .type = whole});
    }
    if (!rows.mark.empty() && std::ranges::contains(options_.allows, false)) {
      collection.keys = {fmt::format("[{}][{} + 1]", fmt::join(options_.allows, ", "), rows.mark)};
      collection.group_of = [](const Engine::TextRow& keys) {
        return keys[0] == "true" ? "" : kLeftOut;
      };
    }
    spool_ = HAUL_TRY(collection.Run(rows, engine));
    if (const std::int64_t refused = spool_->Drop(kLeftOut); refused > 0) {
      report.warnings.push_back(
          fmt::format("{} had a mark from alterRow that the sink does not allow, and stayed out.",
                      Count(refused, "row")));
    }
    return {};
  }

  Result<> Stage(const CopyContext& context) override {
    if (!options_.validates || rows_.step.declared.empty()) return {};
    const DatabaseSink& sink = *copy_.sink.database;
    if (sink.action == TableAction::kRecreate) return {};
    const std::unique_ptr<Session> session =
        HAUL_TRY(Session::Open(sink.dataset.database, context.cancellation));
    const std::optional<SqlTable> table = HAUL_TRY(
        session->Watch({}, [&] { return session->connection().Describe(sink.dataset.table); }));
    return Within(sink.Place(), Validate(table.value_or(SqlTable()).columns));
  }

  Result<> Publish(const CopyContext& context) override {
    copy_.source = std::exchange(spool_, nullptr)->AsSource("its rows");
    copy_.warnings.clear();  // The flow has given them.
    CopyReport done = RunCopy(copy_, context);
    copy_.source = {};
    report.warnings.append_range(WarningsOf(done));
    if (done.error) {
      // Its remedies for a bad row name the settings of a Copy.
      if (done.error->fault == Fault::kBadData) done.error->remedy.clear();
      return Fail(*std::move(done.error));
    }
    report.forget_commit = CommitForgetter(copy_, context);
    report.rows_written = done.rows_copied;
    report.table_figures = done.table_figures;
    report.load_method = done.load_method;
    return {};
  }

 private:
  [[nodiscard]] Result<> Validate(const SqlColumns& columns) const {
    for (const DeclaredColumn& declared : rows_.step.declared) {
      const std::optional<std::size_t> found = FindColumn(columns, declared.name);
      const FlowType real = found ? FlowTypeOf(columns[*found].type) : FlowType();
      // ADF's own reading of some types, such as tinyint and date, is wider than haul's.
      if (found &&
          (real.kind == declared.type.kind || (real.is_time() && declared.type.is_time()) ||
           (real.is_integral() && declared.type.is_integral()))) {
        continue;
      }
      return Fail(BadData("DFExecutorUserError",
                          found ? fmt::format("the column {} is {}, not {}", Quote(declared.name),
                                              real.Name(), declared.type.Name())
                                : fmt::format("there is no column {}", Quote(declared.name)),
                          "validateSchema asks that the table match the sink's input(...)."));
    }
    return {};
  }

  const SinkRows& rows_;
  TableOptions options_;
  CopyDefinition& copy_;
  std::shared_ptr<RowSpool> spool_;
};

}  // namespace

Result<std::unique_ptr<FlowSink>> NewTableSink(const SinkRequest& request,
                                               const EndDataset& dataset) {
  TableOptions options = HAUL_TRY(TableOptions::From(request, dataset));
  return std::make_unique<TableSink>(request.rows, std::move(options));
}

}  // namespace haul::flow
