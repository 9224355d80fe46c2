#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <span>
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

  /// Runs one statement, which is compiled once. No value may be part of `sql`.
  Result<> Run(std::string_view sql, std::initializer_list<Argument> arguments = {},
               const std::function<Result<>(const Row&)>& take = nullptr);

  /// Creates the tables of a new file, and refuses one of a later version.
  Result<> Initialise(std::int64_t version, std::span<const char* const> schema);

  /// The first column of the statement's last row; 0 if there is none.
  Result<std::int64_t> Integer(std::string_view sql,
                               std::initializer_list<Argument> arguments = {});

 private:
  struct Closer {
    void operator()(sqlite3* connection) const;
    void operator()(sqlite3_stmt* statement) const;
  };

  [[nodiscard]] std::unexpected<Error> Failure() const;

  std::string file_;
  std::unique_ptr<sqlite3, Closer> connection_;
  std::map<std::string, std::unique_ptr<sqlite3_stmt, Closer>, std::less<>> statements_;
};

}  // namespace haul
