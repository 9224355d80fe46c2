#include "database/mysql/literals.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/text.h"
#include "database/connection.h"
#include "types/calendar.h"
#include "types/convert.h"

namespace haul {
namespace {

constexpr std::size_t kLongestLiteral = 48;

/// Between `opening` and a quote.
Kernel Quoter(std::string_view opening) {
  return EachText(opening.size() + 1, [opening](std::string_view text, char*& to) {
    to = std::ranges::copy(opening, to).out;
    for (std::size_t quote = 0; (quote = text.find('\'')) != std::string_view::npos;) {
      to = CopyPadded(text.substr(0, quote + 1), to);
      *to++ = '\'';
      text.remove_prefix(quote + 1);
    }
    to = CopyPadded(text, to);
    *to++ = '\'';
    return Verdict::kExact;
  });
}

Kernel HyphenRemover() {
  return EachText(0, [](std::string_view text, char*& to) {
    to = std::ranges::remove_copy(text, to, '-').out;
    return Verdict::kExact;
  });
}

/// With an exponent, MySQL reads a double. A Single's own shortest digits would be rounded twice.
char* WriteReal(double value, char* to) {
  return std::to_chars(to, to + kLongestLiteral, value, std::chars_format::scientific).ptr;
}

/// MySQL counts a span's days among its hours.
char* WriteSpan(const Moment& value, char* to) {
  const Moment span = value.seconds < 0 ? Negate(value) : value;
  return fmt::format_to(to, "'{}{}:{:02}:{:02}.{:06}'", value.seconds < 0 ? "-" : "",
                        span.seconds / 3600, span.seconds / 60 % 60, span.seconds % 60,
                        span.nanos / 1000);
}

std::vector<Kernel> KernelsFor(const SqlColumn& column) {
  const Kind kind = column.type.kind;
  if (column.type.is_float()) {
    return {EachValue<double, double>([](double value, double& same) {
              same = value;
              return std::isfinite(value) ? Verdict::kExact : Verdict::kOutOfRange;
            }),
            EachToText<double>(kLongestLiteral, WriteReal)};
  }
  if (kind == Kind::kTimeSpan) return {EachToText<Moment>(kLongestLiteral, WriteSpan)};
  if (kind == Kind::kBytes || (kind == Kind::kGuid && column.declared.starts_with("binary"))) {
    return {Quoter("_binary'")};
  }
  std::vector<Kernel> kernels =
      FindConversion(column.type, {.kind = Kind::kString}, {.boolean_as_number = true})
          .value_or(std::vector<Kernel>());
  if (column.declared.starts_with("year")) {
    // Even in strict mode, MySQL would make 2024 of 24.
    kernels.insert(kernels.begin(),
                   EachValue<std::int64_t, std::int64_t>([](std::int64_t year, std::int64_t& same) {
                     same = year;
                     return year > 0 && year < 100 ? Verdict::kOutOfRange : Verdict::kExact;
                   }));
  }
  if (kind == Kind::kGuid && column.declared == "char(32)") kernels.push_back(HyphenRemover());
  if (kind >= Kind::kString) kernels.push_back(Quoter("'"));
  return kernels;
}

}  // namespace

MySqlLiterals::MySqlLiterals(const SqlColumn& column) : column_(column) {
  for (Kernel& kernel : KernelsFor(column)) steps_.emplace_back(std::move(kernel), ColumnBuffer());
}

Result<std::span<const std::string_view>> MySqlLiterals::Of(const Column& values) {
  Column column = values;
  std::vector<Flaw> flaws;
  for (auto& [kernel, buffer] : steps_) {
    kernel(column, buffer, flaws);
    column.data = buffer.values.data();
  }
  if (flaws.empty()) return column.values<std::string_view>();
  ColumnBuffer scratch;
  return Fail(SqlError(
      "22003", fmt::format("the column {} cannot hold {}", Quote(column_.name),
                           Quote(ValueText(column_.type, values, flaws[0].index, scratch)))));
}

}  // namespace haul
