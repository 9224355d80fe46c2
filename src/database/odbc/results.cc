#include "database/odbc/results.h"

#include <algorithm>

namespace haul::odbc {

Result<std::unique_ptr<Results>> StatementResults::Of(Link& link, std::string_view sql,
                                                      const Parameters& parameters) {
  auto results = std::make_unique<StatementResults>(link);
  results->arguments_ = HAUL_TRY(Arguments::From(parameters));
  HAUL_TRY(results->arguments_.Bind(results->statement_));
  HAUL_TRY(results->statement_.Execute(sql));
  return results;
}

Result<const SqlColumns*> StatementResults::NextResult() {
  rows_.reset();
  while (!has_ended_) {
    if (std::exchange(has_begun_, true) && !HAUL_TRY(statement_.Advance())) {
      has_ended_ = true;
      aftermath_.outputs = HAUL_TRY(arguments_.Outputs());
      break;
    }
    const std::vector<Description> descriptions = HAUL_TRY(statement_.Describe());
    if (!descriptions.empty()) return &rows_.emplace(statement_, descriptions).columns();
    SQLLEN count = 0;
    SQLRowCount(statement_.get(), &count);
    aftermath_.rows_affected += std::max(count, SQLLEN{0});
  }
  return nullptr;
}

Aftermath StatementResults::aftermath() const {
  Aftermath aftermath = aftermath_;
  aftermath.messages = statement_.messages();
  return aftermath;
}

}  // namespace haul::odbc
