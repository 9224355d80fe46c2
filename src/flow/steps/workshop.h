#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "flow/expression/scope.h"
#include "flow/steps/compiler.h"
#include "flow/steps/relation.h"

namespace haul::flow {

/// What the steps of one compilation share, and the changes to a relation that need new names.
class Workshop {
 public:
  Workshop(const Script& flow_script, std::span<const Argument> flow_arguments,
           Environment& flow_environment, Host& flow_host)
      : script(flow_script),
        arguments(flow_arguments),
        environment(flow_environment),
        host(flow_host) {}

  const Script& script;
  std::span<const Argument> arguments;
  Environment& environment;
  Host& host;
  std::map<std::string, CachedRows> caches;  ///< By the sink's name.

  /// A name in SQL that no other column of the flow has.
  std::string NewName();

  /// Adds `expression` to `items` under a new name, which it returns.
  std::string Add(std::vector<std::string>& items, const std::string& expression);
  /// The same, straight into a relation.
  std::string Add(Relation& rows, const std::string& expression);

  /// Runs a relation's SQL, so that it can be read again. It keeps only the columns that it names,
  /// and `more`. Returns what may follow FROM.
  Result<std::string> Spool(Relation& rows, const std::vector<std::string>& more = {});

  /// Gives all columns new names in SQL, as they may be on the other side of a join too.
  void Rename(Relation& rows);

  /// Makes the order one column, which it returns. That costs a sort, unless it is one already.
  std::string Ordinal(Relation& rows);

  /// Repeats each row for each item of an array, and returns the item. A row without any gets one
  /// NULL, or else goes.
  Term Unroll(Relation& rows, const Term& array, bool keeps_empty);

 private:
  std::size_t names_ = 0;
};

}  // namespace haul::flow
