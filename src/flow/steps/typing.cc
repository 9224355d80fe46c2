#include "flow/steps/typing.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <utility>

#include "flow/expression/binder.h"

namespace haul::flow {
namespace {

using enum FlowType::Kind;

// A type must lose nothing: 007 stays text, as does a number with more digits than it holds.
constexpr std::string_view kWhole = "-?(0|[1-9][0-9]*)";
constexpr std::string_view kFraction =
    R"(-?((0|[1-9][0-9]{0,14})(\.[0-9]+)?|\.[0-9]+)([eE][-+]?[0-9]+)?)";
constexpr std::string_view kDecimalText = R"(-?(0|[1-9][0-9]{0,19})(\.[0-9]{1,18})?)";
constexpr std::string_view kDay = "[0-9]{4}-[0-9]{2}-[0-9]{2}";
constexpr std::string_view kMoment =
    R"([0-9]{4}-[0-9]{2}-[0-9]{2}([ T][0-9]{2}:[0-9]{2}:[0-9]{2}(\.[0-9]+)?(Z|[-+][0-9]{2}:[0-9]{2})?)?)";

Result<std::vector<std::string>> ReadTexts(Stage& stage, std::string_view option) {
  std::vector<std::string> texts;
  for (const Node& element : HAUL_TRY(HAUL_TRY(stage.Option(option)).Elements())) {
    std::string text = HAUL_TRY(element.TextOr(""));
    if (!text.empty()) texts.push_back(std::move(text));
  }
  return texts;
}

}  // namespace

Result<Typing> Typing::Read(Stage& stage) {
  Typing typing(stage);
  typing.date_formats_ = HAUL_TRY(ReadTexts(stage, "dateFormats"));
  typing.timestamp_formats_ = HAUL_TRY(ReadTexts(stage, "timestampFormats"));
  typing.boolean_words_ = HAUL_TRY(ReadTexts(stage, "booleanFormat"));
  if (!typing.boolean_words_.empty() && typing.boolean_words_.size() != 2) {
    return HAUL_TRY(stage.Option("booleanFormat"))
        .Invalid("it must be the texts for true and false");
  }
  const Node integral = HAUL_TRY(stage.Option("preferredIntegralType"));
  const Node fractional = HAUL_TRY(stage.Option("preferredFractionalType"));
  const FlowType::Kind whole = std::array{kInteger, kShort, kLong}.at(
      HAUL_TRY(integral.Choice({"integer", "short", "long"})));
  const FlowType::Kind fraction = std::array{kDouble, kFloat, kDecimal}.at(
      HAUL_TRY(fractional.Choice({"double", "float", "decimal"})));

  const auto guess = [&](FlowType type, std::string_view shape) {
    typing.guesses_.push_back({.type = std::move(type), .shape = std::string(shape)});
  };
  guess({.kind = kBoolean}, typing.boolean_words_.empty() ? "(?i)true|false" : "");
  for (const FlowType::Kind kind : {kShort, kInteger, kLong}) {
    if (kind >= whole) guess({.kind = kind}, kWhole);
  }
  if (fraction == kDecimal) guess(FlowType::Decimal(kMaxDecimalDigits, 18), kDecimalText);
  guess({.kind = fraction == kFloat ? kFloat : kDouble}, kFraction);
  // A date's format also fits the start of a timestamp, so those of timestamps come first.
  if (!typing.timestamp_formats_.empty()) guess({.kind = kTimestamp}, "");
  if (!typing.date_formats_.empty()) guess({.kind = kDate}, "");
  guess({.kind = kDate}, kDay);
  guess({.kind = kTimestamp}, kMoment);
  return typing;
}

Result<std::vector<std::string>> Typing::Attempts(const Term& text, const FlowType& type) const {
  std::vector<std::string> attempts;
  if (!text.type.is(kString)) return attempts;
  if (type.is(kBoolean) && !boolean_words_.empty()) {
    attempts.push_back(fmt::format("CASE {} WHEN {} THEN true WHEN {} THEN false END", text.sql,
                                   SqlText(boolean_words_[0]), SqlText(boolean_words_[1])));
  }
  if (!type.is_time()) return attempts;
  for (const std::string& format : type.is(kDate) ? date_formats_ : timestamp_formats_) {
    attempts.push_back(
        HAUL_TRY(flow::Convert(text, type, stage_->shop.environment, {.format = format})).sql);
  }
  return attempts;
}

Result<Term> Typing::Convert(const Term& term, const DeclaredColumn& column) const {
  // A format says how text is spelt, and nothing about a value that has a type already.
  const std::string format = term.type.is(kString) ? column.format : "";
  Term converted = HAUL_TRY(stage_->Convert(term, column.type, column.name, format));
  if (!format.empty()) return converted;
  const std::vector<std::string> attempts = HAUL_TRY(Attempts(term, column.type));
  if (!attempts.empty()) {
    converted.sql = fmt::format("coalesce({}, {})", CommaList(attempts), converted.sql);
  }
  return converted;
}

Result<std::string> Typing::Fits(const Term& text, const Guess& guess) const {
  if (guess.shape.empty()) {
    const std::vector<std::string> attempts = HAUL_TRY(Attempts(text, guess.type));
    return fmt::format("coalesce({}) IS NOT NULL", CommaList(attempts));
  }
  return fmt::format(
      "CASE WHEN regexp_full_match({0}, {1}) THEN TRY_CAST({0} AS {2}) IS NOT NULL ELSE false END",
      text.sql, SqlText(guess.shape), guess.type.Sql());
}

Result<> Typing::InferDriftedTypes() const {
  Relation& rows = stage_->rows();
  std::vector<StreamColumn*> columns;
  std::vector<std::string> verdicts;
  for (StreamColumn& column : rows.columns) {
    if (!column.is_drifted || !column.type.is(kString)) continue;
    // Empty for a column without values; else a digit for each guess, 1 if they all fit it.
    std::vector<std::string> digits;
    for (const Guess& guess : guesses_) {
      digits.push_back(fmt::format("CAST(bool_and({}) FILTER (WHERE {} IS NOT NULL) AS INTEGER)",
                                   HAUL_TRY(Fits(TermOf(column), guess)), column.sql));
    }
    verdicts.push_back(fmt::format("concat({})", CommaList(digits)));
    columns.push_back(&column);
  }
  if (columns.empty()) return {};
  const std::string table = HAUL_TRY(stage_->shop.Spool(rows));
  const std::vector<Host::TextRow> found = HAUL_TRY(
      stage_->shop.host.Query(fmt::format("SELECT {} FROM {}", CommaList(verdicts), table)));
  std::vector<std::string> items;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const std::size_t best = found.front()[i].value_or("").find('1');
    if (best == std::string::npos) continue;
    StreamColumn& column = *columns[i];
    const Term typed =
        HAUL_TRY(Convert(TermOf(column), {.name = column.name, .type = guesses_[best].type}));
    column.sql = stage_->shop.Add(items, typed.sql);
    column.type = typed.type;
  }
  rows.Extend(items);
  return {};
}

}  // namespace haul::flow
