#include "logs/openrowset.h"

#include <arrow/util/uri.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <ranges>
#include <span>

#include "base/text.h"
#include "store/path.h"

namespace haul {
namespace {

constexpr std::array<std::string_view, 5> kColumns = {"Timestamp", "Level", "OperationName",
                                                      "OperationItem", "Message"};

std::string Enclose(std::string_view text, char quote) {
  std::string enclosed(1, quote);
  for (const char c : text) enclosed.append(c == quote ? 2 : 1, c);
  return enclosed + quote;
}

struct Token {
  enum class Form : std::uint8_t { kWord, kText, kName, kMark };

  Form form;
  std::string value;
  bool follows_space = false;

  [[nodiscard]] bool Is(std::string_view word) const {
    return (form == Form::kWord || form == Form::kMark) && EqualsIgnoringCase(value, word);
  }

  [[nodiscard]] std::string Sql() const {
    if (form == Form::kText) return Enclose(value, '\'');
    return form == Form::kName ? Enclose(value, '"') : value;
  }
};

std::string TakeEnclosed(std::string_view& sql, char closer) {
  std::string value;
  while (!sql.empty()) {
    const char c = sql[0];
    sql.remove_prefix(1);
    if (c == closer && !Consume(sql, {&closer, 1})) break;
    value += c;
  }
  return value;
}

Token TakeToken(std::string_view& sql) {
  using enum Token::Form;
  if (Consume(sql, "'") || Consume(sql, "N'")) {
    return {.form = kText, .value = TakeEnclosed(sql, '\'')};
  }
  if (Consume(sql, "[")) return {.form = kName, .value = TakeEnclosed(sql, ']')};
  if (Consume(sql, "\"")) return {.form = kName, .value = TakeEnclosed(sql, '"')};
  const auto in_word = [](char c) {
    return IsLetter(c) || IsDigit(c) || c == '_' || (c & 0x80) != 0;
  };
  const auto size = static_cast<std::size_t>(std::ranges::find_if_not(sql, in_word) - sql.begin());
  Token token{.form = size > 0 ? kWord : kMark,
              .value = std::string(sql.substr(0, std::max(size, 1UZ)))};
  sql.remove_prefix(token.value.size());
  return token;
}

std::vector<Token> Tokenise(std::string_view sql) {
  std::vector<Token> tokens;
  const auto skip = [&](std::string_view opener, std::string_view closer) {
    if (!Consume(sql, opener)) return false;
    sql.remove_prefix(sql.contains(closer) ? sql.find(closer) + closer.size() : sql.size());
    return true;
  };
  for (bool follows_space = false; !sql.empty();) {
    if (skip("--", "\n") || skip("/*", "*/") || skip(" ", "") || skip("\n", "") || skip("\r", "") ||
        skip("\t", "")) {
      follows_space = true;
    } else {
      tokens.push_back(TakeToken(sql));
      tokens.back().follows_space = std::exchange(follows_space, false);
    }
  }
  return tokens;
}

using Tokens = std::span<const Token>;

/// Takes `( ... )` off the front, and returns the parts between its commas.
std::vector<Tokens> TakeList(Tokens& rest) {
  std::vector<Tokens> parts;
  for (std::size_t depth = 0, start = 1, i = 0; i < rest.size(); ++i) {
    if (depth == 1 && (rest[i].Is(",") || rest[i].Is(")"))) {
      parts.push_back(rest.first(i).subspan(std::exchange(start, i + 1)));
    }
    depth += rest[i].Is("(") ? 1 : 0;
    depth -= rest[i].Is(")") ? 1 : 0;
    if (depth == 0) {
      rest = rest.subspan(i + 1);
      return parts;
    }
  }
  return {};
}

bool StartsCall(Tokens rest, std::string_view name) {
  return rest.size() > 1 && rest[0].Is(name) && rest[1].Is("(");
}

/// A column of `WITH` is found by its ordinal, else by its name, else by its place.
std::string Projection(const std::vector<Tokens>& declared) {
  std::vector<std::string> columns;
  for (const Tokens column : declared) {
    if (column.empty()) continue;
    const auto* named = std::ranges::find_if(
        kColumns, [&](auto name) { return EqualsIgnoringCase(name, column[0].value); });
    std::size_t index = named != kColumns.end() ? static_cast<std::size_t>(named - kColumns.begin())
                                                : columns.size();
    if (const std::string& last = column.back().value; last.size() == 1 && IsDigit(last[0])) {
      index = static_cast<std::size_t>(last[0] - '1');
    }
    columns.push_back(fmt::format("{} AS {}", index < kColumns.size() ? kColumns.at(index) : "NULL",
                                  Enclose(column[0].value, '"')));
  }
  return columns.empty() ? fmt::format("{}", fmt::join(kColumns, ", "))
                         : fmt::format("{}", fmt::join(columns, ", "));
}

Result<std::string> TakeOpenrowset(Tokens& rest, const BulkCondition& condition_for) {
  rest = rest.subspan(1);
  const std::vector<Tokens> options = TakeList(rest);
  std::vector<std::string> conditions;
  for (const Token& token : !options.empty() && !options[0].empty() && options[0][0].Is("BULK")
                                ? options[0]
                                : Tokens()) {
    if (token.form == Token::Form::kText) {
      conditions.push_back(HAUL_TRY(condition_for(token.value)));
    }
  }
  if (conditions.empty()) {
    return Fail({.fault = Fault::kBadDefinition,
                 .code = "InvalidQuery",
                 .message = "OPENROWSET must start with BULK and a path, and be closed"});
  }
  std::vector<Tokens> declared;
  if (StartsCall(rest, "WITH")) declared = TakeList(rest = rest.subspan(1));
  return fmt::format(" (SELECT {} FROM logs WHERE {}) ", Projection(declared),
                     fmt::join(conditions, " OR "));
}

/// `TOP n` or `TOP (n)`, as a LIMIT clause.
std::string TakeTop(Tokens& rest) {
  const std::size_t size = rest[1].Is("(") && rest.size() > 3 ? 4 : 2;
  std::string limit = " LIMIT " + rest[size / 2].Sql();
  rest = rest.subspan(size);
  return limit;
}

std::vector<std::string> PartsFromTheEnd(std::string_view path) {
  std::vector<std::string> parts;
  for (const auto part : std::views::split(path, '/')) {
    parts.emplace(parts.begin(), std::string_view(part));
  }
  return parts;
}

}  // namespace

Result<std::string> TranslateSynapseQuery(std::string_view query,
                                          const BulkCondition& condition_for) {
  const std::vector<Token> tokens = Tokenise(query);
  if (std::ranges::none_of(tokens, [](const Token& token) { return token.Is("OPENROWSET"); })) {
    return std::string(query);
  }
  std::string sql = "SET default_collation = 'nocase'; ";  // As in Synapse.
  std::vector<std::string> limits(1);                      // One for each open parenthesis.
  for (Tokens rest = tokens; !rest.empty();) {
    if (StartsCall(rest, "OPENROWSET")) {
      sql += HAUL_TRY(TakeOpenrowset(rest, condition_for));
    } else if (rest.size() > 1 && rest[0].Is("TOP") &&
               (rest[1].Is("(") || IsDigit(rest[1].value[0]))) {
      limits.back() = TakeTop(rest);
    } else {
      if (rest[0].Is(")") || rest[0].Is(";")) sql += std::exchange(limits.back(), {});
      if (rest[0].Is(")") && limits.size() > 1) limits.pop_back();
      if (rest[0].Is("(")) limits.emplace_back();
      // DuckDB's LIKE pays no heed to the collation.
      sql += (rest[0].follows_space ? " " : "") + (rest[0].Is("LIKE") ? "ILIKE" : rest[0].Sql());
      rest = rest.subspan(1);
    }
  }
  return sql + limits.back();
}

std::vector<std::size_t> MatchBulkPath(std::string_view bulk_path,
                                       const std::vector<std::string>& files,
                                       const std::string& root) {
  std::string pattern = arrow::util::UriUnescape(bulk_path.substr(0, bulk_path.find('?')));
  if (pattern.ends_with('/')) pattern += '*';
  std::vector<std::string> wanted = PartsFromTheEnd(pattern);
  const bool is_any_depth = wanted[0] == "**";
  if (is_any_depth) wanted.erase(wanted.begin());
  wanted.erase(std::ranges::find(wanted, "..."), wanted.end());
  const auto in_layout =
      static_cast<std::size_t>(std::ranges::find(wanted, "copyactivity-logs") - wanted.begin());

  std::vector<std::size_t> best;
  std::size_t best_depth = 0;
  for (std::size_t i = 0; i < files.size(); ++i) {
    const std::vector<std::string> parts = PartsFromTheEnd(files[i]);
    const std::size_t below_root = PartsFromTheEnd(RelativeTo(files[i], root)).size();
    const std::size_t needed = in_layout < wanted.size()
                                   ? in_layout + 1
                                   : std::min(wanted.size(), std::max(below_root, 1UZ));
    std::size_t depth = 0;
    for (std::size_t skipped = is_any_depth ? 1 : 0; skipped < (is_any_depth ? parts.size() : 1);
         ++skipped) {
      const auto differ =
          std::ranges::mismatch(wanted, parts | std::views::drop(skipped),
                                [](const std::string& wildcard, const std::string& part) {
                                  return MatchesWildcard(part, wildcard, false);
                                });
      depth = std::max(depth, static_cast<std::size_t>(differ.in1 - wanted.begin()));
    }
    if (depth < (is_any_depth && in_layout == wanted.size() ? 1 : needed) || depth < best_depth) {
      continue;
    }
    if (std::exchange(best_depth, depth) < depth) best.clear();
    best.push_back(i);
  }
  return best;
}

std::string SqlText(std::string_view text) { return Enclose(text, '\''); }

}  // namespace haul
