#include "database/tsql/catalog.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "database/tsql/duck_text.h"

namespace haul::tsql {
namespace {

std::string KeyOf(std::string_view schema, std::string_view name, bool is_type) {
  return ToLower(fmt::format("{}\n{}\n{}", schema, name, is_type));
}

std::string KeyOf(const Object& object) {
  return KeyOf(object.schema, object.name, object.form == Object::Form::kTableType);
}

}  // namespace

std::string Attribute::Stored() const {
  return DuckName(EqualsIgnoringCase(name, "rowid") ? name + '$' : name);
}

std::string Object::FullName() const { return SqlName{.schema = schema, .name = name}.Plain(); }

std::string Object::Stored() const { return DuckTable(schema, name); }

const Attribute* Object::Find(std::string_view column) const {
  const auto found = std::ranges::find_if(
      columns, [&](const Attribute& each) { return EqualsIgnoringCase(each.name, column); });
  return found == columns.end() ? nullptr : &*found;
}

const Attribute* Object::identity_column() const {
  const auto found = std::ranges::find_if(
      columns, [](const Attribute& each) { return each.identity.has_value(); });
  return found == columns.end() ? nullptr : &*found;
}

bool IsTemporary(const SqlName& name) {
  return name.name.starts_with('#') || name.name.starts_with('@');
}

std::string SchemaFor(const SqlName& name) {
  if (IsTemporary(name)) return "";
  return name.schema.empty() ? std::string(kDefaultSchema) : name.schema;
}

const Object* Catalog::Find(const SqlName& name, bool is_type) const {
  const auto found = objects.find(KeyOf(SchemaFor(name), name.name, is_type));
  return found == objects.end() ? nullptr : &found->second;
}

bool Catalog::HasSchema(std::string_view name) const {
  return std::ranges::any_of(
      schemas, [&](const std::string& schema) { return EqualsIgnoringCase(schema, name); });
}

const Object& Catalog::Put(Object object) {
  const std::string key = KeyOf(object);
  return objects[key] = std::move(object);
}

void Catalog::Remove(const Object& object) { objects.erase(KeyOf(object)); }

}  // namespace haul::tsql
