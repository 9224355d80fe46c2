#include "infer/mapping.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "types/tree_path.h"

namespace haul::infer {
namespace {

constexpr std::size_t kMostListed = 24;

std::string Listed(const std::vector<std::string>& items) {
  return fmt::format(
      "{}{}", fmt::join(items | std::views::take(kMostListed), ", "),
      items.size() > kMostListed ? fmt::format(" and {} more", items.size() - kMostListed) : "");
}

Json Named(const std::string& name, bool is_in_document) {
  if (is_in_document) return {{"path", TreePath{.steps = {name}}.Text()}};
  return {{"name", name}};
}

void SetType(Json& column, const Type& type) {
  column["type"] = Type{.kind = type.kind}.Name();
  if (type.precision > 0) column.update({{"precision", type.precision}, {"scale", type.scale}});
}

Json TranslatorOf(Json mappings) {
  return {{"type", "TabularTranslator"},
          {"typeConversion", true},
          {"typeConversionSettings", {{"allowDataTruncation", false}}},
          {"mappings", std::move(mappings)}};
}

class Mapper {
 public:
  Mapper(const Inference& inference, const SinkTraits& sink)
      : columns_(inference.premises().columns), typing_(inference.typing()), sink_(sink) {}

  /// `given` may have settings, but no mappings.
  Result<Json> MapAll(Json given) {
    Json mappings = Json::array();
    for (std::size_t i = 0; i < typing_.columns.size(); ++i) {
      const ColumnSet::Member& member = columns_.members()[i];
      if (typing_.columns[i].is_left_out) {
        Note({.what = "to leave out what has neither name nor values", .flag = "--mapping"}, i);
        continue;
      }
      if (member.is_renamed)
        Note({.what = "names for those that repeat or have none", .flag = "--mapping"}, i);
      Json source = SourceOf(i);
      Json sink = Named(member.name, sink_.has_documents);
      HAUL_TRY(AddTypes(i, source, sink));
      mappings.push_back({{"source", std::move(source)}, {"sink", std::move(sink)}});
    }
    if (mappings.empty()) return given;
    Json translator = TranslatorOf(std::move(mappings));
    if (given.is_object()) {
      given.erase("mappings");
      translator.update(given, true);
    }
    return translator;
  }

  /// What the user has written stands.
  Result<Json> Complete(const Node& given) {
    Json translator = given.json();
    if (!translator.value("mappings", Json()).is_array()) return translator;
    for (Json& entry : translator["mappings"]) {
      const Node written(entry, given.where());
      const std::optional<std::size_t> place = PlaceOf(written["source"]);
      if (!place || !entry.contains("source") || !entry.contains("sink")) continue;
      if (columns_.needs_ordinals() && entry["source"].erase("name") > 0) {
        entry["source"]["ordinal"] = *place + 1;
      }
      HAUL_TRY(CompleteEntry(*place, written, given["typeConversionSettings"], entry));
    }
    return translator;
  }

  [[nodiscard]] std::vector<Choice> Choices() const {
    std::vector<Choice> choices;
    for (const auto& [choice, names] : notes_) {
      choices.emplace_back(fmt::format("{}: {}", choice.what, Listed(names)), choice.flag);
    }
    if (typing_.drops_empty_rows) {
      choices.emplace_back("to leave out empty rows", "--keep-empty-rows");
    } else if (typing_.has_empty_rows) {
      choices.emplace_back("to keep empty rows, as NULLs", "--skip-empty-rows");
    }
    if (!types_.empty()) choices.emplace_back("types: " + Listed(types_), "--text, --mapping");
    return choices;
  }

 private:
  [[nodiscard]] Json SourceOf(std::size_t place) const {
    if (columns_.needs_ordinals()) return {{"ordinal", place + 1}};
    return {{"name", columns_.members()[place].spellings[0]}};
  }

  [[nodiscard]] std::optional<std::size_t> PlaceOf(const Node& source) const {
    const auto ordinal = static_cast<std::size_t>(source["ordinal"].IntegerOr(0, 0).value_or(0));
    if (ordinal == 0) return columns_.PlaceOf(source["name"].TextOr("").value_or(""));
    return ordinal <= typing_.columns.size() ? std::optional(ordinal - 1) : std::nullopt;
  }

  Result<> AddTypes(std::size_t place, Json& source, Json& sink) {
    const auto is_sink = std::bind_front(EqualsIgnoringCase, sink.value("name", ""));
    const ColumnTyping column =
        std::ranges::any_of(sink_.text_columns, is_sink) ? ColumnTyping() : typing_.columns[place];
    if (column.doubt) return Fail(*column.doubt);
    Type type = column.type;
    if (sink_.is_text) type = {.kind = type.kind};
    SetType(source, {.kind = column.is_read_as_decimal ? Kind::kDecimal : type.kind});
    if (!column.culture.empty()) source["culture"] = column.culture;
    SetType(sink, type);
    if (sink_.is_text && !sink_.has_documents && type.kind == Kind::kDateTime) {
      sink["type"] = "String";
      sink["format"] = "yyyy-MM-dd HH:mm:ss.FFFFFFF";
    }
    if (column.choice) Note(*column.choice, place);
    types_.push_back(fmt::format("{} {}", Shown(place), type.Name()));
    return {};
  }

  Result<> CompleteEntry(std::size_t place, const Node& written, const Node& settings,
                         Json& entry) {
    const Node source = written["source"];
    const Node sink = written["sink"];
    const auto is_spelling = [&](std::string_view key) {
      return source[key].IsSet() || sink[key].IsSet() || settings[key].IsSet();
    };
    if (std::ranges::any_of(std::array{"culture", "format", "dateTimeFormat", "dateFormat"},
                            is_spelling)) {
      return {};
    }
    if (!source["type"].IsSet() && !sink["type"].IsSet()) {
      return AddTypes(place, entry["source"], entry["sink"]);
    }
    const auto kind_of = [](const Node& side) {
      return KindNamed(side["type"].TextOr("").value_or("")).value_or(Kind::kString);
    };
    const Kind asked = kind_of(source) == Kind::kString ? kind_of(sink) : kind_of(source);
    if (asked == Kind::kString) return {};
    const ColumnTyping& column = typing_.columns[place];
    if (column.doubt) return Fail(*column.doubt);
    const bool has_type = column.type.kind != Kind::kString;
    const std::string culture = has_type ? column.culture : typing_.CultureFor(asked);
    if (!culture.empty()) entry["source"]["culture"] = culture;
    if (has_type && column.choice) Note(*column.choice, place);
    return {};
  }

  [[nodiscard]] std::string Shown(std::size_t place) const {
    const std::string& name = columns_.members()[place].name;
    return name.find_first_of(" ,:\t\r\n") == std::string::npos ? name : Quote(name);
  }

  void Note(const Choice& choice, std::size_t place) {
    auto note = std::ranges::find(notes_, choice, &Notes::value_type::first);
    if (note == notes_.end()) note = notes_.insert(note, {choice, {}});
    note->second.push_back(Shown(place));
  }

  using Notes = std::vector<std::pair<Choice, std::vector<std::string>>>;

  const ColumnSet& columns_;
  const Typing& typing_;
  const SinkTraits& sink_;
  Notes notes_;  // With the columns that each is about.
  std::vector<std::string> types_;
};

}  // namespace

SinkTraits SinkTraits::Of(std::string_view dataset_type) {
  return {.has_documents = dataset_type == "Json",
          .is_text = dataset_type == "Json" || dataset_type == "DelimitedText"};
}

Result<Mapping> Mapping::Of(const Inference& inference, const Node& given, const SinkTraits& sink) {
  const ColumnSet& columns = inference.premises().columns;
  const bool has_mappings = !HAUL_TRY(Translator::From(given, {}, {})).mappings.empty();
  // Without a mapping, a copy takes whatever columns each file has.
  const bool needs_none =
      inference.premises().hints.keeps_text && !has_mappings && !columns.needs_ordinals();
  if (needs_none && !columns.is_uniform()) return Mapping{.translator = given.json()};
  if (!has_mappings || columns.needs_ordinals()) HAUL_TRY(inference.CheckUniform());
  Mapper mapper(inference, sink);
  Json translator = HAUL_TRY(has_mappings ? mapper.Complete(given) : mapper.MapAll(given.json()));
  return Mapping{.translator = std::move(translator), .choices = mapper.Choices()};
}

Json Mapping::Listing(const Schema& schema, bool has_documents, const SinkTraits& sink) {
  Json mappings = Json::array();
  for (const Field& field : schema) {
    Json entry = {{"source", Named(field.name, has_documents)},
                  {"sink", Named(field.name, sink.has_documents)}};
    // ADF has no name for the other kinds.
    if (const Type type = field.holds.value_or(field.type); type.kind < Kind::kInterval) {
      SetType(entry["sink"], type);
    }
    mappings.push_back(std::move(entry));
  }
  return TranslatorOf(std::move(mappings));
}

}  // namespace haul::infer
