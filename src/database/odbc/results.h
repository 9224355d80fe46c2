#pragma once

#include <memory>
#include <optional>

#include "database/connection.h"
#include "database/odbc/arguments.h"
#include "database/odbc/row_reader.h"

namespace haul::odbc {

class StatementResults final : public Results {
 public:
  /// The parameters take the places of the question marks, in order.
  static Result<std::unique_ptr<Results>> Of(Link& link, std::string_view sql,
                                             const Parameters& parameters = {});

  explicit StatementResults(Link& link) : statement_(link) {}

  /// On which something must be started before anything else is called.
  Statement& statement() { return statement_; }

  Result<const SqlColumns*> NextResult() override;
  Result<bool> Next(Batch& batch) override { return rows_ ? rows_->Next(batch) : false; }
  [[nodiscard]] Aftermath aftermath() const override;

 private:
  Arguments arguments_;
  Statement statement_;
  std::optional<RowReader> rows_;
  Aftermath aftermath_;
  bool has_begun_ = false;
  bool has_ended_ = false;
};

}  // namespace haul::odbc
