#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <unordered_map>

#include "expr/functions.h"
#include "expr/utf16.h"

namespace haul {
namespace {

Result<Value> Contains(const Call& call) {
  const Json& collection = call[0];
  if (collection.is_string()) return Share(TextOf(collection).contains(HAUL_TRY(call.Text(1))));
  if (collection.is_object()) return Share(collection.contains(HAUL_TRY(call.Text(1))));
  if (!collection.is_array()) return call.IsNot(0, "a string, an array or an object");
  return Share(std::ranges::any_of(
      collection, [&](const Json& element) { return AreEqual(element, call[1]); }));
}

Result<Value> Empty(const Call& call) {
  if (call[0].is_string()) return Share(TextOf(call[0]).empty());
  if (call[0].is_structured() || call[0].is_null()) return Share(call[0].empty());
  return call.IsNot(0, "a string, an array or an object");
}

/// Of the first argument, which must be a string or an array.
Result<std::int64_t> LengthOf(const Call& call) {
  if (call[0].is_string()) return Utf16Length(TextOf(call[0]));
  if (call[0].is_array()) return std::ssize(call[0]);
  return call.IsNot(0, "a string or an array");
}

Result<Value> Length(const Call& call) { return LengthOf(call).transform(Share); }

template <bool IsLast>
Result<Value> AtEnd(const Call& call) {
  const std::int64_t length = HAUL_TRY(LengthOf(call));
  if (length == 0) return Share(nullptr);
  const std::int64_t index = IsLast ? length - 1 : 0;
  if (call[0].is_string()) return Share(Utf16Slice(TextOf(call[0]), index, index + 1));
  return PartOf(call.arguments()[0], call[0][index]);
}

/// Cuts after as many elements or characters as the second argument says.
template <bool KeepsHead>
Result<Value> Cut(const Call& call) {
  const std::int64_t length = HAUL_TRY(LengthOf(call));
  const std::int64_t count = std::min(length, HAUL_TRY(call.Integer(1)));
  if (count < 0) return call.Refuse("cannot take a negative count");
  const std::int64_t start = KeepsHead ? 0 : count;
  const std::int64_t end = KeepsHead ? count : length;
  if (call[0].is_string()) return Share(Utf16Slice(TextOf(call[0]), start, end));
  return Share(Json::array_t(call[0].begin() + start, call[0].begin() + end));
}

Result<Value> Reverse(const Call& call) {
  const std::span<const Json> elements = HAUL_TRY(call.Elements(0));
  return Share(Json::array_t(elements.rbegin(), elements.rend()));
}

/// An element of an array, or a member of an object, as union() and intersection() see it.
struct Entry {
  std::string_view key;         ///< Of a member, which is known by it alone.
  const Json* value = nullptr;  ///< For a member, the last.
  std::size_t streak = 0;       ///< How many of the arguments hold it, from the first on.
};

/// The distinct entries of all the arguments, in order of first appearance.
Result<std::vector<Entry>> DistinctEntries(const Call& call) {
  if (!call[0].is_structured()) return call.IsNot(0, "an array or an object");
  const bool are_members = call[0].is_object();
  const auto hash = [=](const Entry& entry) {
    return are_members ? std::hash<std::string_view>()(entry.key) : HashOf(*entry.value);
  };
  const auto are_same = [=](const Entry& a, const Entry& b) {
    return are_members ? a.key == b.key : AreEqual(*a.value, *b.value);
  };
  std::unordered_map<Entry, std::size_t, decltype(hash), decltype(are_same)> positions(
      call[0].size(), hash, are_same);
  std::vector<Entry> entries;
  for (std::size_t i = 0; i < call.size(); ++i) {
    if (call[i].type() != call[0].type()) return call.IsNot(i, TypeNameOf(call[0]));
    for (auto child = call[i].begin(); child != call[i].end(); ++child) {
      Entry met{.value = &*child};
      if (are_members) met.key = child.key();
      const auto [position, is_new] = positions.try_emplace(met, entries.size());
      Entry& entry = is_new ? entries.emplace_back(met) : entries[position->second];
      if (are_members) entry.value = met.value;
      if (entry.streak == i) ++entry.streak;
    }
  }
  return entries;
}

template <bool KeepsAll>
Result<Value> Combine(const Call& call) {
  std::vector<Entry> entries = HAUL_TRY(DistinctEntries(call));
  const std::size_t shortest_streak = KeepsAll ? 0 : call.size();
  std::erase_if(entries, [&](const Entry& entry) { return entry.streak < shortest_streak; });
  StructureMeter meter;
  for (const Entry& entry : entries) HAUL_TRY(meter.Add(*entry.value, 1));
  if (call[0].is_array()) {
    Json::array_t elements;
    for (const Entry& entry : entries) elements.push_back(*entry.value);
    return Share(std::move(elements));
  }
  Json::object_t members;  // Filled as a vector: as a map, it would search for every key.
  members.reserve(entries.size());
  for (const Entry& entry : entries) members.emplace_back(entry.key, *entry.value);
  return Share(std::move(members));
}

}  // namespace

std::span<const Function> CollectionFunctions() {
  static constexpr auto kFunctions = std::to_array<Function>({
      {"contains", 2, 2, Contains},
      {"empty", 1, 1, Empty},
      {"first", 1, 1, AtEnd<false>},
      {"intersection", 2, Function::kAnyNumber, Combine<false>},
      {"last", 1, 1, AtEnd<true>},
      {"length", 1, 1, Length},
      {"reverse", 1, 1, Reverse},
      {"skip", 2, 2, Cut<false>},
      {"take", 2, 2, Cut<true>},
      {"union", 2, Function::kAnyNumber, Combine<true>},
  });
  return kFunctions;
}

}  // namespace haul
