#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "factory/node.h"
#include "types/convert.h"

namespace haul {

/// One side of a mapping, or an entry of a legacy dataset's `structure`.
struct ColumnSpec {
  /// Names the column after its path, too.
  void SetPath(std::shared_ptr<const TreePath> to);

  std::string name;
  std::size_t ordinal = 0;  ///< From 1, in place of a name.
  std::shared_ptr<const TreePath> path;
  std::optional<Type> type;
  std::string format;
  std::shared_ptr<const Culture> culture;
  std::string where;
};

struct ColumnMapping {
  ColumnSpec source;
  ColumnSpec sink;
};

/// A Copy's `translator`, in any of its forms.
struct Translator {
  static Result<Translator> From(const Node& translator, const Node& source_structure,
                                 const Node& sink_structure);

  /// How values of `kind` are spelt: as `column` says, else as `typeConversionSettings` do.
  [[nodiscard]] Result<TextStyle> StyleOf(Kind kind, const ColumnSpec& column) const;

  std::vector<ColumnMapping>
      mappings;  ///< In the sink's order. If empty, columns keep their names.
  std::vector<ColumnSpec> source_structure;
  std::vector<ColumnSpec> sink_structure;
  std::shared_ptr<const TreePath> collection;
  bool has_complex_values_as_text = false;
  bool has_legacy_paths = false;  ///< Names are paths, on a side that has documents.
  bool is_projected = false;      ///< The source's format gives one column for each mapping.
  bool allows_truncation = false;
  TextStyle style;
  std::map<Kind, std::string> formats;
};

}  // namespace haul
