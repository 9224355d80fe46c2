#pragma once

// Expressions and queries, as they were written.

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "database/tsql/data_type.h"

namespace haul::tsql {

struct Query;
struct Window;

struct Expression {
  enum class Form : std::uint8_t {
    kNull,
    kDefault,
    kNumber,
    kText,  ///< `type` says whether it is Unicode.
    kBinary,
    kVariable,
    kColumn,      ///< `names` qualify it.
    kStar,        ///< Likewise.
    kArithmetic,  ///< `names` are the operators between the operands, from left to right.
    kSign,        ///< `-` or `~`.
    kCase,        ///< WHEN, THEN, ... and ELSE.
    kSimpleCase,  ///< The same, after the value that is compared.
    kCast,        ///< `text` is the function's name. A second operand is the style.
    kCollate,
    kCall,  ///< `text` is in lower case.
    kQuery,
    // The rest are conditions, which T-SQL does not take for values.
    kLogic,  ///< `text` is AND, OR or NOT.
    kComparison,
    kIsNull,
    kBetween,
    kLike,
    kIn,  ///< The other operands, or the query.
    kExists,
  };

  [[nodiscard]] bool is_condition() const { return form >= Form::kLogic; }

  Form form = Form::kNull;
  std::string text;
  std::vector<std::string> names;
  std::vector<Expression> operands;
  DataType type;
  std::shared_ptr<const Query> query;

  // Of a call.
  bool is_distinct = false;
  std::shared_ptr<const Window> within_group;
  std::shared_ptr<const Window> over;
};

struct Ordering {
  Expression value;
  bool is_descending = false;
};

struct Window {
  std::vector<Expression> partition_by;
  std::vector<Ordering> order_by;
  std::string frame;
};

/// One of OPENJSON's `WITH (...)`.
struct JsonColumn {
  std::string name;
  DataType type;
  std::string path;
  bool is_json = false;
};

/// A table, a query, a function or some joins in parentheses.
struct Source {
  SqlName table;
  std::shared_ptr<const Query> query;
  std::optional<Expression> call;
  std::vector<JsonColumn> json_columns;
  std::vector<Source> joined;

  std::string alias;
  std::vector<std::string> column_names;
  bool locks = false;  ///< A hint asks to keep writers out.

  std::string join;  ///< To the sources before it: `,`, `LEFT JOIN`, `CROSS APPLY` and so on.
  std::optional<Expression> on;
};

struct SelectItem {
  Expression value;
  std::string alias;
  std::string variable;  ///< To which it is assigned.
};

/// A SELECT, one row of VALUES, or a query in parentheses.
struct Select {
  std::string combiner;  ///< With those before it: `UNION ALL` and so on.
  std::shared_ptr<const Query> inner;
  bool is_distinct = false;
  std::optional<Expression> top;
  std::vector<SelectItem> items;
  SqlName into;
  std::vector<Source> from;
  std::optional<Expression> where;
  std::vector<Expression> group_by;
  std::optional<Expression> having;
};

struct Query {
  std::vector<Source> with;  ///< Each has a query and an alias.
  std::vector<Select> selects;
  bool is_values = false;
  std::vector<Ordering> order_by;
  std::optional<Expression> offset;
  std::optional<Expression> fetch;
};

}  // namespace haul::tsql
