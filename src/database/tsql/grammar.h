#pragma once

// The rules that the parser's files share.

#include <optional>
#include <string>
#include <vector>

#include "database/tsql/cursor.h"
#include "database/tsql/statements.h"

namespace haul::tsql {

/// With any comparisons, AND and OR.
Expression ReadExpression(Cursor& in);
Expression ReadValue(Cursor& in);
Expression ReadPrimary(Cursor& in);

/// Whether `=`, `+=` or the like is so many tokens ahead.
bool SeesAssignment(const Cursor& in, std::size_t ahead);

/// What `= value` or `+= value` gives to `target`.
Expression ReadAssigned(Cursor& in, Expression target);

DataType ReadType(Cursor& in, int default_length = 1);
Casing ReadCollation(Cursor& in);
std::vector<Ordering> ReadOrderBy(Cursor& in);

std::vector<Source> ReadWith(Cursor& in);
Query ReadQuery(Cursor& in);
Query ReadValues(Cursor& in);
SelectItem ReadSelectItem(Cursor& in);
std::optional<Expression> ReadTop(Cursor& in);
std::vector<Source> ReadSources(Cursor& in);
void ReadHints(Cursor& in, Source& source);
std::string ReadAlias(Cursor& in);
void SkipOptions(Cursor& in);

/// An INSERT, UPDATE, DELETE or MERGE.
Modification ReadModification(Cursor& in);

/// `(columns and constraints)`.
Object ReadTable(Cursor& in);
void ReadTablePart(Cursor& in, Object& table);
Attribute ReadColumn(Cursor& in, Object& table);
Alteration ReadIndex(Cursor& in);
void SkipStorage(Cursor& in);

/// A CREATE, ALTER, DROP or RENAME.
Statement ReadDefinition(Cursor& in);
Declaration ReadDeclaration(Cursor& in);

/// All that is left.
void ReadBody(Cursor& in, Script& script);

}  // namespace haul::tsql
