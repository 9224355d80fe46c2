#include "database/load/sift.h"

#include <numeric>

#include "database/query.h"

namespace haul {

Result<> Sift(Connection& connection, RowRange rows, const std::function<Result<>(RowRange)>& write,
              const RowRefusal& refuse) {
  const Dialect& dialect = connection.dialect();
  std::ignore = HAUL_TRY(Execute(connection, dialect.savepoint));
  Result<> written = write(rows);
  // A trigger or XACT_ABORT may have ended the transaction. Then the refusal is what to report.
  if (!written &&
      (written.error().fault != Fault::kBadData || !Execute(connection, dialect.undo_savepoint))) {
    return written;
  }
  std::ignore = HAUL_TRY(Execute(connection, dialect.release_savepoint));
  if (written) return {};
  if (rows.end - rows.begin == 1) return refuse(rows.begin, written.error());
  const std::int64_t middle = std::midpoint(rows.begin, rows.end);
  HAUL_TRY(Sift(connection, {.begin = rows.begin, .end = middle}, write, refuse));
  return Sift(connection, {.begin = middle, .end = rows.end}, write, refuse);
}

}  // namespace haul
