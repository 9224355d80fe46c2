#include "flow/steps/step_kinds.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <set>
#include <string>

#include "base/text.h"
#include "flow/steps/outputs.h"
#include "flow/steps/transformations.h"

namespace haul::flow {
namespace {

/// The options that no step reads are those that change only ADF's speed, or nothing here.
const std::vector<StepKind>& StepKinds() {
  static const std::vector<std::string_view> kMapping = {"skipDuplicateMapInputs",
                                                         "skipDuplicateMapOutputs"};
  static const std::vector<std::string_view> kDocument = {
      "format",     "documentForm", "columnDelimiter",    "quoteChar",
      "escapeChar", "nullValue",    "columnNamesAsHeader"};
  static const std::vector<StepKind> kKinds = {
      {.name = "source", .least_inputs = 0, .most_inputs = 0, .clauses = {"output"}},
      {.name = "sink", .clauses = {"input", "mapColumn"}},
      {.name = "derive", .compile = CompileDerive, .has_operands = true},
      {.name = "select", .compile = MapColumns, .clauses = {"mapColumn"}, .options = kMapping},
      {.name = "filter", .compile = CompileFilter, .has_operands = true},
      {.name = "split", .compile = CompileSplit, .has_operands = true, .options = {"disjoint"}},
      {.name = "alterRow", .compile = CompileAlterRow, .has_operands = true},
      {.name = "join",
       .compile = CompileJoin,
       .least_inputs = 2,
       .most_inputs = 2,
       .has_operands = true,
       .options = {"joinType", "matchType", "ignoreSpaces", "broadcast"}},
      {.name = "exists",
       .compile = CompileExists,
       .least_inputs = 2,
       .most_inputs = 2,
       .has_operands = true,
       .options = {"negate", "broadcast"}},
      {.name = "lookup",
       .compile = CompileLookup,
       .least_inputs = 2,
       .most_inputs = 2,
       .has_operands = true,
       .clauses = {"asc", "desc"},
       .options = {"multiple", "pickup", "broadcast"}},
      {.name = "union",
       .compile = CompileUnion,
       .least_inputs = 2,
       .most_inputs = 100,
       .options = {"byName"}},
      {.name = "aggregate",
       .compile = CompileAggregate,
       .has_operands = true,
       .clauses = {"groupBy"}},
      {.name = "pivot",
       .compile = CompilePivot,
       .has_operands = true,
       .clauses = {"groupBy", "pivotBy"},
       .options = {"columnNaming", "lateral"}},
      {.name = "unpivot",
       .compile = CompileUnpivot,
       .clauses = {"output", "ungroupBy"},
       .options = {"pivotValues", "ignoreNullPivots", "lateral"}},
      {.name = "foldDown",
       .compile = CompileFoldDown,
       .clauses = {"unroll", "unrollMultiple", "mapColumn"},
       .options = kMapping},
      {.name = "sort",
       .compile = CompileSort,
       .clauses = {"asc", "desc"},
       .options = {"caseInsensitive", "partitionLevel"}},
      {.name = "window",
       .compile = CompileWindow,
       .has_operands = true,
       .clauses = {"over", "asc", "desc"},
       .options = {"startRowOffset", "endRowOffset"}},
      {.name = "rank",
       .compile = CompileRank,
       .clauses = {"output", "asc", "desc"},
       .options = {"dense", "caseInsensitive"}},
      {.name = "keyGenerate",
       .compile = CompileKeyGenerate,
       .clauses = {"output"},
       .options = {"startAt", "stepValue"}},
      {.name = "cast", .compile = CompileCast, .clauses = {"output"}, .options = {"errors"}},
      {.name = "assert",
       .compile = CompileAssert,
       .most_inputs = 2,
       .has_operands = true,
       .options = {"abort"}},
      {.name = "parse", .compile = CompileParse, .has_operands = true, .options = kDocument},
      {.name = "stringify",
       .compile = CompileStringify,
       .has_operands = true,
       .options = kDocument},
  };
  return kKinds;
}

bool Has(const std::vector<std::string_view>& names, std::string_view name) {
  return std::ranges::any_of(names,
                             [&](std::string_view each) { return EqualsIgnoringCase(each, name); });
}

Result<> CheckStreams(const Step& step, const StepKind& kind) {
  const std::size_t count = step.inputs.size();
  if (count < kind.least_inputs || count > kind.most_inputs) {
    const std::size_t limit = std::clamp(count, kind.least_inputs, kind.most_inputs);
    return step.call.Fail(fmt::format("{} reads at {} {}, not {}", kind.name,
                                      count < limit ? "least" : "most",
                                      Count(static_cast<std::int64_t>(limit), "stream"), count));
  }
  if (!step.branches.empty() && kind.name != "split") {
    return step.call.Fail("only a split has several streams");
  }
  return {};
}

Result<> SortArguments(Stage& stage, const StepKind& kind) {
  std::set<std::string> options;
  for (const Syntax& argument : stage.step.call.children) {
    const bool is_call = argument.kind == Syntax::Kind::kCall;
    if (argument.kind == Syntax::Kind::kOption) {
      if (!options.insert(ToLower(argument.text)).second) {
        return argument.Fail(fmt::format("the option {} comes twice", Quote(argument.text)));
      }
      if (kind.compile == nullptr || Has(kind.options, argument.text)) continue;
      const std::vector<std::string> known(kind.options.begin(), kind.options.end());
      return argument.Fail(
          fmt::format("haul's {} has no option {}", kind.name, Quote(argument.text)),
          known.empty() ? "" : Suggest(argument.text, known), Fault::kUnsupported);
    }
    if (argument.Calls("partitionBy") || (is_call && Has(kind.clauses, argument.text))) continue;
    if (!kind.has_operands) {
      if (!is_call) return argument.Fail(fmt::format("{} takes no expression here", kind.name));
      return argument.Fail(fmt::format("haul's {} has no {}(...)", kind.name, argument.text), {},
                           Fault::kUnsupported);
    }
    stage.operands.push_back(&argument);
  }
  return {};
}

}  // namespace

Result<const StepKind*> Recognise(Stage& stage) {
  const Syntax& call = stage.step.call;
  const auto kind = std::ranges::find_if(
      StepKinds(), [&](const StepKind& each) { return call.Calls(each.name); });
  if (kind == StepKinds().end()) {
    return call.Fail(fmt::format("haul has no transformation {}", Quote(call.text)), {},
                     Fault::kUnsupported);
  }
  HAUL_TRY(CheckStreams(stage.step, *kind));
  HAUL_TRY(SortArguments(stage, *kind));
  return &*kind;
}

}  // namespace haul::flow
