#include <fmt/format.h>

#include "database/tsql/grammar.h"

namespace haul::tsql {
namespace {

using enum Object::Form;

void Name(Object& object, Object::Form form, const SqlName& name) {
  object.form = form;
  object.schema = SchemaFor(name);
  object.name = name.name;
}

Creation ReadCreateTable(Cursor& in) {
  const SqlName name = in.ObjectName();
  Creation creation;
  if (in.Sees("(")) creation.object = ReadTable(in);
  Name(creation.object, kTable, name);
  SkipStorage(in);
  if (creation.object.columns.empty()) {
    in.Expect("AS");
    creation.query = ReadQuery(in);
  }
  return creation;
}

Creation ReadCreateType(Cursor& in) {
  const SqlName name = in.ObjectName();
  if (!in.Accept("AS TABLE")) in.Refuse("a type of a user's that is not a table");
  Creation creation{.object = ReadTable(in)};
  Name(creation.object, kTableType, name);
  return creation;
}

Creation ReadView(Cursor& in) {
  Creation creation;
  Name(creation.object, kView, in.ObjectName());
  if (in.Sees("(")) {
    for (std::string& name : in.Names())
      creation.object.columns.push_back({.name = std::move(name)});
  }
  in.Accept("WITH SCHEMABINDING");
  in.Expect("AS");
  creation.query = ReadQuery(in);
  return creation;
}

Creation ReadProcedure(Cursor& in) {
  Creation creation;
  Name(creation.object, kProcedure, in.ObjectName());
  const bool has_parentheses = in.Accept("(");
  if (in.Peek().form == Token::Form::kVariable) creation.body.parameters = in.List(ReadDeclaration);
  if (has_parentheses) in.Expect(")");
  if (in.Accept("WITH")) {
    do {
      in.AcceptAny({"EXECUTE AS", "EXEC AS"});
      in.Take();
    } while (in.Accept(","));
  }
  in.Expect("AS");
  ReadBody(in, creation.body);
  return creation;
}

Alteration ReadAlterTable(Cursor& in) {
  Alteration alteration{.table = in.ObjectName()};
  in.RefuseAny({"WITH NOCHECK", "NOCHECK", "SWITCH"});
  in.Accept("WITH CHECK");
  if (in.Accept("CHECK CONSTRAINT")) {
    in.Take();  // They are all on.
  } else if (in.Accept("ADD")) {
    do {
      ReadTablePart(in, alteration.added);
    } while (in.Accept(","));
  } else if (in.Accept("ALTER COLUMN")) {
    alteration.changed = ReadColumn(in, alteration.added);
  } else {
    in.Expect("DROP");
    const bool is_column = in.AcceptAny({"COLUMN", "CONSTRAINT"}) == "COLUMN";
    alteration.ignores_missing = in.Accept("IF EXISTS");
    (is_column ? alteration.dropped_columns : alteration.dropped_constraints) =
        in.List([](Cursor& list) { return list.Name(); });
  }
  return alteration;
}

Alteration ReadTransfer(Cursor& in) {
  const std::string schema = in.Name();
  in.Expect("TRANSFER");
  in.Accept("OBJECT ::");
  Alteration alteration{.table = in.ObjectName()};
  alteration.new_name = {.schema = schema, .name = alteration.table.name};
  return alteration;
}

Alteration ReadRename(Cursor& in) {
  in.Accept("::");
  Alteration alteration{.table = in.ObjectName()};
  in.Expect("TO");
  alteration.new_name = {.schema = alteration.table.schema, .name = in.Name()};
  return alteration;
}

Statement ReadDrop(Cursor& in) {
  const std::string_view what =
      in.AcceptAny({"TABLE", "VIEW", "PROCEDURE", "PROC", "TYPE", "SCHEMA", "INDEX"});
  if (what.empty()) in.Refuse("DROP " + in.Peek().text);
  const bool ignores_missing = in.Accept("IF EXISTS");
  if (what == "SCHEMA") {
    return {.what = SchemaChange{
                .name = in.Name(), .is_dropped = true, .ignores_missing = ignores_missing}};
  }
  if (what == "INDEX") {
    Alteration alteration{.dropped_constraints = {in.Name()}, .ignores_missing = ignores_missing};
    in.Expect("ON");
    alteration.table = in.ObjectName();
    return {.what = std::move(alteration)};
  }
  Removal removal{.names = in.List([](Cursor& list) { return list.ObjectName(); }),
                  .ignores_missing = ignores_missing};
  if (what == "VIEW") removal.form = kView;
  if (what == "TYPE") removal.form = kTableType;
  if (what.starts_with("PROC")) removal.form = kProcedure;
  return {.what = std::move(removal)};
}

/// After CREATE. Nothing if it is of something that haul lacks.
std::optional<Statement> ReadCreate(Cursor& in) {
  if (in.Accept("TABLE")) return Statement{.what = ReadCreateTable(in)};
  if (in.Accept("TYPE")) return Statement{.what = ReadCreateType(in)};
  if (in.SeesAny({"UNIQUE", "CLUSTERED", "NONCLUSTERED", "COLUMNSTORE", "INDEX"})) {
    return Statement{.what = ReadIndex(in)};
  }
  if (in.Accept("SCHEMA")) {
    SchemaChange change{.name = in.Name()};
    if (in.Accept("AUTHORIZATION")) in.Name();
    return Statement{.what = std::move(change)};
  }
  if (!in.Accept("STATISTICS")) return std::nullopt;
  in.Name();
  in.Expect("ON");
  in.ObjectName();
  in.Names();
  in.Accept("WITH FULLSCAN");
  return Statement();
}

std::optional<Statement> ReadAlter(Cursor& in) {
  if (in.Accept("TABLE")) return Statement{.what = ReadAlterTable(in)};
  if (in.Accept("SCHEMA")) return Statement{.what = ReadTransfer(in)};
  if (!in.Accept("INDEX")) return std::nullopt;
  in.Take();
  in.Expect("ON");
  in.ObjectName();
  if (in.AcceptAny({"REBUILD", "REORGANIZE"}).empty()) return std::nullopt;
  SkipStorage(in);
  return Statement();
}

}  // namespace

Statement ReadDefinition(Cursor& in) {
  const Token& first = in.Peek();
  if (in.Accept("DROP")) return ReadDrop(in);
  if (in.Accept("RENAME OBJECT")) return {.what = ReadRename(in)};
  const std::string_view verb = in.AcceptAny({"CREATE OR ALTER", "CREATE", "ALTER"});
  if (const std::string_view what = in.AcceptAny({"VIEW", "PROCEDURE", "PROC"}); !what.empty()) {
    Creation creation = what == "VIEW" ? ReadView(in) : ReadProcedure(in);
    creation.object.definition = in.SourceFrom(first);
    creation.may_exist = verb != "CREATE";
    creation.must_exist = verb == "ALTER";
    return {.what = std::move(creation)};
  }
  const std::string what = in.Sees("EXTERNAL") ? "EXTERNAL " + in.Peek(1).text : in.Peek().text;
  std::optional<Statement> statement = verb == "ALTER" ? ReadAlter(in) : ReadCreate(in);
  if (statement) return *std::move(statement);
  in.Refuse(fmt::format("{} {}", verb, what));
  return {};
}

Declaration ReadDeclaration(Cursor& in) {
  Declaration declaration{.name = in.Variable()};
  in.Accept("AS");
  in.RefuseAny({"CURSOR"});
  const bool is_built_in = TypeNamed(in.Peek().text, {}, 1) ||
                           in.SeesAny({"DOUBLE", "sql_variant", "geography", "geometry",
                                       "hierarchyid", "rowversion", "timestamp"});
  if (in.Accept("TABLE")) {
    declaration.table = ReadTable(in);
  } else if (is_built_in && !in.Peek(1).Is(".")) {
    declaration.type = ReadType(in);
  } else {
    declaration.table_type = in.ObjectName();
  }
  if (in.Accept("=")) declaration.default_value = ReadValue(in);
  declaration.is_output = in.AcceptAny({"OUTPUT", "OUT", "READONLY"}).starts_with("OUT");
  return declaration;
}

}  // namespace haul::tsql
