#include "copy/warehouse/settings.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <charconv>

#include "base/text.h"

namespace haul::warehouse {
namespace {

/// Keeps the last literal of `(IDENTITY = '...', SECRET = '...')` out of all that haul shows.
void KeepSecret(std::string_view credential, Secrets& secrets) {
  const std::size_t start = credential.find('\'', ToLower(credential).find("secret"));
  const std::size_t end = credential.rfind('\'');
  if (start < end) secrets.Add(std::string(credential.substr(start + 1, end - start - 1)));
}

Result<> ReadOptions(const Node& given, Secrets& secrets, Settings& settings) {
  if (!given.exists()) return {};
  for (const std::string& key : KeysOf(HAUL_TRY(given.RequiredObject()).json())) {
    Option option{.key = std::string(Trim(key)), .node = given[key]};
    std::ranges::transform(option.key, option.key.begin(), ToUpper);
    if (!std::ranges::all_of(option.key, [](char c) { return IsLetter(c) || c == '_'; })) {
      return option.node.Invalid("it is not the name of an option of COPY INTO");
    }
    if (option.node.is_unknown()) continue;
    option.value = Trim(HAUL_TRY(option.node.RequiredText()));
    if (option.key.ends_with("CREDENTIAL")) KeepSecret(option.value, secrets);
    if (option.key == "MAXERRORS") {
      settings.rejects.rows = HAUL_TRY(option.node.IntegerOr(0, 0, kMostRejects));
    } else {
      settings.options.push_back(std::move(option));
    }
  }
  return {};
}

Result<> ReadCopySettings(const Node& given, Secrets& secrets, Settings& settings) {
  HAUL_TRY(given.Check({.used = {"defaultValues", "additionalOptions"}}));
  settings.rejects.setting = "MAXERRORS in copyCommandSettings.additionalOptions";
  for (const Node& entry : HAUL_TRY(given["defaultValues"].Elements())) {
    HAUL_TRY(entry.Check({.used = {"columnName", "defaultValue"}}));
    const std::string column = HAUL_TRY(entry["columnName"].RequiredText());
    const std::string value = HAUL_TRY(entry["defaultValue"].TextOr(""));
    if (entry["defaultValue"].exists()) settings.defaults.emplace_back(column, value, entry);
  }
  return ReadOptions(given["additionalOptions"], secrets, settings);
}

Result<double> ReadPercentage(const Node& node) {
  const std::string text = HAUL_TRY(node.TextOr("0"));
  double percent = -1;
  const char* end = std::from_chars(text.data(), text.data() + text.size(), percent).ptr;
  if (*end == '\0' && percent >= 0 && percent <= 100) return percent;
  return node.Invalid(fmt::format("{} is not a percentage from 0 to 100", Quote(text)));
}

Result<> ReadPolyBaseSettings(const Node& given, Settings& settings) {
  HAUL_TRY(
      given.Check({.used = {"rejectType", "rejectValue", "rejectSampleValue", "useTypeDefault"}}));
  settings.uses_type_default = HAUL_TRY(given["useTypeDefault"].BooleanOr(false));
  RejectLimit& limit = settings.rejects;
  limit.setting = "polyBaseSettings.rejectValue";
  if (given["rejectType"].is_unknown()) return {};
  if (HAUL_TRY(given["rejectType"].Choice({"value", "percentage"})) == 0) {
    limit.rows = HAUL_TRY(given["rejectValue"].IntegerOr(limit.rows, 0, kMostRejects));
    return {};
  }
  const Node sample = given["rejectSampleValue"];
  if (!sample.IsSet()) {
    return sample.Invalid("rejects by percentage need it",
                          "Set it to the number of rows after which the rate is tested.");
  }
  limit.rows = 0;
  limit.percent = HAUL_TRY(ReadPercentage(given["rejectValue"]));
  limit.sample_rows = HAUL_TRY(sample.IntegerOr(1, 1, kMostRejects));
  return {};
}

}  // namespace

std::string Option::Word() const {
  const bool is_quoted = value.size() > 1 && value.starts_with('\'') && value.ends_with('\'');
  return ToLower(is_quoted ? value.substr(1, value.size() - 2) : value);
}

Properties Settings::Keys() {
  return {.used = {FlagOf(Method::kCopy), "copyCommandSettings", FlagOf(Method::kPolyBase),
                   "polyBaseSettings"}};
}

Result<std::optional<Settings>> Settings::From(const Node& copy, Secrets& secrets) {
  const Node sink = copy["sink"];
  const bool wants_copy = HAUL_TRY(sink[FlagOf(Method::kCopy)].BooleanOr(false));
  const bool wants_poly_base = HAUL_TRY(sink[FlagOf(Method::kPolyBase)].BooleanOr(false));
  if (wants_copy && wants_poly_base) {
    return sink[FlagOf(Method::kPolyBase)].Invalid(
        "it cannot be true together with allowCopyCommand",
        "Keep one. COPY needs fewer permissions, and has fewer limits.");
  }
  if (!wants_copy && !wants_poly_base) return std::nullopt;
  Settings settings{.method = wants_copy ? Method::kCopy : Method::kPolyBase};
  if (HAUL_TRY(copy["enableSkipIncompatibleRow"].BooleanOr(false))) {
    settings.rejects.rows = kMostRejects;  // Unless the method's own setting says otherwise.
  }
  HAUL_TRY(wants_copy ? ReadCopySettings(sink["copyCommandSettings"], secrets, settings)
                      : ReadPolyBaseSettings(sink["polyBaseSettings"], settings));
  return settings;
}

const Option* Settings::Find(std::string_view key) const {
  const auto found = std::ranges::find(options, key, &Option::key);
  return found == options.end() ? nullptr : &*found;
}

bool Settings::keeps_identity() const {
  const Option* option = Find("IDENTITY_INSERT");
  return option != nullptr && option->Word() == "on";
}

}  // namespace haul::warehouse
