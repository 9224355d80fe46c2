#include "base/json.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "base/text.h"

namespace haul {
namespace {

// Checked before parsing, since copying a parsed value recurses.
bool IsTooDeep(std::string_view text) {
  int depth = 0;
  bool in_string = false;
  for (std::size_t i = 0; i < text.size() && depth <= kMaxJsonDepth; ++i) {
    const char c = text[i];
    if (c == '"') in_string = !in_string;
    if (in_string && c == '\\') ++i;
    if (!in_string && (c == '[' || c == '{')) ++depth;
    if (!in_string && (c == ']' || c == '}')) --depth;
  }
  return depth > kMaxJsonDepth;
}

}  // namespace

Result<Json> ParseJson(std::string_view text) {
  Error error{.fault = Fault::kBadDefinition, .code = "BadRequest"};
  if (IsTooDeep(text)) {
    error.message = fmt::format("the JSON is nested more than {} levels deep", kMaxJsonDepth);
    return Fail(error);
  }
  try {
    return Json::parse(text);
  } catch (const Json::exception& exception) {
    // The library's tag says nothing to users, and the text it last read may be a secret.
    std::string_view reason = exception.what();
    reason.remove_prefix(reason.find("] ") + 2);
    error.message = fmt::format("not valid JSON: {}", reason.substr(0, reason.find("; last read")));
    return Fail(error);
  }
}

std::string Dump(const Json& value, int indent) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

const Json* FindMember(const Json& object, std::string_view key) {
  if (!object.is_object()) return nullptr;
  const Json* found = nullptr;
  for (const auto& [name, value] : object.get_ref<const Json::object_t&>()) {
    if (name == key) return &value;
    if (found == nullptr && EqualsIgnoringCase(name, key)) found = &value;
  }
  return found;
}

std::vector<std::string> KeysOf(const Json& object) {
  std::vector<std::string> keys;
  if (!object.is_object()) return keys;
  for (const auto& member : object.get_ref<const Json::object_t&>()) keys.push_back(member.first);
  return keys;
}

}  // namespace haul
