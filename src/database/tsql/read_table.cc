#include "database/tsql/grammar.h"

namespace haul::tsql {
namespace {

using enum Constraint::Form;

std::string ReadSourceOf(Cursor& in, Expression (*read)(Cursor&)) {
  const Token& first = in.Peek();
  read(in);
  return in.SourceFrom(first);
}

void SkipClustering(Cursor& in) {
  in.AcceptAny({"CLUSTERED", "NONCLUSTERED"});
  in.Accept("COLUMNSTORE");
}

bool SeesConstraint(const Cursor& in) {
  return in.SeesAny({"CONSTRAINT", "PRIMARY KEY", "UNIQUE", "CHECK", "FOREIGN KEY", "REFERENCES",
                     "DEFAULT", "INDEX"});
}

void ReadReference(Cursor& in, Constraint& key) {
  if (in.Accept("FOREIGN KEY") && in.Sees("(")) key.columns = in.Names();
  in.Expect("REFERENCES");
  key.parent = in.ObjectName();
  if (in.Sees("(")) key.parent_columns = in.Names();
  while (!in.AcceptAny({"ON DELETE NO ACTION", "ON UPDATE NO ACTION"}).empty()) {
  }
  if (in.SeesAny({"ON DELETE", "ON UPDATE"})) in.Refuse("a foreign key that cascades");
}

/// `columns` has the one in whose definition it stands, if any.
Constraint ReadConstraint(Cursor& in, std::vector<std::string> columns) {
  Constraint constraint{.columns = std::move(columns)};
  if (in.Accept("CONSTRAINT")) constraint.name = in.Name();
  if (in.Accept("DEFAULT")) {
    constraint.form = kDefault;
    constraint.expression = ReadSourceOf(in, ReadValue);
    if (in.Accept("FOR")) constraint.columns = {in.Name()};
    in.RefuseAny({"WITH VALUES"});
  } else if (in.Accept("CHECK")) {
    constraint.form = kCheck;
    constraint.expression = ReadSourceOf(in, ReadPrimary);
  } else if (in.SeesAny({"FOREIGN KEY", "REFERENCES"})) {
    constraint.form = kForeignKey;
    ReadReference(in, constraint);
  } else {
    if (in.Accept("INDEX")) constraint.name = in.Name();
    if (in.Accept("PRIMARY KEY")) constraint.form = kPrimaryKey;
    if (in.Accept("UNIQUE")) constraint.form = kUnique;
    SkipClustering(in);
    if (in.Sees("(")) constraint.columns = in.Names();
    SkipStorage(in);
  }
  constraint.is_enforced = !in.Accept("NOT ENFORCED");
  return constraint;
}

Identity ReadIdentity(Cursor& in) {
  Identity identity;
  if (in.Accept("(")) {
    identity.seed = in.Integer();
    in.Expect(",");
    identity.step = in.Integer();
    in.Expect(")");
  }
  if (identity.step <= 0 || __builtin_sub_overflow(identity.seed, identity.step, &identity.last)) {
    in.Refuse("an identity that does not count up");
  }
  return identity;
}

}  // namespace

Attribute ReadColumn(Cursor& in, Object& table) {
  Attribute column{.name = in.Name()};
  if (in.Accept("AS")) {
    column.formula = ReadSourceOf(in, ReadValue);
  } else {
    column.type = ReadType(in);
  }
  while (true) {
    in.RefuseAny({"GENERATED ALWAYS", "MASKED", "ENCRYPTED"});
    if (in.Accept("NOT NULL")) {
      column.is_nullable = false;
    } else if (in.Accept("COLLATE")) {
      if (ReadCollation(in) == Casing::kExact) column.type.casing = Casing::kExact;
    } else if (in.Accept("IDENTITY")) {
      column.identity = ReadIdentity(in);
      column.is_nullable = false;
    } else if (SeesConstraint(in)) {
      table.constraints.push_back(ReadConstraint(in, {column.name}));
    } else if (in.AcceptAny({"NULL", "PERSISTED", "ROWGUIDCOL", "SPARSE", "NOT FOR REPLICATION"})
                   .empty()) {
      return column;
    }
  }
}

void ReadTablePart(Cursor& in, Object& table) {
  if (SeesConstraint(in)) {
    table.constraints.push_back(ReadConstraint(in, {}));
  } else {
    table.columns.push_back(ReadColumn(in, table));
  }
}

Object ReadTable(Cursor& in) {
  Object table;
  in.Expect("(");
  do {
    ReadTablePart(in, table);
  } while (in.Accept(",") && !in.Sees(")"));
  in.Expect(")");
  return table;
}

Alteration ReadIndex(Cursor& in) {
  Constraint index{.form = in.Accept("UNIQUE") ? kUnique : kIndex};
  SkipClustering(in);
  in.Expect("INDEX");
  index.name = in.Name();
  in.Expect("ON");
  Alteration alteration{.table = in.ObjectName()};
  if (in.Sees("(")) index.columns = in.Names();
  if (in.Accept("INCLUDE")) in.Names();
  if (in.Accept("WHERE")) index.expression = ReadSourceOf(in, ReadExpression);
  SkipStorage(in);
  alteration.added.constraints = {std::move(index)};
  return alteration;
}

void SkipStorage(Cursor& in) {
  while (true) {
    if (in.Sees("WITH (")) {
      in.Take();
      for (std::size_t i = 0; in.Peek(i).form != Token::Form::kEnd && !in.Peek(i).Is(")"); ++i) {
        const Token& option = in.Peek(i);
        const bool matters = option.Is("IGNORE_DUP_KEY") || option.Is("SYSTEM_VERSIONING");
        if (matters && in.Peek(i + 2).Is("ON")) in.Refuse(option.text);
      }
      in.SkipParentheses();
    } else if (!in.AcceptAny({"ON", "TEXTIMAGE_ON"}).empty()) {
      in.Take();
      if (in.Sees("(")) in.SkipParentheses();
    } else {
      return;
    }
  }
}

}  // namespace haul::tsql
