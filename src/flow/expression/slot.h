#pragma once

// How the values of C++ types are read from DuckDB's vectors and written to them.

#include <concepts>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "flow/engine/vector.h"
#include "flow/expression/type.h"
#include "flow/functions/java/decimal.h"
#include "flow/functions/java/zone.h"

namespace haul::flow {

/// A value of the type `binary`.
struct Octets {
  std::string bytes;
};

/// `Write` returns whether the value fits the type.
template <typename T>
struct Slot;

template <typename T>
  requires std::is_arithmetic_v<T>
struct Slot<T> {
  static FlowType Type() {
    using enum FlowType::Kind;
    if (std::same_as<T, bool>) return {.kind = kBoolean};
    if (std::same_as<T, std::int8_t>) return {.kind = kByte};
    if (std::same_as<T, std::int16_t>) return {.kind = kShort};
    if (std::same_as<T, std::int32_t>) return {.kind = kInteger};
    if (std::same_as<T, float>) return {.kind = kFloat};
    return {.kind = std::same_as<T, double> ? kDouble : kLong};
  }
  static T Read(const Vector& from, std::size_t row, const FlowType& /*type*/) {
    return from.values<T>()[row];
  }
  static bool Write(T value, Vector& to, std::size_t row, const FlowType& /*type*/) {
    to.values<T>()[row] = value;
    return true;
  }
};

template <>
struct Slot<std::string_view> {
  static FlowType Type() { return {.kind = FlowType::Kind::kString}; }
  static std::string_view Read(const Vector& from, std::size_t row, const FlowType& /*type*/) {
    return from.Text(row);
  }
  static bool Write(std::string_view text, Vector& to, std::size_t row, const FlowType& /*type*/) {
    to.SetText(row, text);
    return true;
  }
};

template <>
struct Slot<std::string> : Slot<std::string_view> {};

template <>
struct Slot<Octets> {
  static FlowType Type() { return {.kind = FlowType::Kind::kBinary}; }
  static Octets Read(const Vector& from, std::size_t row, const FlowType& /*type*/) {
    return {std::string(from.Text(row))};
  }
  static bool Write(const Octets& value, Vector& to, std::size_t row, const FlowType& /*type*/) {
    to.SetText(row, value.bytes);
    return true;
  }
};

template <typename Duration>
struct Slot<std::chrono::sys_time<Duration>> {
  using Time = std::chrono::sys_time<Duration>;
  static constexpr bool kIsDate = std::same_as<Time, java::Day>;
  using Stored = std::conditional_t<kIsDate, std::int32_t, std::int64_t>;

  static FlowType Type() {
    return {.kind = kIsDate ? FlowType::Kind::kDate : FlowType::Kind::kTimestamp};
  }
  static Time Read(const Vector& from, std::size_t row, const FlowType& /*type*/) {
    return Time(Duration(from.values<Stored>()[row]));
  }
  static bool Write(Time time, Vector& to, std::size_t row, const FlowType& /*type*/) {
    to.values<Stored>()[row] = static_cast<Stored>(time.time_since_epoch().count());
    return true;
  }
};

/// Writing rounds half up to the type's scale.
template <>
struct Slot<java::Decimal> {
  static FlowType Type() { return {.kind = FlowType::Kind::kDecimal}; }

  static java::Decimal Read(const Vector& from, std::size_t row, const FlowType& type) {
    return WithStored(type, [&]<typename Stored>(Stored stored) {
      std::memcpy(&stored, from.values<char>() + row * sizeof stored, sizeof stored);
      return java::Decimal{.unscaled = stored, .scale = type.scale};
    });
  }

  static bool Write(const java::Decimal& value, Vector& to, std::size_t row, const FlowType& type) {
    const std::optional<java::Decimal> scaled = value.Rescaled(type.scale);
    if (!scaled || !scaled->Fits(type.precision)) return false;
    WithStored(type, [&]<typename Stored>(Stored stored) {
      stored = static_cast<Stored>(scaled->unscaled);
      std::memcpy(to.values<char>() + row * sizeof stored, &stored, sizeof stored);
    });
    return true;
  }

 private:
  template <typename Use>
  static std::invoke_result_t<Use, Int128> WithStored(const FlowType& type, Use use) {
    if (type.precision <= 4) return use(std::int16_t{});
    if (type.precision <= 9) return use(std::int32_t{});
    return type.precision <= 18 ? use(std::int64_t{}) : use(Int128{});
  }
};

/// Reading leaves out the NULLs.
template <typename Item>
struct Slot<std::vector<Item>> {
  static FlowType Type() { return FlowType::ArrayOf(Slot<Item>::Type()); }

  static std::vector<Item> Read(const Vector& from, std::size_t row, const FlowType& type) {
    const auto [offset, length] = from.values<VectorList>()[row];
    const Vector elements = from.Elements();
    std::vector<Item> items;
    for (std::size_t i = offset; i < offset + length; ++i) {
      if (!elements.IsNull(i)) items.push_back(Slot<Item>::Read(elements, i, type.parts[0]));
    }
    return items;
  }

  static bool Write(const std::vector<Item>& items, Vector& to, std::size_t row,
                    const FlowType& type) {
    std::size_t place = to.SetList(row, items.size());
    Vector elements = to.Elements();
    for (const Item& item : items) Slot<Item>::Write(item, elements, place++, type.parts[0]);
    return true;
  }
};

}  // namespace haul::flow
