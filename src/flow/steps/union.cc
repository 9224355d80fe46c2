#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <optional>
#include <ranges>
#include <utility>

#include "base/text.h"
#include "flow/steps/step_scope.h"
#include "flow/steps/transformations.h"

namespace haul::flow {
namespace {

/// A column of the result, and what each input has for it.
struct Stack {
  StreamColumn column;
  std::vector<const StreamColumn*> parts;
};

Result<> AddPart(Stack& stack, std::size_t input, const StreamColumn& part, Place place) {
  StreamColumn& column = stack.column;
  const std::optional<FlowType> type = Widen(column.type, part.type);
  if (!type) {
    return place.Fail(fmt::format("the column {} is {} in one stream and {} in another",
                                  Quote(column.name), column.type.Name(), part.type.Name()),
                      "Convert one of them first.");
  }
  column.type = *type;
  column.is_drifted = column.is_drifted && part.is_drifted;
  for (const std::string& stream : part.streams) {
    if (!std::ranges::contains(column.streams, stream)) column.streams.push_back(stream);
  }
  stack.parts[input] = &part;
  return {};
}

Result<std::vector<Stack>> Align(Stage& stage, bool by_name) {
  std::vector<Stack> stacks;
  for (std::size_t input = 0; input < stage.inputs.size(); ++input) {
    for (const StreamColumn& part : stage.inputs[input].columns) {
      auto stack = std::ranges::find_if(stacks, [&](const Stack& each) {
        return each.parts[input] == nullptr &&
               (!by_name || EqualsIgnoringCase(each.column.name, part.name));
      });
      if (stack == stacks.end()) {
        stack = stacks.insert(
            stack,
            {.column = part, .parts = std::vector<const StreamColumn*>(stage.inputs.size())});
      }
      HAUL_TRY(AddPart(*stack, input, part, stage.step.call.place));
    }
  }
  return stacks;
}

/// The select lists of the inputs, which grow together.
class Lists {
 public:
  explicit Lists(Stage& stage) : stage_(&stage), lists_(stage.inputs.size()) {}

  /// `sql_of` takes an input's place. Returns the new column's name.
  template <typename SqlOf>
  std::string Add(SqlOf sql_of) {
    std::string name = stage_->shop.NewName();
    for (std::size_t i = 0; i < lists_.size(); ++i) {
      lists_[i].push_back(fmt::format("{} AS {}", sql_of(i), name));
    }
    return name;
  }

  [[nodiscard]] std::string Sql() const {
    std::vector<std::string> selects;
    for (std::size_t i = 0; i < lists_.size(); ++i) {
      selects.push_back(
          fmt::format("SELECT {} FROM ({})", CommaList(lists_[i]), stage_->inputs[i].sql));
    }
    return fmt::to_string(fmt::join(selects, " UNION ALL "));
  }

 private:
  Stage* stage_;
  std::vector<std::vector<std::string>> lists_;
};

/// One input after another, each in its own order.
std::vector<OrderKey> AddOrder(const std::vector<Relation>& inputs, Lists& lists) {
  const auto has_ordinal = [&](std::size_t i) {
    return inputs[i].order.size() == 1 && inputs[i].order.front().is_ordinal;
  };
  std::vector<OrderKey> order;
  order.push_back({.sql = lists.Add([](std::size_t i) { return i; })});
  order.push_back({.sql = lists.Add([&](std::size_t i) {
    return has_ordinal(i) ? inputs[i].order.front().sql : "0";
  })});
  for (std::size_t input = 0; input < inputs.size(); ++input) {
    if (has_ordinal(input)) continue;
    for (OrderKey key : inputs[input].order) {
      key.sql = lists.Add([&](std::size_t i) { return i == input ? key.sql : "NULL"; });
      order.push_back(std::move(key));
    }
  }
  return order;
}

void AddMarks(const std::vector<Relation>& inputs, Lists& lists, Relation& result) {
  const auto any_has = [&](std::string Relation::* hidden) {
    return std::ranges::any_of(inputs,
                               [&](const Relation& rows) { return !(rows.*hidden).empty(); });
  };
  if (any_has(&Relation::mark)) {
    result.mark = lists.Add([&](std::size_t i) { return MarkOf(inputs[i]); });
  }
  if (any_has(&Relation::errors)) {
    result.errors = lists.Add([&](std::size_t i) { return ErrorsOf(inputs[i]); });
  }
  if (any_has(&Relation::match)) {
    result.match = lists.Add(
        [&](std::size_t i) { return inputs[i].match.empty() ? "false" : inputs[i].match; });
  }
}

}  // namespace

Result<> CompileUnion(Stage& stage) {
  const std::vector<Relation>& inputs = stage.inputs;
  Relation result = {
      .is_open = std::ranges::any_of(inputs, &Relation::is_open),
      .has_unknown_names = std::ranges::any_of(inputs, &Relation::has_unknown_names),
      .depth = std::ranges::max(inputs | std::views::transform(&Relation::depth)) + 1};
  Lists lists(stage);
  for (Stack& stack : HAUL_TRY(Align(stage, HAUL_TRY(stage.Flag("byName", true))))) {
    StreamColumn& column = stack.column;
    std::vector<std::string> values;
    for (const StreamColumn* part : stack.parts) {
      const Term term = part == nullptr ? Term::Null(column.type) : TermOf(*part);
      values.push_back(HAUL_TRY(stage.Convert(term, column.type, column.name)).sql);
    }
    column.sql = lists.Add([&](std::size_t i) { return values[i]; });
    column.alias = stage.step.name;
    result.columns.push_back(std::move(column));
  }
  result.order = AddOrder(inputs, lists);
  AddMarks(inputs, lists, result);
  result.sql = lists.Sql();
  stage.rows() = std::move(result);
  return {};
}

}  // namespace haul::flow
