#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "types/type.h"

namespace haul::avro {

/// How one value is encoded, and the type that it becomes.
struct Shape {
  enum class Form : std::uint8_t {
    kNull,
    kBoolean,
    kLong,
    kFloat,
    kDouble,
    kBytes,
    kFixed,
    kEnum,
    kArray,
    kMap,
    kRecord,
    kUnion,
  };

  static Result<Shape> Parse(std::string_view schema);

  Form form = Form::kNull;
  Type type;
  std::size_t size = 0;               ///< Of a fixed.
  std::int64_t ticks_per_second = 0;  ///< Of a time.
  std::vector<Shape> parts;           ///< Its items, values, fields or branches.
  std::vector<std::string> names;     ///< Of its fields or symbols.
  std::size_t choices = 0;            ///< The branches of a union that are not null.
};

}  // namespace haul::avro
