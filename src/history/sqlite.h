#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <variant>

#include "base/error.h"

struct sqlite3;
struct sqlite3_stmt;

namespace haul {

/// A connection, for one thread at a time.
class Sqlite {
 public:
  using Argument = std::variant<std::int64_t, std::string_view>;

  class Row {
   public:
    explicit Row(sqlite3_stmt* statement) : statement_(statement) {}

    [[nodiscard]] std::int64_t Integer(int column) const;
    [[nodiscard]] std::string_view Text(int column) const;

   private:
    sqlite3_stmt* statement_;
  };

  static Result<Sqlite> Open(const std::filesystem::path& file);

  /// Runs one statement, which is compiled once. `sql` must be a literal.
  Result<> Run(const char* sql, std::initializer_list<Argument> arguments = {},
               const std::function<Result<>(const Row&)>& take = nullptr);

  /// The first column of the statement's last row; 0 if there is none.
  Result<std::int64_t> Integer(const char* sql, std::initializer_list<Argument> arguments = {});

 private:
  struct Closer {
    void operator()(sqlite3* connection) const;
    void operator()(sqlite3_stmt* statement) const;
  };

  [[nodiscard]] std::unexpected<Error> Failure() const;

  std::string file_;
  std::unique_ptr<sqlite3, Closer> connection_;
  std::map<const char*, std::unique_ptr<sqlite3_stmt, Closer>> statements_;
};

}  // namespace haul
