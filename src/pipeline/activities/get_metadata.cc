#include <fmt/format.h>

#include "base/text.h"
#include "copy/ends.h"
#include "copy/unpacking.h"
#include "expr/content.h"
#include "factory/legacy.h"
#include "pipeline/activities/file_place.h"
#include "pipeline/activities/kinds.h"
#include "pipeline/activities/table_place.h"
#include "store/md5.h"
#include "store/path.h"
#include "types/calendar.h"
#include "types/time_text.h"

namespace haul {
namespace {

// In the order of kFieldNames.
enum class Item : std::uint8_t {
  kExists,
  kItemName,
  kItemType,
  kSize,
  kCreated,
  kLastModified,
  kChildItems,
  kContentMd5,
  kStructure,
  kColumnCount
};
const std::vector<std::string> kFieldNames = {
    "exists",       "itemName",   "itemType",   "size",      "created",
    "lastModified", "childItems", "contentMD5", "structure", "columnCount"};

struct Inquiry {
  FilePlace place;
  Selection selection;
  std::vector<Item> fields;
  Source source;  // If a field needs the columns.
};

std::string WholeSecond(std::int64_t nanos) {
  const std::string text = IsoTimestamp({.seconds = FloorDivide(nanos, kNanosPerSecond)});
  return text.substr(0, text.find('.')) + 'Z';
}

Result<Json> Md5Of(const std::shared_ptr<InputFile>& file, const Cancellation& cancellation) {
  if (const std::string kept = HAUL_TRY(file->ReadAttributes()).md5; !kept.empty()) {
    return EncodeBase64(kept);
  }
  Md5 md5;
  HAUL_TRY(ContentOf(file)->ForEachBlock([&](std::string_view block) {
    md5.Add(block);
    return cancellation.Check();
  }));
  return EncodeBase64(md5.Finish());
}

std::string KindName(const Type& type) {
  const std::string name = type.Name();
  return name.substr(0, name.find('('));
}

/// Of a folder, its first file's.
Result<Json> StructureOf(const Inquiry& inquiry, const Cancellation& cancellation) {
  Store& store = *inquiry.place.bound.store;
  std::vector<SourceFile> files = HAUL_TRY(SelectFiles(
      store, inquiry.selection, cancellation,
      [](const std::string& /*path*/, const Error& error) -> Result<> { return Fail(error); }));
  files.resize(std::min(files.size(), 1UZ));
  Source source = inquiry.source;
  files = HAUL_TRY(Unpack(source, std::move(files), cancellation,
                          [&](const SourceFile& file, const Error& error) -> Result<> {
                            return Fail(error.Within(store.Describe(file.entry.path)));
                          }));
  Json columns = Json::array();
  if (files.empty()) return columns;
  Result<OpenedRows> opened = OpenRows(*source.store, *source.format, files[0].entry);
  if (!opened) return Fail(opened.error().Within(store.Describe(files[0].entry.path)));
  for (const Field& field : opened->rows->schema()) {
    columns.push_back({{"name", field.name}, {"type", KindName(field.holds.value_or(field.type))}});
  }
  return columns;
}

/// Null where the field does not apply to the item.
Result<Json> ValueOf(Item field, const Entry& entry, const Inquiry& inquiry,
                     const Cancellation& cancellation) {
  Store& store = *inquiry.place.bound.store;
  switch (field) {
    case Item::kExists:
      return true;
    case Item::kItemName:
      return NameOf(entry.path);
    case Item::kItemType:
      return entry.is_folder ? "Folder" : "File";
    case Item::kSize:
      return entry.is_folder ? Json() : Json(entry.size);
    case Item::kCreated: {
      const std::optional<std::int64_t> created = store.DetailsOf(entry.path).created;
      return created ? Json(WholeSecond(*created)) : Json();
    }
    case Item::kLastModified:
      // In a flat store, a folder is only the start of its files' names.
      return entry.is_folder && entry.modified == 0 ? Json() : Json(WholeSecond(entry.modified));
    case Item::kChildItems:
      return entry.is_folder ? ChildItemsOf(store, entry.path, inquiry.selection) : Json();
    case Item::kContentMd5:
      return entry.is_folder ? Json() : Md5Of(HAUL_TRY(store.Open(entry.path)), cancellation);
    case Item::kStructure:
      return StructureOf(inquiry, cancellation);
    case Item::kColumnCount:
      return HAUL_TRY(StructureOf(inquiry, cancellation)).size();
  }
  std::unreachable();
}

Result<Json> Inquire(const Inquiry& inquiry, const Cancellation& cancellation) {
  Store& store = *inquiry.place.bound.store;
  Result<Entry> entry = store.Stat(inquiry.place.path);
  if (entry && !entry->is_folder && !inquiry.selection.IsInTime(*entry)) {
    entry = Fail({.fault = Fault::kNotFound,
                  .code = "UserErrorFileNotFound",
                  .where = store.Describe(entry->path),
                  .message = "it was not modified in the time that storeSettings give"});
  }
  Json output = Json::object();
  if (entry) {
    for (const Item field : inquiry.fields) {
      Json value = HAUL_TRY(ValueOf(field, *entry, inquiry, cancellation));
      if (!value.is_null()) output[kFieldNames[std::to_underlying(field)]] = std::move(value);
    }
  } else if (entry.error().fault != Fault::kNotFound) {
    return Fail(entry.error());
  } else if (std::ranges::contains(inquiry.fields, Item::kExists)) {
    output["exists"] = false;
  } else {
    entry.error().remedy = "If it may be absent, add exists to fieldList.";
    return Fail(entry.error());
  }
  AddRuntimeFields(output);
  return output;
}

Result<Source> SourceOf(const Request& request) {
  const Node& properties = request.properties;
  const Dataset dataset =
      HAUL_TRY(Modernised(HAUL_TRY(DatasetOf(properties["dataset"], request.surroundings)), true));
  const Node settings(Json{{"formatSettings", properties["formatSettings"].json()}},
                      properties.where());
  Source source = HAUL_TRY(ReadSource(dataset, settings, request.surroundings));
  if (!source.format) return properties["fieldList"].Invalid("a Binary dataset has no columns");
  return source;
}

Result<Json> InquireOfTable(const TableDataset& dataset, const std::vector<Item>& fields,
                            const Cancellation& cancellation) {
  const Result<SqlTable> table = DescribeTable(dataset, cancellation);
  Json output = Json::object();
  if (std::ranges::contains(fields, Item::kExists)) {
    output["exists"] = table.has_value();
  } else if (!table) {
    return Fail(table.error());
  }
  if (!table && table.error().fault != Fault::kNotFound) return Fail(table.error());
  if (table && std::ranges::contains(fields, Item::kStructure)) {
    Json& structure = output["structure"] = Json::array();
    for (const SqlColumn& column : table->columns) {
      structure.push_back({{"name", column.name},
                           {"type", KindName(column.type)},
                           {"physicalType", column.declared.substr(0, column.declared.find('('))}});
    }
  }
  if (table && std::ranges::contains(fields, Item::kColumnCount)) {
    output["columnCount"] = table->columns.size();
  }
  AddRuntimeFields(output);
  return output;
}

Result<Task> PrepareForTable(const TableDataset& dataset, const Node& field_list) {
  std::vector<Item> fields;
  for (const Node& name : HAUL_TRY(field_list.Elements())) {
    const Item field = fields.emplace_back(static_cast<Item>(HAUL_TRY(name.Choice(kFieldNames))));
    if (field != Item::kExists && field < Item::kStructure) {
      return name.Invalid("a table has only exists, structure and columnCount");
    }
  }
  return Task{.effects = {{.verb = Effect::Verb::kReads, .object = dataset.Place()}},
              .warnings = dataset.database.warnings,
              .run = [dataset, fields](const ActivityContext& context) {
                return OutcomeOf(InquireOfTable(dataset, fields, context.cancellation));
              }};
}

Result<Task> PrepareGetMetadata(const Request& request) {
  const Node& properties = request.properties;
  if (const auto table = HAUL_TRY(TableOf(properties["dataset"], request.surroundings))) {
    return PrepareForTable(*table, properties["fieldList"]);
  }
  Inquiry inquiry{.place = HAUL_TRY(FilePlace::Of(properties, request.surroundings))};
  inquiry.selection = HAUL_TRY(inquiry.place.Select(properties["storeSettings"]));
  // A pattern for a name asks about the folder, and filters its children.
  if (inquiry.place.location.file_name.contains('*'))
    inquiry.place.path = ParentOf(inquiry.place.path);
  for (const Node& name : HAUL_TRY(properties["fieldList"].Elements())) {
    const Item field =
        inquiry.fields.emplace_back(static_cast<Item>(HAUL_TRY(name.Choice(kFieldNames))));
    if (field >= Item::kStructure) inquiry.source = HAUL_TRY(SourceOf(request));
  }
  const std::string object = inquiry.place.bound.store->Describe(inquiry.place.path);
  return Task{.effects = {{.verb = Effect::Verb::kReads, .object = object}},
              .run = [inquiry = std::move(inquiry)](const ActivityContext& context) {
                return OutcomeOf(Inquire(inquiry, context.cancellation));
              }};
}

}  // namespace

ActivityKind GetMetadataActivity() {
  return {.type = "GetMetadata",
          .properties = {.used = {"dataset", "fieldList", "storeSettings", "formatSettings"}},
          .prepare = PrepareGetMetadata};
}

}  // namespace haul
