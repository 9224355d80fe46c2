#pragma once

// What CREATE TABLE and ALTER TABLE make of what they are given.

#include "database/tsql/statements.h"
#include "database/tsql/translator.h"

namespace haul::tsql {

/// Checks a table, names its constraints, gives defaults to their columns, and works out the types
/// of those that are computed.
Result<Object> Completed(Object table, Translator& translator);

/// Still to be completed.
Result<Object> Altered(Object table, const Alteration& alteration);

/// The columns of a view, or of a table that a query makes. `given` may have other names for them.
Result<std::vector<Attribute>> AttributesOf(const Rows& rows, const std::vector<Attribute>& given);

/// DuckDB's CREATE TABLE, which has no constraints but NOT NULL.
std::string CreateSql(const Object& table);

}  // namespace haul::tsql
