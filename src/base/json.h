#pragma once

#include <nlohmann/json_fwd.hpp>

#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace haul {

/// Objects keep their order, which is the order of columns in a mapping.
using Json = nlohmann::ordered_json;

inline constexpr int kMaxJsonDepth = 128;

/// Fails with the line and column of a syntax error, or if nested past kMaxJsonDepth.
Result<Json> ParseJson(std::string_view text);

/// Serialises compactly, or indented. Bytes that are not UTF-8 become U+FFFD.
std::string Dump(const Json& value, int indent = -1);

/// The member of an object called `key`, in that exact case if there is one. Null if absent.
const Json* FindMember(const Json& object, std::string_view key);

std::vector<std::string> KeysOf(const Json& object);

}  // namespace haul
