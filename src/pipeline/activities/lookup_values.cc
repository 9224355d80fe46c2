#include "pipeline/activities/lookup_values.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "base/text.h"
#include "pipeline/prepare.h"
#include "types/convert.h"

namespace haul {
namespace {

constexpr std::size_t kMaxRows = 1'000'000;
constexpr std::ptrdiff_t kDigitsOfADouble = 15;

std::string_view WithoutTrailingZeros(std::string_view number) {
  if (!number.contains('.')) return number;
  number = number.substr(0, number.find_last_not_of('0') + 1);
  return number.ends_with('.') ? number.substr(0, number.size() - 1) : number;
}

Json DecimalValue(std::string_view text) {
  const std::string_view digits = WithoutTrailingZeros(text);
  const Json number = ParseJson(digits).value_or(Json());
  const std::string_view significant =
      digits.substr(std::min(digits.size(), digits.find_first_not_of("-0.")));
  const bool is_exact =
      number.is_number_integer() || std::ranges::count_if(significant, IsDigit) <= kDigitsOfADouble;
  return is_exact && number.is_number() ? number : Json(text);
}

/// From `2026-03-09 17:04:11.5200000 +01:00` to `2026-03-09T17:04:11.52+01:00`.
std::string IsoForm(std::string_view text) {
  const std::size_t time = text.find(' ');
  if (time == std::string_view::npos) return std::string(text) + "T00:00:00Z";
  const std::size_t zone = std::min(text.size(), text.find(' ', time + 1));
  std::string iso(WithoutTrailingZeros(text.substr(0, zone)));
  iso[time] = 'T';
  return iso.append(zone == text.size() ? "Z" : text.substr(zone + 1));
}

}  // namespace

Json LookupValue(const Type& type, const Column& column, std::size_t index, ColumnBuffer& scratch) {
  if (type.kind == Kind::kJson) {
    const std::string_view json = column.values<std::string_view>()[index];
    // An integer past 64 bits would lose digits as a double.
    const bool is_integer = json.find_first_not_of("-0123456789") == std::string_view::npos;
    return is_integer ? DecimalValue(json) : ParseJson(json).value_or(json);
  }
  const std::string_view text = ValueText(type, column, index, scratch);
  if (type.kind == Kind::kBoolean) return text == "True";
  if (type.kind == Kind::kDecimal) return DecimalValue(text);
  if (type.is_number() || type.kind == Kind::kNested) return ParseJson(text).value_or(text);
  const bool is_instant = type.kind == Kind::kDate || type.kind == Kind::kDateTime ||
                          type.kind == Kind::kDateTimeOffset;
  return is_instant ? IsoForm(text) : std::string(text);
}

Result<> JsonRows::Add(const Batch& batch, const Schema& schema, std::size_t wanted) {
  std::vector<std::size_t> next_values(schema.size());
  for (std::size_t row = 0; row < batch.rows && rows_.size() < wanted; ++row) {
    auto& members = rows_.emplace_back(Json::object()).get_ref<Json::object_t&>();
    members.reserve(schema.size());
    for (std::size_t i = 0; i < schema.size(); ++i) {
      const Column& column = batch.columns[i];
      // NULL in a column of JSON values is a member that the record lacks.
      if (column.present[row] == 0 && schema[i].type.kind == Kind::kJson) continue;
      Json& value = members.emplace_back(schema[i].name, nullptr).second;
      if (column.present[row] != 0) {
        value = LookupValue(schema[i].type, column, next_values[i]++, scratch_);
      }
      bytes_ += schema[i].name.size() +
                (value.is_string() ? value.get_ref<std::string&>().size() : Dump(value).size()) + 6;
    }
    if (rows_.size() > kMaxRows || bytes_ > kMaxValueBytes) {
      return Fail({.fault = Fault::kBadData,
                   .code = "LookupOutputTooLarge",
                   .message = fmt::format("a {} returns at most {} and {} MiB", activity_,
                                          Count(kMaxRows, "row"), kMaxValueBytes >> 20),
                   .remedy = "Move so much data with a Copy."});
    }
  }
  return {};
}

}  // namespace haul
