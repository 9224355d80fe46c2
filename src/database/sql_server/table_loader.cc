#include "database/sql_server/table_loader.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "database/load/columns.h"
#include "database/odbc/array_loader.h"
#include "database/query.h"
#include "database/sql_server/bulk_copy.h"
#include "database/sql_server/quirks.h"

namespace haul::sql_server {
namespace {

/// Lets INSERT give the target's identity column its values, if the target has that column.
class IdentityInsert {
 public:
  IdentityInsert(Connection& connection, const LoadTarget& target) : connection_(connection) {
    if (std::ranges::any_of(target.columns, &SqlColumn::is_identity)) {
      table_ = connection.dialect().Quoted(target.table);
    }
  }
  ~IdentityInsert() { std::ignore = Set(false); }
  IdentityInsert(const IdentityInsert&) = delete;
  IdentityInsert& operator=(const IdentityInsert&) = delete;

  Result<> Set(bool is_on) {
    if (table_.empty() || std::exchange(is_on_, is_on) == is_on) return {};
    const Dialect& dialect = connection_.dialect();
    std::ignore = HAUL_TRY(Execute(
        connection_, fmt::format(fmt::runtime(is_on ? dialect.identity_on : dialect.identity_off),
                                 fmt::arg("table", table_))));
    return {};
  }

 private:
  Connection& connection_;
  std::string table_;
  bool is_on_ = false;
};

/// Takes each batch by bulk copy if it can, and else by INSERT. The rows keep their order.
class StraightLoader final : public Loader {
 public:
  /// Without `all` the table's columns, it only inserts.
  StraightLoader(const LoadTools& tools, LoadTarget target, SqlColumns all)
      : tools_(tools),
        target_(std::move(target)),
        all_(std::move(all)),
        identity_(tools.connection, target_) {}

  Result<> Add(const Batch& batch) override {
    if (batch.rows == 0) return {};
    const bool suits_bulk =
        !all_.empty() &&
        std::ranges::all_of(std::views::zip(target_.columns, batch.columns), [&](const auto& pair) {
          return tools_.bulk.Takes(std::get<0>(pair), std::get<1>(pair));
        });
    if (!route_ || suits_bulk != is_bulk_) {
      HAUL_TRY(Finish());
      is_bulk_ = suits_bulk;
      route_ = HAUL_TRY(is_bulk_ ? BulkCopy::Start(tools_.link, tools_.bulk, target_, all_)
                                 : StartInserting());
    }
    return route_->Add(batch);
  }

  Result<> Finish() override {
    if (route_) HAUL_TRY(route_->Finish());
    route_.reset();
    return identity_.Set(false);
  }

 private:
  Result<std::unique_ptr<Loader>> StartInserting() {
    HAUL_TRY(identity_.Set(true));
    return std::make_unique<odbc::InsertLoader>(tools_.link, tools_.connection.dialect(), target_);
  }

  LoadTools tools_;
  LoadTarget target_;
  SqlColumns all_;
  IdentityInsert identity_;
  std::unique_ptr<Loader> route_;
  bool is_bulk_ = false;
};

/// A column from which the server converts each value to that of `target` without loss.
SqlColumn StageFor(const SqlColumn& target, std::size_t index) {
  SqlColumn column{.name = fmt::format("c{}", index),
                   .type = target.type,
                   .declared = target.declared,
                   .ticks_per_minute = target.ticks_per_minute};
  if (target.type.kind == Kind::kBytes) {
    column.declared =
        target.length == 0 ? "varbinary(max)" : fmt::format("varbinary({})", target.length);
  }
  if (target.type.kind == Kind::kString) {
    // A sql_variant takes no (max) type.
    const std::size_t length = target.declared == "sql_variant" ? 4000 : target.length;
    column.declared =
        length == 0 || length > 4000 ? "nvarchar(max)" : fmt::format("nvarchar({})", length);
  }
  return column;
}

SqlColumns WithPlace(SqlColumns columns) {
  columns.push_back({.name = "place", .type = {.kind = Kind::kInt64}, .is_identity = true});
  return columns;
}

/// Fills a temporary table, and inserts from that. Then the other columns get their defaults.
class StagedLoader final : public Loader {
 public:
  static Result<std::unique_ptr<Loader>> Start(const LoadTools& tools, const LoadTarget& target) {
    LoadTarget stage{.table = {.name = "#haul_" + NewGuid().substr(0, 8)}, .locks_table = true};
    std::string definitions;
    for (const SqlColumn& column : target.columns) {
      const SqlColumn& staged = stage.columns.emplace_back(StageFor(column, stage.columns.size()));
      definitions += fmt::format("{} {} NULL, ", staged.name, staged.declared);
    }
    std::ignore =
        HAUL_TRY(Execute(tools.connection, fmt::format("CREATE TABLE {} ({}place bigint IDENTITY)",
                                                       stage.table.name, definitions)));
    return std::make_unique<StagedLoader>(tools, target, stage);
  }

  StagedLoader(const LoadTools& tools, const LoadTarget& target, const LoadTarget& stage)
      : connection_(tools.connection),
        identity_(connection_, target),
        rows_(tools, stage, WithPlace(stage.columns)),
        drop_("DROP TABLE " + stage.table.name) {
    const Dialect& dialect = connection_.dialect();
    // An identity column of the target numbers the rows in this order.
    insert_ = fmt::format("INSERT INTO {}{} ({}) SELECT {} FROM {} ORDER BY place",
                          dialect.Quoted(target.table), target.locks_table ? " WITH (TABLOCK)" : "",
                          ColumnList(target.columns, dialect), ColumnList(stage.columns, dialect),
                          stage.table.name);
  }

  Result<> Add(const Batch& batch) override { return rows_.Add(batch); }

  Result<> Finish() override {
    HAUL_TRY(rows_.Finish());
    HAUL_TRY(identity_.Set(true));
    std::ignore = HAUL_TRY(Execute(connection_, insert_));
    std::ignore = HAUL_TRY(Execute(connection_, drop_));
    return identity_.Set(false);
  }

 private:
  Connection& connection_;
  IdentityInsert identity_;
  StraightLoader rows_;
  std::string insert_;
  std::string drop_;
};

/// Whether bulk copy gives the rows that INSERT would.
bool SuitsBulkCopy(const LoadTarget& target, const SqlColumns& all) {
  return std::ranges::all_of(all, [&](const SqlColumn& column) {
    if (FindColumn(target.columns, column.name)) return IsBulkType(column);
    if (column.has_default) return false;
    return column.is_identity || column.is_computed || (column.is_nullable && IsBulkType(column));
  });
}

}  // namespace

Result<std::unique_ptr<Loader>> LoadTable(const LoadTools& tools, LoadTarget target,
                                          const CatalogTable& table, bool may_go_straight) {
  const SqlColumns& all = table.table.columns;
  target.table = table.name;
  for (SqlColumn& column : target.columns) {
    // An interim table has its target's columns, but no identity.
    const std::optional<std::size_t> index = FindColumn(all, column.name);
    column.is_identity = index && all[*index].is_identity;
  }
  if (may_go_straight && SuitsBulkCopy(target, all)) {
    return std::make_unique<StraightLoader>(tools, std::move(target), all);
  }
  if (tools.connection.dialect().rolls_back_definitions) return StagedLoader::Start(tools, target);
  return std::make_unique<StraightLoader>(tools, std::move(target), SqlColumns());
}

}  // namespace haul::sql_server
