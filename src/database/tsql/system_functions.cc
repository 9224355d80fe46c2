#include <fmt/format.h>

#include <map>
#include <ranges>

#include "base/text.h"
#include "database/tsql/duck_text.h"
#include "database/tsql/errors.h"
#include "database/tsql/functions.h"
#include "database/tsql/system_views.h"
#include "database/tsql/times.h"

namespace haul::tsql {
namespace {

using enum Base;

Term Integer(std::optional<std::int64_t> number, Base base = kInt) {
  return Typed(number ? std::to_string(*number) : "NULL", Plain(base));
}

Term Name(const std::optional<std::string>& name) {
  return Constant(name, Plain(kNVarChar).Resized(128));
}

/// The server's clock is in UTC, as Azure's are.
std::optional<Term> Clock(std::string_view name, const Surroundings& surroundings) {
  static const std::map<std::string_view, Base> kClocks = {
      {"getdate", kDateTime},         {"getutcdate", kDateTime},
      {"current_date", kDate},        {"sysdatetime", kDateTime2},
      {"sysutcdatetime", kDateTime2}, {"sysdatetimeoffset", kDateTimeOffset}};
  const auto clock = kClocks.find(name);
  if (clock == kClocks.end()) return std::nullopt;
  const auto now = std::chrono::floor<std::chrono::microseconds>(surroundings.now);
  return TimeFrom(fmt::format("make_timestamp({})", now.time_since_epoch().count()), "0",
                  Plain(clock->second));
}

std::optional<Term> OfError(std::string_view name, const std::optional<Raised>& caught) {
  static const std::map<std::string_view, std::int64_t Raised::*> kNumbers = {
      {"error_number", &Raised::number},
      {"error_severity", &Raised::severity},
      {"error_state", &Raised::state},
      {"error_line", &Raised::line}};
  if (const auto number = kNumbers.find(name); number != kNumbers.end()) {
    return Integer(caught ? std::optional((*caught).*(number->second)) : std::nullopt);
  }
  if (name == "error_procedure") return Name(caught ? caught->procedure : std::nullopt);
  if (name != "error_message") return std::nullopt;
  return Constant(caught ? std::optional(caught->message) : std::nullopt, Plain(kNVarChar));
}

std::optional<Term> OfConnection(std::string_view name, const Surroundings& here,
                                 const Catalog& catalog) {
  if (name == "@@rowcount") return Integer(here.row_count);
  if (name == "rowcount_big") return Integer(here.row_count, kBigInt);
  if (name == "@@trancount") return Integer(here.transaction_count);
  if (name == "xact_state")
    return Integer(here.is_doomed ? -1 : std::min(here.transaction_count, 1));
  // Outside CATCH, an error ends the script.
  if (name == "@@error") return Integer(here.caught ? here.caught->number : 0);
  if (name == "@@datefirst") return Integer(7);
  if (name == "@@identity" || name == "scope_identity")
    return Constant(here.last_identity, Decimal(kMostDigits, 0));
  if (name == "@@procid") return Integer(here.procedure ? IdOf(here.procedure->Plain()) : 0);
  if (name == "db_name") return Name(catalog.database);
  if (name == "@@servername" || name == "host_name") return Name("localhost");
  if (name == "schema_name" || name == "user_name" || name == "current_user" ||
      name == "session_user") {
    return Name(std::string(kDefaultSchema));
  }
  if (name == "suser_name" || name == "suser_sname" || name == "system_user" ||
      name == "original_login") {
    return Name("haul");
  }
  return std::nullopt;
}

/// Answers a question about the catalog for any key, by a map of all that there are.
class Lookup {
 public:
  explicit Lookup(const Term& key) : key_(key) {
    if (key.type.is_text() && key.constant) wanted_ = Normal(*key.constant);
  }

  void Add(std::string_view key, const Term& answer) {
    const std::string normal = Normal(key);
    if (!wanted_) cases_ += fmt::format("{}: {}, ", DuckText(normal), answer.sql);
    if (wanted_ == normal) found_ = answer;
  }

  /// Under each name that it has.
  void Add(const std::string& schema, const std::string& name, const Term& answer) {
    if (schema.empty()) return Add("tempdb.." + name, answer);
    Add(schema + '.' + name, answer);
    if (EqualsIgnoringCase(schema, kDefaultSchema)) Add(name, answer);
  }

  [[nodiscard]] Term Answer(const DataType& type) const {
    if (wanted_ || cases_.empty()) return found_.value_or(Typed("NULL", type));
    return Typed(
        fmt::format(R"(MAP {{{}}}[lower(regexp_replace(CAST({} AS VARCHAR), '[\[\]"]', '', 'g'))])",
                    cases_, key_.sql),
        type);
  }

 private:
  static std::string Normal(std::string_view text) {
    SqlName name = SqlName::Parse(text);
    if (name.name.starts_with('#')) return "tempdb.." + ToLower(name.name);
    name.catalog = "";
    return ToLower(name.Plain());
  }

  const Term& key_;
  std::optional<std::string> wanted_;
  std::optional<Term> found_;
  std::string cases_;
};

Called ObjectId(Terms arguments, const Catalog& catalog, bool is_type) {
  const bool has_code = arguments.size() > 1 && !arguments[1].type.is_unknown();
  if (has_code && !arguments[1].constant)
    return Refusal("OBJECT_ID with a type that is worked out for each row");
  const auto is_wanted = [&](std::string_view code) {
    return (code == "TT") == is_type && code != "IX" &&
           (!has_code || EqualsIgnoringCase(Trim(arguments[1].constant.value_or("")), code));
  };
  Lookup lookup(arguments[0]);
  for (const Object& object : catalog.objects | std::views::values) {
    const auto add = [&](const std::string& name, std::string_view code) {
      if (!name.empty() && is_wanted(code))
        lookup.Add(object.schema, name, Integer(IdOf(object.schema + '.' + name)));
    };
    add(object.name, CodeOf(object.form));
    if (object.form != Object::Form::kTable || object.is_temporary()) continue;
    for (const Constraint& constraint : object.constraints)
      add(constraint.name, CodeOf(constraint.form));
    for (const Attribute& column : object.columns) add(column.default_name, "D");
  }
  return lookup.Answer(Plain(kInt));
}

Called ColumnLength(Terms arguments, const Catalog& catalog) {
  if (arguments[0].type.is_unknown() || arguments[1].type.is_unknown()) return Integer(0);
  if (!arguments[0].constant || !arguments[1].constant)
    return Refusal("COL_LENGTH of names that are worked out for each row");
  const Object* table = catalog.Find(SqlName::Parse(arguments[0].constant.value_or("")));
  const Attribute* column =
      table == nullptr ? nullptr : table->Find(arguments[1].constant.value_or(""));
  return Integer(column == nullptr ? std::nullopt : std::optional(SizeOf(column->type)), kSmallInt);
}

std::optional<Term> NameOrId(std::string_view name, const Term& key, const Catalog& catalog) {
  Lookup lookup(key);
  if (name == "schema_id") {
    for (const std::string& schema : catalog.schemas) lookup.Add(schema, Integer(IdOf(schema)));
    return lookup.Answer(Plain(kInt));
  }
  if (name == "schema_name") {
    for (const std::string& schema : catalog.schemas)
      lookup.Add(std::to_string(IdOf(schema)), Name(schema));
  } else if (name == "object_name" || name == "object_schema_name") {
    for (const Object& object : catalog.objects | std::views::values) {
      if (object.form == Object::Form::kTableType) continue;
      lookup.Add(std::to_string(IdOf(object.FullName())),
                 Name(name == "object_name" ? object.name : object.schema));
    }
  } else if (name == "type_name") {
    for (const auto& row : ListCatalog("haul_types", catalog).value_or(SystemTable()).rows)
      lookup.Add(row[1].value_or(""), Name(row[0]));
  } else {
    return std::nullopt;
  }
  return lookup.Answer(Name({}).type);
}

}  // namespace

Called CallSystem(std::string_view name, Terms arguments, const Surroundings& surroundings) {
  const Catalog none;
  const Catalog& catalog = surroundings.catalog != nullptr ? *surroundings.catalog : none;
  if (arguments.empty()) {
    return Clock(name, surroundings)
        .or_else([&] { return OfError(name, surroundings.caught); })
        .or_else([&] { return OfConnection(name, surroundings, catalog); });
  }
  if (name == "object_id" && arguments.size() <= 2) return ObjectId(arguments, catalog, false);
  if (name == "col_length" && arguments.size() == 2) return ColumnLength(arguments, catalog);
  if (arguments.size() > 1) return std::nullopt;
  return name == "type_id" ? ObjectId(arguments, catalog, true)
                           : NameOrId(name, arguments[0], catalog);
}

}  // namespace haul::tsql
