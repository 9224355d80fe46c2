#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "factory/node.h"
#include "flow/expression/term.h"
#include "flow/steps/relation.h"
#include "flow/steps/workshop.h"

namespace haul::flow {

/// One step while it is compiled.
struct Stage {
  Workshop& shop;
  const Step& step;
  std::vector<Relation> inputs;
  /// Its arguments that are neither options nor clauses: conditions, assignments, patterns.
  std::vector<const Syntax*> operands;

  /// Set by a split: for each of its streams, which rows of the result go there.
  std::vector<std::string> branch_conditions;

  [[nodiscard]] Relation& rows() { return inputs.front(); }
  [[nodiscard]] bool is_rehearsal() const { return shop.host.IsRehearsal(); }

  /// The value of an expression that uses no row; an Unknown() where only a run will have it.
  Result<Node> Constant(const Syntax& expression, std::string_view label = {});
  Result<Node> Option(std::string_view name);
  Result<bool> Flag(std::string_view name, bool fallback = false);

  [[nodiscard]] Result<const Syntax*> RequiredClause(std::string_view name) const;
  /// The arguments of a clause; none if it is absent.
  [[nodiscard]] std::vector<const Syntax*> ArgumentsOf(std::string_view clause) const;
  /// The columns in a clause such as `output(...)`.
  [[nodiscard]] Result<std::vector<DeclaredColumn>> Declared(std::string_view clause) const;
  [[nodiscard]] Result<const Syntax*> OnlyOperand() const;

  void Warn(std::string message, std::string remedy) const;

  /// A column that this step makes.
  [[nodiscard]] StreamColumn NewColumn(std::string name, std::string sql, FlowType type) const;

  /// Converts, and counts what fails under this step and `column`.
  Result<Term> Convert(const Term& term, const FlowType& type, const std::string& column,
                       const std::string& format = {});
};

Term TermOf(const StreamColumn& column);

/// Adds a column, or puts it in the place of those of its name.
void SetColumn(Relation& rows, StreamColumn column);

/// For a clause, whose arguments the binder never sees as one call.
Result<> CheckArgumentCount(const Syntax& call, std::size_t least, std::size_t most);

}  // namespace haul::flow
