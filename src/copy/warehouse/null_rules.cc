#include "copy/warehouse/null_rules.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "copy/warehouse/warehousing.h"
#include "database/load/columns.h"
#include "database/load/fit.h"

namespace haul::warehouse {
namespace {

using NullRule = Route::NullRule;

/// Nothing unless the column holds that value exactly.
std::optional<NullRule> Replacing(std::string_view text, const SqlColumn& column, TextStyle style) {
  style.boolean_as_number = true;
  std::optional<std::vector<Kernel>> kernels = FindConversion({}, column.type, style);
  if (!kernels) return std::nullopt;
  if (Kernel fit = FitterFor(column)) kernels->push_back(std::move(fit));
  struct Memory {
    ConstantColumn text;
    std::vector<ColumnBuffer> steps;
  };
  const auto memory =
      std::make_shared<Memory>(ConstantColumn(text), std::vector<ColumnBuffer>(kernels->size()));
  Column value = memory->text.View(1);
  std::vector<Flaw> flaws;
  for (std::size_t i = 0; i < kernels->size(); ++i) {
    (*kernels)[i](value, memory->steps[i], flaws);
    value.data = memory->steps[i].values.data();
  }
  if (!flaws.empty()) return std::nullopt;
  return NullRule{.value = {memory, value.data}, .value_size = column.type.value_size()};
}

NullRule Refusing(std::string message, std::string remedy) {
  return {.refusal = BadData("SqlOperationFailed", std::move(message), std::move(remedy))};
}

std::optional<NullRule> TypeDefault(const SqlColumn& column) {
  const Kind kind = column.type.kind;
  if ((kind == Kind::kDecimal && !column.declared.contains("money")) || kind == Kind::kGuid) {
    return Refusing(fmt::format("it is empty, and PolyBase has no default for {}", column.declared),
                    "Set polyBaseSettings.useTypeDefault to false.");
  }
  if (kind == Kind::kString) return Replacing("", column, {});
  if (kind == Kind::kTime || kind == Kind::kTimeSpan) return Replacing("00:00:00", column, {});
  if (kind == Kind::kBytes) return std::nullopt;
  return Replacing(column.type.is_number() || kind == Kind::kBoolean ? "0" : "1900-01-01", column,
                   {});
}

}  // namespace

Result<> AddNullRules(const SqlColumns& columns, const CopyDefinition& copy, Plan& plan,
                      std::vector<std::string>& warnings) {
  const Warehousing& route = *copy.warehousing;
  std::vector<std::optional<NullRule>> rules(columns.size());
  for (const auto& [name, text, node] : route.settings.defaults) {
    const std::optional<std::size_t> found = FindColumn(columns, name);
    if (!found) {
      warnings.push_back(
          fmt::format("defaultValues names {}, which is no column of this load.", Quote(name)));
      continue;
    }
    const SqlColumn& column = columns[*found];
    if (column.is_identity) return node.Invalid("an identity column can have no default value");
    rules[*found] = Replacing(text, column, copy.translator.style);
    if (!rules[*found]) {
      return node["defaultValue"].Invalid(
          fmt::format("{} does not fit the column's type, {}", Quote(text), column.declared));
    }
  }
  // It is for text only, but that is what ADF stages.
  const bool has_type_defaults =
      route.settings.uses_type_default && (route.stage || route.format.is_text());
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (has_type_defaults) rules[i] = TypeDefault(columns[i]);
    if (!rules[i] && !columns[i].is_nullable) {
      rules[i] =
          Refusing(fmt::format("the column {} does not allow NULL", Quote(columns[i].name)), "");
    }
    for (Route& each : plan.routes) each.lanes[i].for_null = rules[i];
  }
  return {};
}

}  // namespace haul::warehouse
