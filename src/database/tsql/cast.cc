#include "database/tsql/cast.h"

#include <fmt/format.h>

#include "database/tsql/duck_text.h"
#include "database/tsql/errors.h"
#include "database/tsql/times.h"

namespace haul::tsql {
namespace {

using enum Base;

/// One conversion.
class Caster {
 public:
  Caster(const Term& from, const DataType& to, const CastOptions& options)
      : from_(from), to_(to), options_(options), style_(options.style.value_or(0)) {}

  [[nodiscard]] Result<Term> Convert() const {
    if (to_.is_text()) return Fitted(HAUL_TRY(Text()));
    if (to_.is_binary()) return Fitted(HAUL_TRY(Bytes()));
    if (from_.type.is_text()) return OrFail(HAUL_TRY(Parsed()));
    if (to_.is_number()) return Number();
    const bool is_day_count = from_.type.is_number() && to_.Is(kSmallDateTime, kDateTime);
    if (!to_.is_temporal() || !(from_.type.is_temporal() || is_day_count)) return Impossible();
    return TimeFrom(LocalTime(from_), OffsetOf(from_), to_);
  }

 private:
  [[nodiscard]] std::unexpected<Error> Impossible() const {
    return Refusal(fmt::format("a conversion from {} to {}{}", from_.type.name(), to_.name(),
                               style_ == 0 ? "" : fmt::format(" in the style {}", style_)));
  }

  [[nodiscard]] std::string Failing(int number, std::string_view message) const {
    return options_.is_try ? "NULL" : Failure(number, message);
  }

  [[nodiscard]] Result<std::string> Text() const {
    const DataType& type = from_.type;
    const std::string& sql = from_.sql;
    if (type.is_text()) return sql;
    if (type.is_temporal()) return TimeToText(from_, options_.style);
    if (type.base == kGuid) return Fill("upper(CAST($0 AS VARCHAR))", {sql});
    if (type.base == kBit) return Fill("CAST(CAST($0 AS INTEGER) AS VARCHAR)", {sql});
    if (type.is_binary()) {
      if (style_ != 1 && style_ != 2) return Impossible();
      return Fill(style_ == 1 ? "('0x' || hex($0))" : "hex($0)", {sql});
    }
    if (type.is_float()) {  // Six digits, and three in an exponent.
      if (style_ != 0) return Impossible();
      return Fill(R"(regexp_replace(printf('%.6g', $0), 'e([-+])(\d\d)$', 'e\10\2'))", {sql});
    }
    if (type.is_money() && style_ == 1) return Impossible();
    if (type.is_money() && style_ == 0)
      return Fill("CAST(CAST($0 AS DECIMAL(19,2)) AS VARCHAR)", {sql});
    if (type.precision > type.scale) return Fill("CAST($0 AS VARCHAR)", {sql});
    return Fill(R"(regexp_replace(CAST($0 AS VARCHAR), '^(-?)\.', '\10.'))", {sql});
  }

  [[nodiscard]] Result<std::string> Bytes() const {
    if (from_.type.is_binary()) return from_.sql;
    if (!from_.type.is_text()) return Impossible();
    if (style_ != 0) {
      return Fill(fmt::format("CASE WHEN regexp_full_match($0, '{}([[:xdigit:]]{{2}})*') THEN "
                              "unhex(substr($0, {})) WHEN $0 IS NOT NULL THEN {} END",
                              style_ == 1 ? "0[xX]" : "", style_ == 1 ? 3 : 1,
                              Failing(8114, "'the text is not hexadecimal'")),
                  {from_.sql});
    }
    // UTF-16, or the part that code page 1252 shares with Unicode.
    const std::string digits =
        from_.type.is_unicode()
            ? "CASE WHEN u < 65536 THEN printf('%02x%02x', u & 255, u >> 8) ELSE "
              "printf('%02x%02x%02x%02x', ((u - 65536) >> 10) & 255, 216 + ((u - 65536) >> 18), u "
              "& 255, 220 + ((u >> 8) & 3)) END"
            : fmt::format(
                  "CASE WHEN u < 128 OR u BETWEEN 160 AND 255 THEN printf('%02x', u) ELSE {} END",
                  Failure(8114, "'haul does not know the varchar bytes of ' || chr(u)"));
    return fmt::format(
        "unhex(list_aggregate([''] || list_transform(list_transform(regexp_extract_all({}, "
        "'(?s).'), lambda c: unicode(c)), lambda u: {}), 'string_agg', ''))",
        from_.sql, digits);
  }

  /// Cuts, refuses or pads text or bytes for the length of their type.
  [[nodiscard]] Term Fitted(std::string sql) const {
    const int length = to_.length;
    DataType type = to_;
    if (options_.column.empty() && type.is_text())
      type.casing = std::max(type.casing, from_.type.casing);
    const bool is_alike = from_.type.is_text() == to_.is_text() && from_.type.base <= kNVarChar;
    const bool fits =
        length == 0 || (is_alike && from_.type.length > 0 && from_.type.length <= length);
    if (fits && is_alike && !to_.is_padded())
      return {.sql = sql, .type = type, .constant = from_.constant};
    if (!fits) sql = Fill(Cutter(), {sql});
    if (to_.is_padded()) {
      sql = to_.is_text() ? fmt::format("rpad({}, {}, ' ')", sql, length)
                          : fmt::format("unhex(rpad(hex({}), {}, '0'))", sql, 2 * length);
    }
    return {.sql = sql, .type = type};
  }

  /// A pattern for what may be too long.
  [[nodiscard]] std::string Cutter() const {
    std::string cut = fmt::format("{}({}, {})", to_.is_text() ? "left" : "array_slice",
                                  to_.is_text() ? "$0" : "$0, 1", to_.length);
    std::string size = to_.is_text() ? "length(rtrim($0, ' '))" : "octet_length($0)";
    std::string instead;
    if (from_.type.is_integer() && !to_.is_unicode()) {
      instead = "'*'";
    } else if (from_.type.Is(kGuid, kFloat)) {
      instead = Failing(8115, fmt::format("$0 || ' does not fit {}'", to_.Declared()));
    } else if (!options_.column.empty()) {
      // A name in the pattern must not look like a place for an argument.
      std::string column(options_.column);
      std::erase(column, '$');
      instead = Failure(
          2628, DuckText(fmt::format(
                    "String or binary data would be truncated in the column {}, which is {}",
                    column, to_.Declared())));
      if (to_.is_unicode())
        size = R"(length(regexp_replace(rtrim($0, ' '), '[\x{10000}-\x{10FFFF}]', '..', 'g')))";
    } else {
      return cut;
    }
    return fmt::format("CASE WHEN {} <= {} THEN $0 WHEN {} > {} THEN {} ELSE {} END",
                       to_.is_text() ? "strlen($0)" : size, to_.length, size, to_.length, instead,
                       cut);
  }

  /// NULL where the text does not convert. DuckDB would take more than SQL Server does.
  [[nodiscard]] Result<std::string> Parsed() const {
    if (to_.is_temporal()) return HAUL_TRY(TimeFromText(from_, to_, options_.style)).sql;
    std::string text = Fill("trim($0, ' ')", {from_.sql});
    std::string_view form = R"([-+]?(\d+\.?\d*|\.\d+))";
    if (to_.base == kGuid) {
      text = Fill("left(ltrim($0, '{'), 36)", {from_.sql});
      form = "[[:xdigit:]]{8}(-[[:xdigit:]]{4}){4}[[:xdigit:]]{8}";
    } else if (to_.base == kBit) {
      return Fill(
          R"(CASE WHEN regexp_full_match($0, '(?i)false|[-+]?0*') THEN false WHEN regexp_full_match($0, '(?i)true|[-+]?\d+') THEN true END)",
          {text});
    } else if (to_.base != kDecimal) {
      if (to_.is_money()) text = Fill("regexp_replace($0, '[$,]', '', 'g')", {text});
      text = Fill("regexp_replace($0, '^[-+]?$', '0')", {text});
      if (to_.is_integer()) form = R"([-+]?\d+)";
      if (to_.is_float()) form = R"([-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?)";
    }
    return fmt::format("TRY_CAST(regexp_extract({}, '^{}$') AS {})", text, form, to_.Stored());
  }

  [[nodiscard]] Term OrFail(const std::string& parsed) const {
    if (options_.is_try) return {.sql = parsed, .type = to_};
    const std::string failure = Failure(
        to_.is_temporal() ? 241 : 245,
        fmt::format("'Conversion failed when converting the text ''' || left($0, 60) || ''' to {}'",
                    to_.Declared()));
    return {.sql = Fill(fmt::format("CASE WHEN $0 IS NOT NULL THEN coalesce($1, {}) END", failure),
                        {from_.sql, parsed}),
            .type = to_};
  }

  [[nodiscard]] Result<Term> Number() const {
    const DataType& type = from_.type;
    std::string sql = from_.sql;
    if (type.Is(kSmallDateTime, kDateTime)) {
      sql = Fill("(epoch_us($0) / 86400e6 + 25567)", {sql});
      if (to_.is_integer()) sql = Fill("floor($0 + 0.5)", {sql});
    } else if (!type.is_number()) {
      return Impossible();
    }
    if (to_.base == kBit) return Term{.sql = Fill("($0 <> 0)", {sql}), .type = to_};
    if (to_.is_integer() && type.Is(kDecimal, kFloat)) sql = Fill("trunc($0)", {sql});
    return Term{
        .sql = fmt::format("{}CAST({} AS {})", options_.is_try ? "TRY_" : "", sql, to_.Stored()),
        .type = to_};
  }

  const Term& from_;
  const DataType& to_;
  const CastOptions& options_;
  int style_;
};

}  // namespace

Result<Term> Cast(const Term& from, const DataType& to, const CastOptions& options) {
  if (from.type == to) return from;
  if (from.type.base == kNull || from.type.is_unknown() || to.is_unknown())
    return Typed(from.sql, to);
  return Caster(from, to, options).Convert();
}

Result<Term> AsText(const Term& from) {
  if (from.type.is_text()) return from;
  Term text = HAUL_TRY(Cast(from, Plain(kVarChar)));
  constexpr int kLongestValue = 41;
  text.type.length = kLongestValue;
  return text;
}

}  // namespace haul::tsql
