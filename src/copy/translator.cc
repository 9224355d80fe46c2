#include "copy/translator.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <ranges>
#include <set>

#include "base/text.h"
#include "types/tree_path.h"

namespace haul {
namespace {

const Properties kTranslator = {
    .used = {"type", "mappings", "columnMappings", "schemaMapping", "typeConversionSettings",
             "collectionReference", "mapComplexValuesToString"},
    .cosmetic = {"typeConversion", "columnFlattenSettings"}};
const Properties kConversionSettings = {
    .used = {"allowDataTruncation", "treatBooleanAsNumber", "culture", "dateTimeFormat",
             "dateTimeOffsetFormat", "timeSpanFormat", "dateFormat", "timeFormat"}};
const Properties kColumn = {
    .used = {"name", "ordinal", "path", "type", "format", "culture", "precision", "scale"},
    .cosmetic = {"physicalType", "length", "description"}};

constexpr auto kFormatKeys = std::to_array<std::pair<Kind, std::string_view>>({
    {Kind::kDateTime, "dateTimeFormat"},
    {Kind::kDateTimeOffset, "dateTimeOffsetFormat"},
    {Kind::kTimeSpan, "timeSpanFormat"},
    {Kind::kDate, "dateFormat"},
    {Kind::kTime, "timeFormat"},
});

Result<std::shared_ptr<const Culture>> CultureOf(const Node& node) {
  const std::string name = HAUL_TRY(node.TextOr(""));
  if (name.empty()) return nullptr;
  if (auto culture = Culture::Named(name)) return culture;
  return node.Invalid(fmt::format("there is no culture {}", Quote(name)),
                      "Write it like en-GB or de-DE.");
}

Result<Type> TypeOf(const Node& column) {
  const std::string name = HAUL_TRY(column["type"].RequiredText());
  const std::optional<Kind> kind = KindNamed(name);
  if (!kind) {
    return column["type"].Invalid(fmt::format("there is no type {}", Quote(name)),
                                  Suggest(name, KindNames()));
  }
  if (kind != Kind::kDecimal) return Type{.kind = *kind};
  constexpr int kUnknown = 255;  // What the portal writes where a source declares none.
  const auto digits_or = [&](std::string_view key, std::int64_t fallback,
                             std::int64_t most) -> Result<std::int64_t> {
    return column[key].json() == kUnknown ? fallback : column[key].IntegerOr(fallback, 0, most);
  };
  std::int64_t precision = HAUL_TRY(digits_or("precision", 0, kMaxPrecision));
  const std::int64_t scale = HAUL_TRY(digits_or("scale", 0, precision > 0 ? precision : 38));
  if (precision == 0 && scale > 0) precision = 38;
  return Type{
      .kind = *kind, .precision = static_cast<int>(precision), .scale = static_cast<int>(scale)};
}

Result<std::shared_ptr<const TreePath>> ReadPath(const std::string& text, const Node& place) {
  if (text.empty()) return nullptr;
  if (std::optional<TreePath> path = TreePath::Parse(text)) {
    return std::make_shared<const TreePath>(*std::move(path));
  }
  return place.Invalid(
      fmt::format("{} is not a path to one value", Quote(text)),
      "Write it like $['orders'][0]['id']. To unroll an array, set collectionReference.");
}

Result<ColumnSpec> ReadColumn(const Node& column) {
  HAUL_TRY(HAUL_TRY(column.RequiredObject()).Check(kColumn));
  ColumnSpec spec{.where = column.where()};
  spec.name = HAUL_TRY(column["name"].TextOr(""));
  spec.ordinal = static_cast<std::size_t>(HAUL_TRY(column["ordinal"].IntegerOr(0, 1, kMaxColumns)));
  if (const std::string path = HAUL_TRY(column["path"].TextOr("")); !path.empty()) {
    if (!spec.name.empty() || spec.ordinal != 0) {
      return column.Invalid("it has a path beside its name or ordinal", "Keep one.",
                            "MappingInvalidPropertyWithNamePathAndOrdinal");
    }
    spec.SetPath(HAUL_TRY(ReadPath(path, column["path"])));
  }
  // In a rehearsal, any name will do that no other column has.
  if (column["name"].is_unknown() || column["path"].is_unknown()) spec.name = column.where();
  if (spec.name.empty() && spec.ordinal == 0 && !spec.path) {
    return column.Invalid("it has neither name nor ordinal", {},
                          "MappingInvalidPropertyWithEmptyValue");
  }
  if (!spec.name.empty() && spec.ordinal != 0) {
    return column.Invalid("it has both name and ordinal", "Keep one.",
                          "MappingInvalidPropertyWithNamePathAndOrdinal");
  }
  // The portal writes these two for a subtree, which has no interim type.
  const bool is_subtree = column["type"].Choice({"Object", "Array"}).has_value();
  if (column["type"].IsSet() && !is_subtree) spec.type = HAUL_TRY(TypeOf(column));
  spec.format = HAUL_TRY(column["format"].TextOr(""));
  spec.culture = HAUL_TRY(CultureOf(column["culture"]));
  return spec;
}

Result<std::vector<ColumnSpec>> ReadStructure(const Node& structure) {
  std::vector<ColumnSpec> columns;
  for (const Node& column : HAUL_TRY(structure.Elements())) {
    columns.push_back(HAUL_TRY(ReadColumn(column)));
  }
  return columns;
}

/// Dynamic mappings come as JSON text as often as not.
Result<Node> FromText(const Node& node) {
  if (!node.json().is_string()) return node;
  const std::string text = ToText(node.json());
  return Node(Trim(text).empty() ? Json() : HAUL_TRY(Within(node.where(), ParseJson(text))),
              node.where());
}

/// `{"a": "b", "c": "d"}` or `"a: b, c: d"`.
Result<std::vector<ColumnMapping>> ReadLegacyMappings(const Node& legacy) {
  std::vector<ColumnMapping> mappings;
  const auto add = [&](std::string_view source, std::string_view sink) {
    mappings.push_back({.source = {.name = std::string(source), .where = legacy.where()},
                        .sink = {.name = std::string(sink), .where = legacy.where()}});
  };
  if (!legacy.json().is_string()) {
    for (const std::string& key : KeysOf(HAUL_TRY(legacy.RequiredObject()).json())) {
      add(key, HAUL_TRY(legacy[key].RequiredText()));
    }
    return mappings;
  }
  for (const auto range : std::views::split(ToText(legacy.json()), ',')) {
    const std::string_view pair(range);
    const std::size_t colon = pair.find(':');
    if (colon == std::string_view::npos || Trim(pair).starts_with(':') ||
        Trim(pair).ends_with(':')) {
      return legacy.Invalid(fmt::format("{} is not \"source: sink\"", Quote(pair)));
    }
    add(Trim(pair.substr(0, colon)), Trim(pair.substr(colon + 1)));
  }
  return mappings;
}

Result<std::vector<ColumnMapping>> ReadMappings(const Node& translator, Translator& read) {
  for (const std::string_view key : {"columnMappings", "schemaMapping"}) {
    if (translator[key].IsSet() && !translator["mappings"].IsSet()) {
      read.has_legacy_paths = key == "schemaMapping";
      return ReadLegacyMappings(translator[key]);
    }
  }
  std::vector<ColumnMapping> mappings;
  for (const Node& entry : HAUL_TRY(HAUL_TRY(FromText(translator["mappings"])).Elements())) {
    HAUL_TRY(entry.Check({.used = {"source", "sink"}}));
    ColumnSpec source = HAUL_TRY(ReadColumn(entry["source"]));
    mappings.emplace_back(std::move(source), HAUL_TRY(ReadColumn(entry["sink"])));
  }
  return mappings;
}

/// Puts mappings in the order that ordinals or the sink's structure set, and names their columns.
Result<> ArrangeSink(std::vector<ColumnMapping>& mappings,
                     const std::vector<ColumnSpec>& structure) {
  std::ranges::stable_sort(mappings, {}, [&](const ColumnMapping& mapping) {
    const auto listed =
        std::ranges::find(structure, mapping.sink.name, &ColumnSpec::name) - structure.begin();
    return mapping.sink.ordinal > 0 ? mapping.sink.ordinal - 1 : static_cast<std::size_t>(listed);
  });
  std::set<std::string> names;
  for (std::size_t i = 0; i < mappings.size(); ++i) {
    ColumnSpec& sink = mappings[i].sink;
    const Node place({}, sink.where);
    if (sink.ordinal > 0 && sink.ordinal != i + 1) {
      return place.Invalid(
          "the sink's ordinals must be 1, 2, 3 and so on, each once", {},
          sink.ordinal == i ? "MappingDuplicatedOrdinal" : "MappingInvalidOrdinalForSinkColumn");
    }
    if (sink.ordinal > 0) sink.name = i < structure.size() ? structure[i].name : PositionalName(i);
    if (!names.insert(sink.name).second) {
      return place.Invalid(fmt::format("two mappings write the column {}", Quote(sink.name)), {},
                           "UserErrorInvalidColumnName");
    }
  }
  return {};
}

Result<> ReadConversionSettings(const Node& settings, Translator& translator) {
  HAUL_TRY(settings.Check(kConversionSettings));
  translator.allows_truncation = HAUL_TRY(settings["allowDataTruncation"].BooleanOr(false));
  translator.style.boolean_as_number = HAUL_TRY(settings["treatBooleanAsNumber"].BooleanOr(false));
  if (auto culture = HAUL_TRY(CultureOf(settings["culture"]))) {
    translator.style.culture = std::move(culture);
  }
  for (const auto& [kind, key] : kFormatKeys) {
    translator.formats[kind] = HAUL_TRY(settings[key].TextOr(""));
    HAUL_TRY(translator.StyleOf(kind, {.where = settings[key].where()}));
  }
  return {};
}

}  // namespace

void ColumnSpec::SetPath(std::shared_ptr<const TreePath> to) {
  path = std::move(to);
  name = path->OnlyName().value_or(path->Text());
}

Result<Translator> Translator::From(const Node& translator, const Node& source_structure,
                                    const Node& sink_structure) {
  const Node node = HAUL_TRY(FromText(translator.is_unknown() ? Node() : translator));
  HAUL_TRY(node.Check(kTranslator));
  std::ignore = HAUL_TRY(node["type"].Choice({"TabularTranslator"}));
  Translator read;
  read.source_structure = HAUL_TRY(ReadStructure(source_structure));
  read.sink_structure = HAUL_TRY(ReadStructure(sink_structure));
  read.mappings = HAUL_TRY(ReadMappings(node, read));
  const Node collection = node["collectionReference"];
  read.collection = HAUL_TRY(ReadPath(HAUL_TRY(collection.TextOr("")), collection));
  read.has_complex_values_as_text = HAUL_TRY(node["mapComplexValuesToString"].BooleanOr(false));
  if (read.mappings.empty()) {
    for (const ColumnSpec& column : read.source_structure) {
      read.mappings.push_back(
          {.source = column, .sink = {.name = column.name, .where = column.where}});
    }
  }
  HAUL_TRY(ArrangeSink(read.mappings, read.sink_structure));
  HAUL_TRY(ReadConversionSettings(node["typeConversionSettings"], read));
  for (const auto& [source, sink] : read.mappings) {
    for (const std::optional<Type>& type : {source.type, sink.type}) {
      if (type) {
        HAUL_TRY(read.StyleOf(type->kind, source).and_then([&](const auto&) {
          return read.StyleOf(type->kind, sink);
        }));
      }
    }
  }
  return read;
}

Result<TextStyle> Translator::StyleOf(Kind kind, const ColumnSpec& column) const {
  TextStyle chosen = style;
  if (column.culture) chosen.culture = column.culture;
  const auto general = formats.find(kind);
  if (general == formats.end()) return chosen;
  const std::string& format = column.format.empty() ? general->second : column.format;
  if (format.empty()) return chosen;
  chosen.pattern = std::make_shared<const TimePattern>(
      HAUL_TRY(Within(column.where, TimePattern::Compile(format, kind, chosen.culture))));
  return chosen;
}

}  // namespace haul
