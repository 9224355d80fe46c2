#include "flow/expression/literal.h"

#include <fmt/format.h>

#include <charconv>
#include <utility>

#include "base/text.h"
#include "flow/expression/sql.h"
#include "flow/functions/java/number_text.h"

namespace haul::flow {
namespace {

using enum FlowType::Kind;

std::unexpected<Error> NoNumber(std::string_view written) {
  return Mistake(fmt::format("{} is not a number that any type holds", Quote(written)));
}

Result<Term> Fractional(std::string_view written) {
  const std::optional<double> number = java::ParseFloating<double>(written);
  if (!number) return NoNumber(written);
  const FlowType type{.kind = ToLower(written.back()) == 'f' ? kFloat : kDouble};
  return Term{.sql = fmt::format("CAST('{}' AS {})", *number, type.Sql()),
              .type = type,
              .is_constant = true,
              .value = Json(*number)};
}

}  // namespace

Result<Term> NumberLiteral(std::string_view written) {
  const std::string lower = ToLower(written);
  std::string_view digits = lower;
  const bool is_negative = Consume(digits, "-");
  const bool is_hex = Consume(digits, "0x");
  if (!is_hex && digits.find_first_of(".efd") != std::string_view::npos) return Fractional(written);
  const bool is_long = digits.ends_with('l');
  if (is_long) digits.remove_suffix(1);

  const std::string text = fmt::format("{}{}", is_negative ? "-" : "", digits);
  std::int64_t number = 0;
  const auto [end, error] =
      std::from_chars(text.data(), text.data() + text.size(), number, is_hex ? 16 : 10);
  if (end != text.data() + text.size()) return NoNumber(written);
  if (error == std::errc()) {
    return Term::Integral(number,
                          {.kind = is_long || !std::in_range<int>(number) ? kLong : kInteger});
  }
  if (is_hex || is_long || digits.size() > kMaxDecimalDigits) return NoNumber(written);
  const FlowType type = FlowType::Decimal(static_cast<int>(digits.size()), 0);
  return Term{
      .sql = fmt::format("CAST('{}' AS {})", text, type.Sql()), .type = type, .is_constant = true};
}

}  // namespace haul::flow
