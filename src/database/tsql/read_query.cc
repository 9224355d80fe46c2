#include "base/text.h"
#include "database/tsql/grammar.h"

namespace haul::tsql {
namespace {

JsonColumn ReadJsonColumn(Cursor& in) {
  JsonColumn column{.name = in.Name()};
  column.type = ReadType(in);
  column.path = in.Peek().is_text() ? in.Take().text : "$.\"" + column.name + '"';
  column.is_json = in.Accept("AS JSON");
  return column;
}

void ReadFunction(Cursor& in, Source& source) {
  const std::string name = ToLower(source.table.Plain());
  if (name != "string_split" && name != "openjson") in.Refuse(source.table.Plain() + "()");
  in.Expect("(");
  source.call = {.form = Expression::Form::kCall, .text = name, .operands = in.List(ReadValue)};
  source.table = {};
  in.Expect(")");
  if (name == "openjson" && in.Accept("WITH (")) {
    source.json_columns = in.List(ReadJsonColumn);
    in.Expect(")");
  }
}

bool SeesHints(const Cursor& in) { return in.SeesAny({"WITH (", "( NOLOCK"}); }

bool SeesQueryInParentheses(const Cursor& in) {
  return in.SeesAny({"( SELECT", "( WITH", "( VALUES", "( ( SELECT"});
}

Source ReadSource(Cursor& in) {
  Source source;
  if (SeesQueryInParentheses(in)) {
    in.Take();
    source.query =
        std::make_shared<const Query>(in.Sees("VALUES") ? ReadValues(in) : ReadQuery(in));
    in.Expect(")");
  } else if (in.Accept("(")) {
    source.joined = in.Nested(ReadSources);
    in.Expect(")");
    return source;
  } else {
    source.table = in.ObjectName();
    if (in.Sees("(") && !SeesHints(in)) ReadFunction(in, source);
  }
  in.RefuseAny({"FOR SYSTEM_TIME"});
  ReadHints(in, source);
  source.alias = ReadAlias(in);
  if (source.query && in.Sees("(")) source.column_names = in.Names();
  ReadHints(in, source);
  in.RefuseAny({"PIVOT", "UNPIVOT", "TABLESAMPLE"});
  return source;
}

/// Empty if none comes next.
std::string ReadJoin(Cursor& in) {
  const std::string_view whole = in.AcceptAny({",", "CROSS JOIN", "CROSS APPLY", "OUTER APPLY"});
  if (!whole.empty()) return std::string(whole);
  if (in.Accept("JOIN")) return "INNER JOIN";
  const std::string_view side = in.AcceptAny({"INNER", "LEFT", "RIGHT", "FULL"});
  if (side.empty()) return "";
  in.Accept("OUTER");
  in.AcceptAny({"HASH", "LOOP", "MERGE"});
  in.Expect("JOIN");
  return std::string(side) + " JOIN";
}

Select ReadSelect(Cursor& in) {
  Select select;
  if (in.Accept("(")) {
    select.inner = std::make_shared<const Query>(ReadQuery(in));
    in.Expect(")");
    return select;
  }
  in.Expect("SELECT");
  select.is_distinct = in.AcceptAny({"DISTINCT", "ALL"}) == "DISTINCT";
  select.top = ReadTop(in);
  select.items = in.List(ReadSelectItem);
  if (in.Accept("INTO")) select.into = in.ObjectName();
  if (in.Accept("FROM")) select.from = ReadSources(in);
  if (in.Accept("WHERE")) select.where = ReadExpression(in);
  if (in.Accept("GROUP BY")) {
    in.RefuseAny({"GROUPING SETS"});
    select.group_by = in.List(ReadValue);
    in.RefuseAny({"WITH ROLLUP", "WITH CUBE"});
  }
  if (in.Accept("HAVING")) select.having = ReadExpression(in);
  return select;
}

Expression ReadRowCount(Cursor& in) {
  Expression count = ReadValue(in);
  if (in.AcceptAny({"ROWS", "ROW"}).empty()) in.Unexpected();
  return count;
}

Query ReadWholeQuery(Cursor& in) {
  Query query{.with = ReadWith(in)};
  std::string_view combiner;
  do {
    query.selects.emplace_back(ReadSelect(in)).combiner = combiner;
    combiner = in.AcceptAny({"UNION ALL", "UNION", "EXCEPT", "INTERSECT"});
  } while (!combiner.empty());
  query.order_by = ReadOrderBy(in);
  if (in.Accept("OFFSET")) {
    query.offset = ReadRowCount(in);
    if (!in.AcceptAny({"FETCH NEXT", "FETCH FIRST"}).empty()) {
      query.fetch = ReadRowCount(in);
      in.Expect("ONLY");
    }
  }
  in.RefuseAny({"FOR XML", "FOR JSON"});
  SkipOptions(in);
  return query;
}

}  // namespace

Query ReadQuery(Cursor& in) { return in.Nested(ReadWholeQuery); }

std::vector<Source> ReadWith(Cursor& in) {
  if (!in.Accept("WITH")) return {};
  return in.List([](Cursor& list) {
    Source named{.alias = list.Name()};
    if (list.Sees("(")) named.column_names = list.Names();
    list.Expect("AS (");
    named.query = std::make_shared<const Query>(ReadQuery(list));
    list.Expect(")");
    return named;
  });
}

Query ReadValues(Cursor& in) {
  in.Expect("VALUES");
  const auto read_row = [](Cursor& rows) {
    rows.Expect("(");
    Select row{
        .items = rows.List([](Cursor& values) { return SelectItem{.value = ReadValue(values)}; })};
    rows.Expect(")");
    return row;
  };
  return {.selects = in.List(read_row), .is_values = true};
}

SelectItem ReadSelectItem(Cursor& in) {
  SelectItem item;
  if (in.Peek().form == Token::Form::kVariable && SeesAssignment(in, 1)) {
    item.variable = in.Variable();
    item.value = ReadAssigned(in, {.form = Expression::Form::kVariable, .text = item.variable});
  } else if ((in.SeesName() || in.Peek().is_text()) && in.Peek(1).Is("=")) {
    item.alias = in.Take().text;
    in.Take();
    item.value = ReadValue(in);
  } else {
    item.value = ReadValue(in);
    const bool has_as = in.Accept("AS");
    if (in.Peek().is_text()) {
      item.alias = in.Take().text;
    } else if (has_as || in.SeesAlias()) {
      item.alias = in.Name();
    }
  }
  return item;
}

std::optional<Expression> ReadTop(Cursor& in) {
  if (!in.Accept("TOP")) return std::nullopt;
  Expression count = in.Nested(ReadPrimary);
  if (count.text == "100" && in.Accept("PERCENT")) return std::nullopt;
  in.RefuseAny({"PERCENT", "WITH TIES"});
  return count;
}

std::vector<Source> ReadSources(Cursor& in) {
  std::vector<Source> sources;
  std::string join;
  do {
    Source& source = sources.emplace_back(ReadSource(in));
    source.join = join;
    if (join.ends_with("JOIN") && join != "CROSS JOIN") {
      in.Expect("ON");
      source.on = ReadExpression(in);
    }
    join = ReadJoin(in);
  } while (!join.empty());
  return sources;
}

void ReadHints(Cursor& in, Source& source) {
  if (!SeesHints(in)) return;
  in.Accept("WITH");
  in.Expect("(");
  while (!in.Sees(")") && !in.at_end()) {
    source.locks |= in.SeesAny({"UPDLOCK", "XLOCK", "TABLOCKX"});
    in.Take();
    if (in.Sees("(")) in.SkipParentheses();
  }
  in.Expect(")");
}

std::string ReadAlias(Cursor& in) { return in.Accept("AS") || in.SeesAlias() ? in.Name() : ""; }

void SkipOptions(Cursor& in) {
  if (in.Accept("OPTION")) in.SkipParentheses();
}

}  // namespace haul::tsql
