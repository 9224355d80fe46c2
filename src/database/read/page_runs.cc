#include "database/read/page_runs.h"

#include <fmt/format.h>

#include <algorithm>

#include "database/query.h"

namespace haul {
namespace {

constexpr std::size_t kPagesPerRun = 512;

}  // namespace

PageRuns::PageRuns(const DatabaseSource& source, Connection& connection)
    : dialect_(connection.dialect()),
      table_(dialect_.Quoted(source.dataset.table)),
      isolation_(std::max(source.isolation, Isolation::kRepeatableRead)) {
  if (dialect_.pages.count.empty() || source.dataset.database.is_embedded ||
      !source.query.empty() || source.procedure) {
    return;
  }
  const std::string sql =
      fmt::format(fmt::runtime(dialect_.pages.count), fmt::arg("table", dialect_.Literal(table_)));
  // Servers that only share the protocol do not understand the question.
  const auto pages = static_cast<std::size_t>(QueryInteger(connection, sql).value_or(0));
  size_ = std::max(1UZ, pages / kPagesPerRun);
}

std::string PageRuns::Query(std::size_t run) const {
  const auto from = [&](std::size_t first) {
    return fmt::format(fmt::runtime(dialect_.pages.from), fmt::arg("page", first * kPagesPerRun));
  };
  // The last run has no end, as the table may have grown since it was measured.
  return fmt::format("SELECT * FROM {} WHERE {}{}", table_, from(run),
                     run + 1 < size_ ? fmt::format(" AND NOT ({})", from(run + 1)) : "");
}

Result<> PageRuns::Join(Connection& connection, const std::string& snapshot) const {
  HAUL_TRY(connection.Begin(isolation_, snapshot));
  const std::string hold =
      fmt::format(fmt::runtime(dialect_.pages.hold), fmt::arg("table", table_));
  HAUL_TRY(Drain(*HAUL_TRY(connection.RunScript(hold, {}))));
  return {};
}

}  // namespace haul
