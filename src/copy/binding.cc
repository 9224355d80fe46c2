// Matches the names in a mapping to the columns that a file really has.

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "base/text.h"
#include "copy/route.h"

namespace haul {
namespace {

using From = ColumnOrigin::From;

struct Available {
  Field field;
  ColumnOrigin origin;
};

/// Finds names exactly or, failing that, without regard to case and outer spaces.
class NameIndex {
 public:
  void Add(const std::string& name) {
    loose_.emplace(ToLower(Trim(name)), names_.size());
    names_.push_back(name);
  }

  [[nodiscard]] std::vector<std::size_t> Find(const std::string& name) const {
    std::vector<std::size_t> found;
    for (auto [at, end] = loose_.equal_range(ToLower(Trim(name))); at != end; ++at) {
      found.push_back(at->second);
    }
    const auto is_inexact = [&](std::size_t i) { return names_[i] != name; };
    if (!std::ranges::all_of(found, is_inexact)) std::erase_if(found, is_inexact);
    return found;
  }

  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }

 private:
  std::vector<std::string> names_;
  std::unordered_multimap<std::string, std::size_t> loose_;
};

/// The delimiter that a file seems to have, if it was read as one column.
std::string DelimiterHint(const Schema& schema) {
  const std::size_t at =
      schema.size() == 1 ? schema[0].name.find_first_of(";\t|,") : std::string::npos;
  if (at == std::string::npos) return "";
  return fmt::format("The file has the one column {}: should columnDelimiter be {}?",
                     Quote(schema[0].name), Quote(schema[0].name.substr(at, 1)));
}

/// Loose columns always merge: at worst as the text that they came as.
Type WidenLoose(Field& merged, const Field& more) {
  if (merged.holds && more.holds) {
    const bool are_numbers = merged.holds->is_number() && more.holds->is_number();
    merged.holds = CommonType(*merged.holds, *more.holds)
                       .value_or(Type{.kind = are_numbers ? Kind::kDouble : Kind::kString});
  } else if (!merged.holds) {
    merged.holds = more.holds;
  }
  return merged.holds.value_or(Type());
}

class Binder {
 public:
  Binder(const Shape& shape, const CopyDefinition& copy, std::vector<std::string>& warnings)
      : shape_(shape), copy_(copy), warnings_(warnings) {}

  Result<std::vector<BoundColumn>> Bind() {
    HAUL_TRY(ListAvailable());
    std::vector<BoundColumn> columns;
    for (const ColumnMapping& mapping : copy_.translator.mappings) {
      // A file with nothing in it has no header to hold against the mapping.
      const Available nothing = {.field = {.name = mapping.source.name}};
      if (copy_.translator.is_projected) {
        columns.push_back(Bound(Projected(columns.size()), mapping));
        continue;
      }
      columns.push_back(Bound(
          shape_.schema.empty() ? nothing : available_[HAUL_TRY(Find(mapping.source))], mapping));
    }
    // A source without columns may still have records, `{}`, which can take the added ones. It is
    // more often empty, though, and then those must not become the schema of a table.
    const bool copies_documents =
        copy_.translator.is_projected && copy_.sink.format->is_hierarchical();
    if (!columns.empty() || (shape_.schema.empty() && !copies_documents)) return columns;
    for (const Available& column : available_) {
      std::ignore = HAUL_TRY(Find({.name = column.field.name}));  // Refuses twins.
      columns.push_back(Bound(column, {.sink = {.name = column.field.name}}));
    }
    return columns;
  }

 private:
  Result<> ListAvailable() {
    const std::vector<ColumnSpec>& structure = copy_.translator.source_structure;
    for (std::size_t i = 0; i < shape_.schema.size(); ++i) {
      Field field = shape_.schema[i];
      if (i < structure.size() && field.name == PositionalName(i)) field.name = structure[i].name;
      Add(std::move(field), {.from = From::kFile, .index = i});
    }
    for (std::size_t i = 0; i < shape_.partition_keys.size(); ++i) {
      Add({.name = shape_.partition_keys[i]}, {.from = From::kPartition, .index = i});
    }
    for (const auto& [name, value] : copy_.source.additional_columns) {
      const std::string text = value.value_or("");
      if (std::string_view original = text; Consume(original, "$$COLUMN:")) {
        if (shape_.schema.empty()) continue;
        Available twin = available_[HAUL_TRY(Find({.name = std::string(original)}))];
        twin.field.name = name;
        Add(twin.field, twin.origin);
      } else {
        Add({.name = name},
            {.from = text == "$$FILEPATH" ? From::kFilePath : From::kConstant, .constant = value});
      }
    }
    return {};
  }

  void Add(Field field, ColumnOrigin origin) {
    index_.Add(field.name);
    available_.emplace_back(std::move(field), std::move(origin));
  }

  /// Any path can be read from a document, so a column that the copy adds comes before it.
  [[nodiscard]] const Available& Projected(std::size_t mapping) const {
    const auto added = std::span(available_).subspan(shape_.schema.size());
    const auto found = std::ranges::find_if(added, [&](const Available& column) {
      return column.field.name == available_[mapping].field.name;
    });
    return found == added.end() ? available_[mapping] : *found;
  }

  Result<std::size_t> Find(const ColumnSpec& column) {
    if (column.ordinal > available_.size()) {
      return Fail(BadData("UserErrorInvalidColumnMappingColumnNotFound",
                          fmt::format("the mapping asks for column {}, and there are {}",
                                      column.ordinal, available_.size()),
                          "Check the ordinal and columnDelimiter."));
    }
    if (column.ordinal > 0) return column.ordinal - 1;
    const std::vector<std::size_t> found = index_.Find(column.name);
    if (found.empty()) {
      return Fail(BadData("MappingColumnNameNotFoundInSourceFile",
                          fmt::format("there is no column {}", Quote(column.name)),
                          Remedy(column.name)));
    }
    if (found.size() > 1) {
      return Fail(BadData("UserErrorInvalidColumnName",
                          fmt::format("{} columns are called {}", found.size(), Quote(column.name)),
                          "Rename all but one, or map them by ordinal."));
    }
    if (const std::string& name = index_.names()[found[0]]; name != column.name) {
      warnings_.push_back(
          fmt::format("The mapping's {} was taken to mean the column {}. ADF needs the exact name.",
                      Quote(column.name), Quote(name)));
    }
    return found[0];
  }

  [[nodiscard]] std::string Remedy(const std::string& missing) const {
    if (shape_.schema[0].name == PositionalName(0)) {
      return "The file is read without a header: set firstRowAsHeader, or map by ordinal.";
    }
    if (std::string hint = DelimiterHint(shape_.schema); !hint.empty()) return hint;
    const bool may_be_title =
        shape_.schema.size() <= 2 && copy_.source.format->place_name() == "line";
    return Suggest(missing, index_.names()) +
           (may_be_title ? " If that line is a title, set skipLineCount." : "");
  }

  [[nodiscard]] BoundColumn Bound(const Available& source, ColumnMapping mapping) const {
    mapping.source.name = source.field.name;
    Inherit(mapping.source, copy_.translator.source_structure);
    Inherit(mapping.sink, copy_.translator.sink_structure);
    std::vector<Type> types = {source.field.type};
    for (const std::optional<Type>& asked : {mapping.source.type, mapping.sink.type}) {
      if (!asked || (asked->kind == types.back().kind && asked->precision == 0)) continue;
      // Of two decimal types, the sink's says what must fit.
      if (types.size() > 1 && asked->kind == types.back().kind) types.pop_back();
      if (*asked != types.back()) types.push_back(*asked);
    }
    const bool is_loose = source.field.is_loose && !mapping.source.type && !mapping.sink.type;
    if (const Type held = source.field.holds.value_or(types[0]); is_loose && held != types[0]) {
      types.push_back(held);
    }
    Field sink = {.name = mapping.sink.name,
                  .type = types.back(),
                  .native = types.size() == 1 ? source.field.native : nullptr,
                  .path = mapping.sink.path,
                  .is_loose = is_loose,
                  .holds = source.field.holds};
    return {.origin = source.origin,
            .mapping = std::move(mapping),
            .types = std::move(types),
            .sink = std::move(sink),
            .has_loose_source = source.field.is_loose};
  }

  static void Inherit(ColumnSpec& column, const std::vector<ColumnSpec>& structure) {
    const auto listed = std::ranges::find(structure, column.name, &ColumnSpec::name);
    if (listed != structure.end() && !column.type && column.format.empty()) column = *listed;
  }

  const Shape& shape_;
  const CopyDefinition& copy_;
  std::vector<std::string>& warnings_;
  std::vector<Available> available_;
  NameIndex index_;
};

}  // namespace

Result<std::vector<BoundColumn>> BindColumns(const Shape& shape, const CopyDefinition& copy,
                                             std::vector<std::string>& warnings) {
  return Binder(shape, copy, warnings).Bind();
}

Result<> MergeInto(Schema& merged, std::vector<BoundColumn>& columns) {
  NameIndex index;
  for (const Field& field : merged) index.Add(field.name);
  std::vector<int> claims(merged.size());
  for (const BoundColumn& column : columns) {
    for (const std::size_t i : index.Find(column.sink.name)) ++claims[i];
  }
  for (BoundColumn& column : columns) {
    const std::vector<std::size_t> found = index.Find(column.sink.name);
    if (found.size() != 1 || (claims[found[0]] > 1 && merged[found[0]].name != column.sink.name)) {
      merged.push_back(column.sink);
      continue;
    }
    Field& field = merged[found[0]];
    const std::optional<Type> common = field.is_loose && column.sink.is_loose
                                           ? WidenLoose(field, column.sink)
                                           : CommonType(field.type, column.sink.type);
    if (!common) {
      return Fail(
          BadData("ParquetDataTypeNotMatchColumnType",
                  fmt::format("the column {} is {} here, and {} in an earlier file",
                              Quote(field.name), column.sink.type.Name(), field.type.Name()),
                  "Give it a sink.type in a mapping."));
    }
    if (!field.HasSameNativeType(column.sink)) field.native = nullptr;
    field.type = *common;
    column.sink.name = field.name;
  }
  return {};
}

}  // namespace haul
