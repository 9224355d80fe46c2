#pragma once

#include <cstddef>
#include <string>

#include "database/read/source.h"

namespace haul {

/// A table that is read whole, cut into short runs of its pages. One server process sends rows more
/// slowly than haul takes them, so several connections take turns.
class PageRuns {
 public:
  /// With only one run if the source is no large table, or its server cannot cut it.
  PageRuns(const DatabaseSource& source, Connection& connection);

  [[nodiscard]] std::size_t size() const { return size_; }

  /// In order, they give the rows as one scan would.
  [[nodiscard]] std::string Query(std::size_t run) const;

  /// Begins the transaction in which a connection reads. It fails if the table is in demand, since
  /// to queue behind one who waits for haul's other connections would be to wait for ever.
  Result<> Join(Connection& connection, const std::string& snapshot) const;

 private:
  const Dialect& dialect_;
  std::string table_;
  Isolation isolation_;
  std::size_t size_ = 1;
};

}  // namespace haul
