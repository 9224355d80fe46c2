#include "database/mysql/loader.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <tuple>
#include <utility>
#include <vector>

#include "database/mysql/dialect.h"
#include "database/mysql/literals.h"

namespace haul {
namespace {

// Well under the 4 MiB that older servers take by default. Larger statements are no faster.
constexpr std::size_t kStatementBytes = 256 << 10;

class MySqlLoader final : public Loader {
 public:
  MySqlLoader(MYSQL* handle, const LoadTarget& target)
      : handle_(handle), most_rows_(target.batch_rows > 0 ? target.batch_rows : INT64_MAX) {
    std::vector<std::string> names;
    for (const SqlColumn& column : target.columns) {
      names.push_back(MySqlDialect().Quoted(column.name));
      literals_.emplace_back(column);
    }
    start_ = fmt::format("INSERT INTO {} ({}) VALUES ", MySqlDialect().Quoted(target.table),
                         fmt::join(names, ", "));
  }

  ~MySqlLoader() override { std::ignore = AwaitAnswer(); }
  MySqlLoader(const MySqlLoader&) = delete;
  MySqlLoader& operator=(const MySqlLoader&) = delete;

  Result<> Add(const Batch& batch) override {
    std::vector<const std::string_view*> next;
    for (std::size_t i = 0; i < literals_.size(); ++i) {
      next.push_back(HAUL_TRY(literals_[i].Of(batch.columns[i])).data());
    }
    for (std::size_t row = 0; row < batch.rows; ++row) {
      statement_.Append(rows_ == 0 ? std::string_view(start_) : ",");
      for (std::size_t i = 0; i < next.size(); ++i) {
        statement_.Push(i == 0 ? '(' : ',');
        statement_.Append(batch.columns[i].present[row] != 0 ? *next[i]++ : "NULL");
      }
      statement_.Push(')');
      if (++rows_ == most_rows_ || statement_.size() >= kStatementBytes) HAUL_TRY(Send());
    }
    return {};
  }

  Result<> Finish() override {
    if (rows_ > 0) HAUL_TRY(Send());
    return AwaitAnswer();
  }

 private:
  Result<> Send() {
    HAUL_TRY(AwaitAnswer());
    if (mysql_send_query(handle_, statement_.data(), statement_.size()) != 0) {
      return Fail(MySqlError(handle_));
    }
    is_awaited_ = true;
    statement_.Clear();
    rows_ = 0;
    return {};
  }

  Result<> AwaitAnswer() {
    if (std::exchange(is_awaited_, false) && mysql_read_query_result(handle_) != 0) {
      return Fail(MySqlError(handle_));
    }
    return {};
  }

  MYSQL* handle_;
  std::int64_t most_rows_;
  std::string start_;
  std::vector<MySqlLiterals> literals_;
  Buffer statement_;
  std::int64_t rows_ = 0;
  bool is_awaited_ = false;
};

}  // namespace

Result<std::unique_ptr<Loader>> LoadMySql(MySqlSession& session, const LoadTarget& target) {
  MYSQL* handle = HAUL_TRY(session.For(MySqlAuthor::kHaul));
  return std::make_unique<MySqlLoader>(handle, target);
}

}  // namespace haul
