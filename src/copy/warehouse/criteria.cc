#include "copy/warehouse/criteria.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <ranges>

#include "base/text.h"
#include "copy/warehouse/file_format.h"

namespace haul::warehouse {
namespace {

using enum Method;
using enum SignIn;
using enum StoreKind;
using Type = FileFormat::Type;

/// The ways in which a method signs in to a kind of store.
struct StoreRule {
  Method method;
  StoreKind kind;
  std::vector<SignIn> for_text;
  std::vector<SignIn> for_columns;  ///< Parquet and ORC, if they differ.
};

const std::vector<StoreRule> kStoreRules = {
    {.method = kCopy,
     .kind = kBlob,
     .for_text = {kAccountKey, kSignature, kServicePrincipal, kSystemIdentity},
     .for_columns = {kAccountKey, kSignature}},
    {.method = kCopy,
     .kind = kLakeGen2,
     .for_text = {kAccountKey, kSignature, kServicePrincipal, kSystemIdentity}},
    {.method = kPolyBase, .kind = kBlob, .for_text = {kAccountKey, kSystemIdentity}},
    {.method = kPolyBase, .kind = kLakeGen2, .for_text = {kAccountKey, kSystemIdentity}},
    {.method = kPolyBase, .kind = kLakeGen1, .for_text = {kServicePrincipal}},
};

struct Facts : Candidate {
  [[nodiscard]] Node Property(std::string_view key) const { return dataset.type_properties[key]; }
  [[nodiscard]] bool is_text() const { return format.is_text(); }
  [[nodiscard]] const Selection& selection() const { return copy.source.selection; }

  [[nodiscard]] bool HasCodec(Type type, std::initializer_list<std::string_view> codecs) const {
    return format.type != type || std::ranges::contains(codecs, format.codec);
  }

  bool has_format = false;
  FileFormat format;  ///< Without one, it meets every criterion.
};

bool IsAscii(std::string_view text) {
  return std::ranges::all_of(text, [](char c) { return (c & 0x80) == 0; });
}

bool HasOneRowDelimiter(const Facts& f) {
  const std::string& end = f.format.row_delimiter;
  return f.Property("rowDelimiter").is_unknown() || end.size() == 1 || end == "\r\n";
}

bool EscapesByQuote(const Facts& f) {
  const Node escape = f.Property("escapeChar");
  return escape.is_unknown() || f.Property("quoteChar").is_unknown() ||
         (!f.format.quote.empty() && escape.TextOr("\\") == f.format.quote);
}

bool IsBlank(const Node& node) { return node.TextOr("") == ""; }

/// The legacy TextFormat comes with `otherNullValues`, which have "NULL" if it sets no nullValue.
bool HasOtherNull(const Facts& f, std::string_view text) {
  return std::ranges::contains(f.Property("otherNullValues").json(), Json(text));
}

bool SkipsNoLines(const Facts& f) {
  return f.copy.input["source"]["formatSettings"]["skipLineCount"].IntegerOr(0, 0) == 0 &&
         f.dataset.legacy_settings["skipLineCount"].IntegerOr(0, 0) == 0;
}

bool NamesNoFormat(const Facts& f) {
  const Translator& translator = f.copy.translator;
  const auto is_plain = [](const ColumnSpec& column) {
    return column.format.empty() && (!column.culture || column.culture->name == "en-US");
  };
  return translator.style.culture->name == "en-US" &&
         std::ranges::all_of(translator.formats | std::views::values, &std::string::empty) &&
         std::ranges::all_of(translator.mappings, is_plain, &ColumnMapping::source) &&
         std::ranges::all_of(translator.mappings, is_plain, &ColumnMapping::sink);
}

struct Criterion {
  std::optional<Method> method;  ///< If it is not of both.
  std::string_view demand;
  bool (*is_met)(const Facts&);
};

constexpr auto kOfAnyFiles = std::to_array<Criterion>({
    {.demand = "the format must be DelimitedText, Parquet or Orc",
     .is_met = [](const Facts& f) { return f.has_format; }},
    {.demand = "Parquet's compressionCodec must be none, snappy or gzip",
     .is_met =
         [](const Facts& f) { return f.HasCodec(Type::kParquet, {"none", "snappy", "gzip"}); }},
    {.demand = "ORC's codec must be none, zlib or snappy",
     .is_met = [](const Facts& f) { return f.HasCodec(Type::kOrc, {"none", "zlib", "snappy"}); }},
    {.demand = "recursive must be true for a folder",
     .is_met =
         [](const Facts& f) { return f.selection().is_one_file() || f.selection().recursive; }},
    {.demand = "wildcardFileName must be *, *.* or absent",
     .is_met =
         [](const Facts& f) {
           const std::string& pattern = f.selection().file_pattern;
           return pattern.empty() || pattern == "*" || pattern == "*.*";
         }},
    {.demand = "wildcardFolderPath must be absent",
     .is_met =
         [](const Facts& f) {
           return f.selection().folder_patterns.empty() &&
                  IsBlank(f.copy.input["source"]["storeSettings"]["wildcardFolderPath"]);
         }},
    {.demand = "modifiedDatetimeStart and modifiedDatetimeEnd must be absent",
     .is_met = [](const Facts& f) { return !f.selection().has_time_window(); }},
    {.demand = "prefix must be absent",
     .is_met =
         [](const Facts& f) {
           return f.selection().prefix.empty() &&
                  IsBlank(f.copy.input["source"]["storeSettings"]["prefix"]);
         }},
    {.demand = "fileListPath must be absent",
     .is_met = [](const Facts& f) { return f.selection().file_list.empty(); }},
    {.demand = "enablePartitionDiscovery must be false",
     .is_met = [](const Facts& f) { return !f.selection().partition_root; }},
    {.demand = "additionalColumns must be absent",
     .is_met = [](const Facts& f) { return f.copy.source.additional_columns.empty(); }},
});

constexpr auto kOfText = std::to_array<Criterion>({
    {.method = kCopy,
     .demand = R"(rowDelimiter must be set, to one character or \r\n)",
     .is_met = HasOneRowDelimiter},
    {.method = kPolyBase,
     .demand = R"(rowDelimiter must be \n, \r\n, \r or absent)",
     .is_met =
         [](const Facts& f) {
           const std::string& end = f.format.row_delimiter;
           return end.empty() || end == "\n" || end == "\r\n" || end == "\r";
         }},
    {.method = kCopy,
     .demand = "escapeChar must be the same as quoteChar, and not empty",
     .is_met = EscapesByQuote},
    {.method = kPolyBase,
     .demand = "quoteChar and escapeChar must be empty or absent",
     .is_met =
         [](const Facts& f) {
           return IsBlank(f.Property("quoteChar")) && IsBlank(f.Property("escapeChar"));
         }},
    {.method = kCopy,
     .demand = "columnDelimiter must be ASCII in UTF-8",
     .is_met =
         [](const Facts& f) {
           return f.format.encoding != "utf-8" || IsAscii(f.format.column_delimiter);
         }},
    {.demand = "nullValue must be empty or absent",
     .is_met =
         [](const Facts& f) {
           return IsBlank(f.Property("nullValue")) || HasOtherNull(f, "NULL");
         }},
    {.demand = "treatEmptyAsNull must be true",
     .is_met =
         [](const Facts& f) { return !f.dataset.legacy_settings.exists() || HasOtherNull(f, ""); }},
    {.method = kCopy,
     .demand = "encodingName must be UTF-8 or UTF-16",
     .is_met =
         [](const Facts& f) {
           return f.format.encoding == "utf-8" || f.format.encoding == "utf-16";
         }},
    {.method = kPolyBase,
     .demand = "encodingName must be UTF-8",
     .is_met = [](const Facts& f) { return f.format.encoding == "utf-8"; }},
    {.demand = "skipLineCount must be 0 or absent", .is_met = SkipsNoLines},
    {.method = kCopy,
     .demand = "compressionCodec must be none or gzip",
     .is_met = [](const Facts& f) { return f.HasCodec(Type::kText, {"none", "gzip"}); }},
    {.method = kPolyBase,
     .demand = "compressionCodec must be none, gzip or deflate",
     .is_met = [](const Facts& f) { return f.HasCodec(Type::kText, {"none", "gzip", "deflate"}); }},
    // These two are haul's own. The pool would pass over them, and could load other values.
    {.demand = "the translator must name no format or culture", .is_met = NamesNoFormat},
    {.demand = "skipEmptyRows must be false",
     .is_met =
         [](const Facts& f) {
           return f.copy.input["source"]["formatSettings"]["skipEmptyRows"].BooleanOr(false) ==
                  false;
         }},
});

/// Empty if the method can sign in to the store.
std::string DemandOfStore(Method method, const Facts& facts) {
  const auto rule = std::ranges::find_if(kStoreRules, [&](const StoreRule& each) {
    return each.method == method && each.kind == facts.store.kind;
  });
  if (rule == kStoreRules.end()) {
    return fmt::format("the source must be in Azure Blob Storage or ADLS {}, and not {}",
                       method == kCopy ? "Gen2" : "Gen1 or Gen2", facts.store.type);
  }
  const bool has_columns = facts.has_format && !facts.is_text() && !rule->for_columns.empty();
  const std::vector<SignIn>& ways = has_columns ? rule->for_columns : rule->for_text;
  const SignIn used = facts.store.sign_in;
  if (used == kUnknown || std::ranges::contains(ways, used)) return "";
  const auto names = ways | std::views::transform([](SignIn way) { return TitleOf(way); });
  return fmt::format("the source must sign in by {}, and not by {}", fmt::join(names, " or "),
                     TitleOf(used));
}

}  // namespace

std::vector<std::string> UnmetCriteria(Method method, const Candidate& source) {
  const std::optional<FileFormat> format = FileFormat::Of(source.dataset);
  const Facts facts{source, format.has_value(), format.value_or(FileFormat())};
  std::vector<std::string> unmet;
  if (const std::string demand = DemandOfStore(method, facts); !demand.empty())
    unmet.push_back(demand);
  const auto judge = [&](std::span<const Criterion> criteria) {
    for (const Criterion& criterion : criteria) {
      if (criterion.method.value_or(method) == method && !criterion.is_met(facts)) {
        unmet.emplace_back(criterion.demand);
      }
    }
  };
  if (!source.copy.source.is_table) judge(kOfAnyFiles);
  if (facts.is_text()) judge(kOfText);
  return unmet;
}

}  // namespace haul::warehouse
