#include "format/delimited/row_faults.h"

#include <fmt/format.h>
#include <simdutf.h>

#include "base/text.h"
#include "format/delimited/tokens.h"

namespace haul::delimited {
namespace {

Error BadText(std::string message, std::string remedy) {
  return {.fault = Fault::kBadData,
          .code = "DelimitedTextBadDataDetected",
          .message = std::move(message),
          .remedy = std::move(remedy)};
}

std::string QuoteRemedy(std::string_view text, const Dialect& dialect) {
  const std::string quote(1, dialect.escapable());
  if (const auto escape = dialect.distinct_escape(); escape && text.contains(*escape + quote)) {
    return fmt::format("If {} is plain text in this file, set the dataset's escapeChar to {}.",
                       Quote(std::string(1, *escape)), Quote(quote));
  }
  if (text.contains('\\' + quote)) {
    return R"(If a backslash escapes quotes, set the dataset's escapeChar to "\\".)";
  }
  return R"(Check columnDelimiter. If quotes are plain text in this file, set quoteChar to "".)";
}

}  // namespace

Error BrokenQuote(std::uint32_t flaw, std::string_view text, const Dialect& dialect) {
  const std::string_view problem =
      flaw == Tokens::kUnclosedQuote
          ? "a quote is never closed"
          : "a quoted field is not closed, or goes on after its closing quote";
  return BadText(fmt::format("{}, in {}", problem, Quote(text)), QuoteRemedy(text, dialect));
}

Error TooManyFields(std::size_t fields, std::size_t width, std::string_view text) {
  return {
      .fault = Fault::kBadData,
      .code = "DelimitedTextMoreColumnsThanDefined",
      .message = fmt::format("the row has {} fields, and the first row has {}: {}", fields, width,
                             Quote(text)),
      .remedy =
          width == 1
              ? "Check columnDelimiter. If a title stands before the first row, set skipLineCount."
              : "A value that holds the delimiter needs quotes: check quoteChar and escapeChar."};
}

Error TooFewFields(std::size_t fields, std::size_t width, std::string_view text) {
  return BadText(fmt::format("the row has {} of {} fields: {}", fields, width, Quote(text)),
                 "Give it a delimiter for each field that is empty.");
}

Error CutOff(std::size_t fields, std::size_t width, std::string_view text) {
  return BadText(fmt::format("the last row has {} of {} fields and no line end: {}", fields, width,
                             Quote(text)),
                 "The file may have been cut off.");
}

Error NotUtf8(std::string_view text) {
  const std::size_t at = simdutf::validate_utf8_with_errors(text.data(), text.size()).count;
  return BadText(
      fmt::format("byte {} of the row is not UTF-8: {}", at + 1,
                  Quote(text.substr(at - std::min(at, 20UZ)))),
      "The file has another encoding than the dataset's encodingName, such as WINDOWS-1252.");
}

}  // namespace haul::delimited
