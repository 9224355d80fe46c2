#include "expr/value.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <vector>

namespace haul {
namespace {

using Member = Json::object_t::value_type;

std::vector<const Member*> SortedMembers(const Json& object) {
  std::vector<const Member*> members;
  for (const Member& member : object.get_ref<const Json::object_t&>()) members.push_back(&member);
  std::ranges::sort(members, {}, &Member::first);
  return members;
}

std::size_t Mix(std::size_t a, std::size_t b) {
  const std::array both = {a, b};
  return std::hash<std::string_view>()({reinterpret_cast<const char*>(both.data()), sizeof(both)});
}

}  // namespace

Value Share(Json value) { return std::make_shared<const Json>(std::move(value)); }

long double ExactNumberOf(const Json& number) { return number.get<long double>(); }

std::optional<std::int64_t> IntegerOf(const Json& value) {
  if (!value.is_number_integer() || ExactNumberOf(value) > INT64_MAX) return std::nullopt;
  return value.get<std::int64_t>();
}

std::string_view TypeNameOf(const Json& value) {
  if (value.is_null()) return "null";
  if (value.is_boolean()) return "a Boolean";
  if (value.is_number()) return IntegerOf(value) ? "an integer" : "a float";
  if (value.is_string()) return "a string";
  if (value.is_array()) return "an array";
  return value.is_object() ? "an object" : "an unknown value";
}

bool HoldsUnknown(const Json& value) {
  return value.is_structured() ? std::ranges::any_of(value, HoldsUnknown) : IsUnknown(value);
}

bool AreEqual(const Json& a, const Json& b) {
  if (a.is_number() && b.is_number()) return ExactNumberOf(a) == ExactNumberOf(b);
  if (a.type() != b.type() || a.size() != b.size()) return false;
  if (a.is_array()) return std::ranges::equal(a, b, AreEqual);
  if (!a.is_object()) return a == b;
  return std::ranges::equal(SortedMembers(a), SortedMembers(b), [](const auto* x, const auto* y) {
    return x->first == y->first && AreEqual(x->second, y->second);
  });
}

std::size_t HashOf(const Json& value) {
  if (value.is_number()) return std::hash<long double>()(ExactNumberOf(value));
  if (!value.is_structured()) return std::hash<Json>()(value);
  std::size_t hash = 0;
  if (value.is_array()) {
    for (const Json& element : value) hash = Mix(hash, HashOf(element));
    return hash;
  }
  for (const auto& [key, member] : value.get_ref<const Json::object_t&>()) {
    hash += Mix(std::hash<std::string>()(key), HashOf(member));
  }
  return hash;
}

std::unexpected<Error> BadValue(std::string message, std::string remedy) {
  return Fail(
      {.fault = Fault::kBadData, .message = std::move(message), .remedy = std::move(remedy)});
}

Result<> CheckTextSize(std::size_t bytes) {
  if (bytes <= kMaxTextBytes) return {};
  return BadValue(fmt::format("a string may have {} MiB at most", kMaxTextBytes >> 20));
}

Result<> StructureMeter::Add(const Json& part, int depth) {
  HAUL_TRY(AddScalars(1, part.is_string() ? TextOf(part).size() : 0));
  if (!part.is_structured()) return {};
  if (depth >= kMaxJsonDepth) {
    return BadValue(fmt::format("a value may be nested {} levels deep at most", kMaxJsonDepth));
  }
  for (auto child = part.begin(); child != part.end(); ++child) {
    if (part.is_object()) bytes_ += child.key().size();
    HAUL_TRY(Add(*child, depth + 1));
  }
  return {};
}

Result<> StructureMeter::AddScalars(std::size_t count, std::size_t text_bytes) {
  bytes_ += count * sizeof(Json) + text_bytes;
  if (bytes_ <= kMaxStructureBytes) return {};
  return BadValue(
      fmt::format("an array or object may have {} MiB at most", kMaxStructureBytes >> 20));
}

}  // namespace haul
