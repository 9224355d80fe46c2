#pragma once

#include <string_view>

#include "database/table.h"
#include "format/writer.h"

namespace haul {

/// A column as its database has it, for a sink that can keep more than its Type.
struct SqlNative final : NativeType {
  SqlNative(std::string_view dialects, SqlColumn original)
      : family(dialects), column(std::move(original)) {}

  /// Null unless the field's values come from a database unchanged.
  static const SqlNative* Of(const Field& field) {
    return dynamic_cast<const SqlNative*>(field.native.get());
  }

  [[nodiscard]] bool Equals(const NativeType& other) const override {
    const auto* same = dynamic_cast<const SqlNative*>(&other);
    return same != nullptr && same->family == family && same->column == column;
  }

  /// All that its values could need. Learning that from them would mean a second query.
  [[nodiscard]] Demands MostDemands() const {
    return {.finer_than_microseconds = column.ticks_per_minute > TicksPerMinute(6),
            .outside_a_day = column.type.kind == Kind::kTimeSpan};
  }

  std::string_view family;
  SqlColumn column;
};

}  // namespace haul
