// Input: a script in T-SQL.

#include <simdutf.h>

#include "database/tsql/check.h"
#include "harness.h"

namespace haul::fuzz {

void Try(std::string_view input) {
  if (!simdutf::validate_utf8(input.data(), input.size())) return;
  const Result<> checked = CheckTsql(input);
  Expect(checked || checked.error().fault != Fault::kInternal, "an internal error");
}

}  // namespace haul::fuzz
