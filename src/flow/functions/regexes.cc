#include <utility>

#include "flow/expression/patterned.h"
#include "flow/functions/java/regex.h"
#include "flow/functions/table.h"

namespace haul::flow {
namespace {

using java::Regex;
using Text = std::string_view;

/// A function of a text, a regular expression and whatever more `method` takes.
template <typename Found, typename... More>
FunctionEntry::Binding Searching(Result<Found> (Regex::*method)(Text, More...)) {
  return [method](FunctionCall& call) -> Result<Term> {
    HAUL_TRY(TryCompiling<Regex>(call[1]));
    return call.Native([method, memo = Memo<Regex>()](Text text, Text pattern,
                                                      More... more) mutable -> Result<Found> {
      return (HAUL_TRY(memo.Of(pattern))->*method)(text, more...);
    });
  };
}

}  // namespace

Result<std::optional<std::vector<std::string>>> MatchWhole(std::string_view pattern,
                                                           std::string_view text) {
  return HAUL_TRY(Regex::Compile(pattern)).Groups(text);
}

void AddRegexes(FunctionTable& table) {
  table.Add("rlike", "string, string", Searching(&Regex::Occurs));
  table.Add("regexMatch", "string, string", Searching(&Regex::Matches));
  table.Add("regexExtract", "string, string, integer = 1", Searching(&Regex::Extract));
  table.Add("regexReplace", "string, string, string", Searching(&Regex::ReplaceAll));
  table.Add("regexSplit", "string, string", Searching(&Regex::Split));
}

}  // namespace haul::flow
