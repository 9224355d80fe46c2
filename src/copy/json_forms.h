#pragma once

// How the plain data of a copy travels between processes of one version of haul.

#include <nlohmann/json.hpp>

#include <optional>

#include "copy/plan.h"

namespace haul {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Error, fault, code, where, message, remedy)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Entry, path, size, modified, identity)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(StagedFile, hidden, path)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SourceFile, entry, relative_path, partitions)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Demands, finer_than_microseconds, outside_a_day)

inline Error UnreadableMessage(const std::string& reason) {
  return {.code = "UnreadableMessage",
          .message = "what another process of haul has sent cannot be read: " + reason,
          .remedy = "The driver and the executors need the same version of haul."};
}

template <typename T>
Result<T> FromJson(const Json& json) {
  try {
    return Result<T>(std::in_place, json.get<T>());
  } catch (const Json::exception& exception) {
    return Fail(UnreadableMessage(exception.what()));
  }
}

/// As CBOR, since names and bad rows need not be UTF-8.
inline std::string EncodeMessage(const Json& json) {
  std::string bytes;
  Json::to_cbor(json, bytes);
  return bytes;
}

template <typename T>
Result<T> DecodeMessage(std::string_view bytes) {
  const Json json = Json::from_cbor(bytes, true, false);
  if (json.is_discarded()) return Fail(UnreadableMessage("it is damaged"));
  return FromJson<T>(json);
}

}  // namespace haul

template <typename T>
struct nlohmann::adl_serializer<std::optional<T>> {
  static void to_json(haul::Json& json, const std::optional<T>& value) {
    json = value ? haul::Json(*value) : haul::Json();
  }
  static void from_json(const haul::Json& json, std::optional<T>& value) {
    value = json.is_null() ? std::nullopt : std::optional(json.get<T>());
  }
};

template <typename T>
struct nlohmann::adl_serializer<haul::Result<T>> {
  static void to_json(haul::Json& json, const haul::Result<T>& result) {
    json = haul::Json::object();
    if (!result) json["error"] = result.error();
    if constexpr (!std::is_void_v<T>) {
      if (result) json["value"] = *result;
    }
  }
  static void from_json(const haul::Json& json, haul::Result<T>& result) {
    if (json.contains("error")) {
      result = haul::Fail(json["error"].get<haul::Error>());
    } else if constexpr (!std::is_void_v<T>) {
      result = json.at("value").get<T>();
    }
  }
};
