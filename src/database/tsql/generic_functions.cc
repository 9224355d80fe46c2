#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <map>
#include <ranges>

#include "base/text.h"
#include "database/tsql/cast.h"
#include "database/tsql/duck_text.h"
#include "database/tsql/errors.h"
#include "database/tsql/functions.h"
#include "database/tsql/operators.h"

namespace haul::tsql {
namespace {

using enum Base;

std::string ListOf(Terms terms) {
  return fmt::to_string(fmt::join(terms | std::views::transform(&Term::sql), ", "));
}

Result<Term> OfCommonType(std::string_view name, Terms arguments) {
  const std::vector<Term> terms = HAUL_TRY(Unify(arguments));
  return Term{.sql = fmt::format("{}({})", name, ListOf(terms)), .type = terms[0].type};
}

Result<Term> Extreme(std::string_view name, Terms arguments) {
  // DuckDB's own compare text by case.
  if (CommonOf(arguments).is_text()) return Refusal(fmt::format("{}() of text", name));
  return OfCommonType(name, arguments);
}

Result<Term> IsNull(std::string_view /*name*/, Terms arguments) {
  if (arguments[0].type.base == kNull) return arguments[1];
  const Term other = HAUL_TRY(Cast(arguments[1], arguments[0].type));
  return Term{.sql = Fill("coalesce($0, $1)", {arguments[0].sql, other.sql}),
              .type = arguments[0].type};
}

Result<Term> NullIf(std::string_view /*name*/, Terms arguments) {
  const Term first{.sql = "$0", .type = arguments[0].type};
  const Term second{.sql = "$1", .type = arguments[1].type};
  const std::string test = HAUL_TRY(Compare("=", first, second));
  return Typed(Fill(fmt::format("CASE WHEN {} THEN NULL ELSE $0 END", test),
                    {arguments[0].sql, arguments[1].sql}),
               first.type);
}

Result<Term> Choose(std::string_view /*name*/, Terms arguments) {
  const std::vector<Term> choices = HAUL_TRY(Unify(arguments.subspan(1)));
  const Term index = HAUL_TRY(Cast(arguments[0], Plain(kInt)));
  return Typed(fmt::format("[{}][greatest({}, 0)]", ListOf(choices), index.sql), choices[0].type);
}

Result<Term> Concat(std::string_view name, Terms arguments) {
  std::vector<Term> texts;
  int length = 0;
  for (const Term& argument : arguments) {
    texts.push_back(HAUL_TRY(AsText(argument)));
    length += texts.back().type.length;
  }
  if (name == "concat_ws") {
    texts[0].sql = Fill("coalesce($0, '')", {texts[0].sql});
    length += texts[0].type.length * static_cast<int>(texts.size());
  }
  const DataType common = CommonOf(texts);
  return Term{.sql = fmt::format("{}({})", name, ListOf(texts)),
              .type = common.Resized(common.length == 0 ? 0 : length)};
}

Result<Term> Power(std::string_view /*name*/, Terms arguments) {
  const DataType& type = arguments[0].type;
  const Term base = HAUL_TRY(Cast(arguments[0], Plain(kFloat)));
  const Term exponent = HAUL_TRY(Cast(arguments[1], Plain(kFloat)));
  const Term power = Typed(Fill("pow($0, $1)", {base.sql, exponent.sql}), Plain(kFloat));
  if (type.base == kDecimal) return Cast(power, Decimal(kMostDigits - type.scale, type.scale));
  return type.Is(kTinyInt, kMoney) ? Cast(power, Common(type, Plain(kInt))) : power;
}

Result<Term> PatIndex(std::string_view /*name*/, Terms arguments) {
  const Term text = HAUL_TRY(AsText(arguments[1]));
  if (!arguments[0].constant && !arguments[0].type.is_unknown()) {
    return Refusal("PATINDEX with a pattern that is worked out for each row");
  }
  const std::string whole = arguments[0].constant.value_or("");
  std::string_view like = whole;
  const bool is_anywhere = Consume(like, "%");
  const std::string regex =
      fmt::format("(?s{})^({}){}$", text.type.casing == Casing::kExact ? "" : "i",
                  is_anywhere ? ".*?" : "", PatternOf(like, ""));
  return Typed(
      Fill(
          fmt::format(
              "(length(regexp_extract($0, {0}, 1)) + 1) * CAST(regexp_matches($0, {0}) AS INTEGER)",
              DuckText(regex)),
          {text.sql}),
      Plain(kInt));
}

Result<Term> DataLength(std::string_view /*name*/, Terms arguments) {
  const DataType& type = arguments[0].type;
  if (type.base > kNVarChar && !type.is_unknown())
    return Refusal(fmt::format("DATALENGTH of {}", type.name()));
  if (type.is_text() && !type.is_unicode())
    return Typed(Fill("length($0)", {arguments[0].sql}), Plain(kInt));
  return Typed(Fill("octet_length($0)", {HAUL_TRY(Cast(arguments[0], Plain(kVarBinary))).sql}),
               Plain(kInt));
}

Result<Term> HashBytes(std::string_view /*name*/, Terms arguments) {
  static const std::map<std::string, std::string_view> kHashes = {
      {"md5", "md5"}, {"sha", "sha1"}, {"sha1", "sha1"}, {"sha2_256", "sha256"}};
  const std::string algorithm = arguments[0].constant.value_or("md5");
  const auto hash = kHashes.find(ToLower(algorithm));
  if (hash == kHashes.end() || !(arguments[0].constant || arguments[0].type.is_unknown())) {
    return Refusal("HASHBYTES, but for MD5, SHA1 and SHA2_256");
  }
  const Term bytes = HAUL_TRY(Cast(arguments[1], Plain(kVarBinary)));
  return Typed(fmt::format("unhex({}({}))", hash->second, bytes.sql),
               Plain(kVarBinary).Resized(8000));
}

Result<Term> IsDate(std::string_view /*name*/, Terms arguments) {
  const Term time = HAUL_TRY(Cast(arguments[0], Plain(kDateTime), {.is_try = true}));
  return Typed(Fill("coalesce(year($0) >= 1753, false)", {time.sql}), Plain(kInt));
}

struct Generic {
  std::string_view name;
  std::size_t fewest;
  std::size_t most;
  Result<Term> (*call)(std::string_view name, Terms arguments);
};

constexpr std::size_t kMany = 254;

// NOLINTBEGIN(modernize-use-designated-initializers): it is a table.
constexpr auto kGenerics = std::to_array<Generic>({
    {"choose", 2, kMany, Choose},
    {"coalesce", 2, kMany, OfCommonType},
    {"concat", 2, kMany, Concat},
    {"concat_ws", 3, kMany, Concat},
    {"datalength", 1, 1, DataLength},
    {"greatest", 1, kMany, Extreme},
    {"hashbytes", 2, 2, HashBytes},
    {"isdate", 1, 1, IsDate},
    {"isnull", 2, 2, IsNull},
    {"least", 1, kMany, Extreme},
    {"nullif", 2, 2, NullIf},
    {"patindex", 2, 2, PatIndex},
    {"power", 2, 2, Power},
});
// NOLINTEND(modernize-use-designated-initializers)

}  // namespace

Called CallGeneric(std::string_view name, Terms arguments) {
  const auto* generic = std::ranges::find(kGenerics, name, &Generic::name);
  if (generic == kGenerics.end() || arguments.size() < generic->fewest ||
      arguments.size() > generic->most) {
    return std::nullopt;
  }
  return generic->call(name, arguments);
}

}  // namespace haul::tsql
