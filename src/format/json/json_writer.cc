#include "format/json/json_writer.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "types/json_text.h"
#include "types/tree_path.h"

namespace haul::json {
namespace {

using Text = std::string_view;

constexpr std::size_t kFragmentBytes = 512 << 10;
constexpr Text kLineEnd = "\r\n";

/// A member of the objects that are written, in the order of their text.
struct Member {
  Buffer opening;  ///< Of the objects that start just before it.
  Buffer key;
  std::size_t column = 0;
  bool may_be_absent = false;  ///< It comes from a document, where NULL means that.
  std::size_t closes = 0;      ///< How many objects end after it.
};

/// Puts the columns whose paths share an object side by side.
class Outline {
 public:
  Result<> Add(const Field& field, std::size_t column) {
    const TreePath path = field.path ? *field.path : TreePath{.steps = {field.name}};
    Node* node = &root_;
    for (const TreePath::Step& step : path.steps) {
      const auto* name = std::get_if<std::string>(&step);
      if (name == nullptr) return Refuse(field, "leads into an array, which a row cannot fill");
      if (node->column) break;
      const auto [place, is_new] = node->places.try_emplace(*name, node->members.size());
      if (is_new) node->members.push_back({.name = *name});
      node = &node->members[place->second];
    }
    if (node == &root_) return Refuse(field, "names no member");
    if (node->column || !node->members.empty()) return Refuse(field, "overlaps another");
    node->column = column;
    node->may_be_absent = field.type.kind == Kind::kJson;
    return {};
  }

  [[nodiscard]] std::vector<Member> Members() const {
    std::vector<Member> members;
    std::string opened;
    List(root_, opened, members);
    return members;
  }

 private:
  struct Node {
    std::string name;
    std::optional<std::size_t> column;
    bool may_be_absent = false;
    std::vector<Node> members;
    std::unordered_map<std::string, std::size_t> places;
  };

  static std::unexpected<Error> Refuse(const Field& field, Text problem) {
    return Fail({.fault = Fault::kBadDefinition,
                 .code = "UserErrorInvalidColumnMapping",
                 .message = fmt::format("the sink's path {} {}", Quote(field.name), problem)});
  }

  static void List(const Node& object, std::string& opened, std::vector<Member>& members) {
    for (const Node& node : object.members) {
      std::string key;
      AppendJsonString(node.name, key);
      if (node.column) {
        members.push_back({.opening = BufferOf(std::exchange(opened, {})),
                           .key = BufferOf(key + ':'),
                           .column = *node.column,
                           .may_be_absent = node.may_be_absent});
      } else {
        List(node, opened += key + ":{", members);
        ++members.back().closes;
      }
    }
  }

  Node root_;
};

/// Spells the values of a column as JSON.
class ValueSpeller {
 public:
  explicit ValueSpeller(const Type& type) : type_(type) {
    if (type.kind != Kind::kString && type.kind != Kind::kJson && type.kind != Kind::kBoolean) {
      to_text_ = FindConversion(type, {}, {}).value_or(std::vector<Kernel>()).at(0);
    }
  }

  /// One text for each row, empty for NULL, valid until the next call. Adds their sizes to `bytes`.
  const Text* Spell(const Column& column, std::size_t& bytes) {
    std::span<const Text> values = column.values<Text>();
    if (to_text_) {
      std::vector<Flaw> none;
      to_text_(column, texts_, none);
      values = texts_.View(column.count).values<Text>();
    }
    std::size_t room = 0;
    if (type_.kind != Kind::kBoolean) {
      for (const Text value : values) room += LongestJsonString(value.size());
    }
    char* to = quoted_.Resize(room);
    Text* spelt = spelt_.Resize(column.present.size());
    for (std::size_t next = 0; const std::uint8_t is_present : column.present) {
      *spelt = is_present == 0 ? Text() : SpellValue(column, values, next++, to);
      bytes += spelt++->size();
    }
    return spelt_.data();
  }

 private:
  Text SpellValue(const Column& column, std::span<const Text> texts, std::size_t i,
                  char*& to) const {
    if (type_.kind == Kind::kBoolean) {
      static constexpr std::array<char, kPadding> kWords = {"falsetrue"};
      const auto is_true = static_cast<std::size_t>(column.values<std::int64_t>()[i]);
      return {kWords.data() + 5 * is_true, 5 - is_true};
    }
    const Text text = texts[i];
    // NaN and the infinities, which end in a letter, are no JSON numbers.
    if (type_.kind == Kind::kJson || (type_.is_number() && IsDigit(text.back()))) return text;
    char* const start = to;
    const bool is_instant = type_.kind == Kind::kDateTime || type_.kind == Kind::kDateTimeOffset;
    to = is_instant ? WriteIso(text, to) : WriteJsonString(text, to);
    return {start, to};
  }

  /// From `2026-03-09 17:04:11.5200000 +01:00` to `"2026-03-09T17:04:11.52+01:00"`.
  static char* WriteIso(Text text, char* to) {
    const std::size_t time = text.find(' ') + 1;
    const std::size_t zone = std::min(text.find(' ', time), text.size());
    const std::size_t last = text.find_last_not_of('0', zone - 1);
    to = Put(CopyPadded(text.substr(0, time - 1), Put(to, '"')), 'T');
    to = CopyPadded(text.substr(time, last + (text[last] == '.' ? 0 : 1) - time), to);
    return Put(CopyPadded(text.substr(std::min(zone + 1, text.size())), to), '"');
  }

  Type type_;
  Kernel to_text_;
  ColumnBuffer texts_;
  Buffer quoted_;
  Array<Text> spelt_;
};

/// What the encoders of one layout share.
struct Blueprint {
  Schema stored;
  std::vector<Member> members;
  Buffer between;  ///< Two records.
};

class JsonEncoder final : public Encoder {
 public:
  explicit JsonEncoder(const Blueprint& blueprint)
      : blueprint_(blueprint), values_(blueprint.stored.size()) {
    for (const Field& field : blueprint.stored) spellers_.emplace_back(field.type);
    for (const Member& member : blueprint.members) {
      overhead_ +=
          member.opening.size() + member.key.size() + 2 * member.closes + Text("null,").size();
    }
  }

  Result<> Add(const Batch& batch) override {
    std::size_t bytes = batch.rows * overhead_;
    for (std::size_t i = 0; i < values_.size(); ++i) {
      values_[i] = spellers_[i].Spell(batch.columns[i], bytes);
    }
    char* to = text_.Room(text_.empty() && is_busy_ ? kFragmentBytes + 2 * bytes : bytes);
    for (std::size_t row = 0; row < batch.rows; ++row) {
      if (rows_++ > 0) to = CopyPadded(View(blueprint_.between), to);
      to = WriteRecord(row, to);
    }
    text_.SetEnd(to);
    return {};
  }

  [[nodiscard]] bool IsFull() const override { return text_.size() >= kFragmentBytes; }

  Result<Fragment> Finish() override {
    is_busy_ = IsFull();
    Fragment fragment{.rows = std::exchange(rows_, 0)};
    fragment.bytes.push_back(std::move(text_));
    return fragment;
  }

 private:
  /// Each value is followed by a comma, which the end of its object overwrites.
  char* WriteRecord(std::size_t row, char* to) const {
    const auto close = [](char* at) { return Put(at - (at[-1] == ',' ? 1 : 0), '}'); };
    *to++ = '{';
    for (const Member& member : blueprint_.members) {
      const Text value = values_[member.column][row];
      if (!member.opening.empty()) to = CopyPadded(View(member.opening), to);
      if (!value.empty()) {
        to = Put(CopyPadded(value, CopyPadded(View(member.key), to)), ',');
      } else if (!member.may_be_absent) {
        to = std::ranges::copy(Text("null,"), CopyPadded(View(member.key), to)).out;
      }
      for (std::size_t i = 0; i < member.closes; ++i) to = Put(close(to), ',');
    }
    return close(to);
  }

  const Blueprint& blueprint_;
  std::vector<ValueSpeller> spellers_;
  std::vector<const Text*> values_;
  std::size_t overhead_ = 8;  // The most that a record has beside its values.
  Buffer text_;
  std::int64_t rows_ = 0;
  bool is_busy_ = false;  // The last fragment was full, so the next is likely to be.
};

class JsonAssembler final : public Assembler {
 public:
  JsonAssembler(FilePattern pattern, Text between)
      : is_array_(pattern == FilePattern::kArrayOfObjects), between_(between) {}

  Result<std::string> Header() override { return is_array_ ? "[" : ""; }

  Result<std::string> Note(const Fragment& /*next*/) override {
    if (std::exchange(has_records_, true)) return std::string(between_);
    return std::string(is_array_ ? kLineEnd : "");
  }

  Result<std::string> Footer() override {
    return fmt::format("{}{}", has_records_ ? kLineEnd : "", is_array_ ? "]\r\n" : "");
  }

 private:
  bool is_array_;
  Text between_;
  bool has_records_ = false;
};

class JsonLayout final : public Layout {
 public:
  JsonLayout(FilePattern pattern, Blueprint blueprint)
      : pattern_(pattern), blueprint_(std::move(blueprint)) {}

  [[nodiscard]] const Schema& stored() const override { return blueprint_.stored; }
  [[nodiscard]] bool reads_back_loosely() const override { return true; }

  [[nodiscard]] std::unique_ptr<Encoder> NewEncoder() const override {
    return std::make_unique<JsonEncoder>(blueprint_);
  }
  [[nodiscard]] std::unique_ptr<Assembler> NewAssembler() const override {
    return std::make_unique<JsonAssembler>(pattern_, View(blueprint_.between));
  }

 private:
  FilePattern pattern_;
  Blueprint blueprint_;
};

Type StoredType(const Type& type) {
  if (type.kind == Kind::kNested) return {.kind = Kind::kJson};
  return type.kind == Kind::kInterval ? Type() : type;
}

class JsonWriter final : public WriteFormat {
 public:
  JsonWriter(FilePattern pattern, std::shared_ptr<const ReadFormat> reader)
      : pattern_(pattern), reader_(std::move(reader)) {}

  [[nodiscard]] Result<std::shared_ptr<const Layout>> Lay(
      const Schema& schema, const std::vector<Demands>& /*demands*/) const override {
    Blueprint blueprint;
    Outline outline;
    for (const Field& field : schema) {
      HAUL_TRY(outline.Add(field, blueprint.stored.size()));
      blueprint.stored.push_back(
          {.name = field.name, .type = StoredType(field.type), .path = field.path});
    }
    blueprint.members = outline.Members();
    blueprint.between = BufferOf(pattern_ == FilePattern::kArrayOfObjects ? ",\r\n" : kLineEnd);
    return std::make_shared<JsonLayout>(pattern_, std::move(blueprint));
  }

  [[nodiscard]] std::shared_ptr<const ReadFormat> Reader() const override { return reader_; }
  [[nodiscard]] bool is_hierarchical() const override { return true; }
  [[nodiscard]] std::string extension() const override { return ".json"; }

 private:
  FilePattern pattern_;
  std::shared_ptr<const ReadFormat> reader_;
};

}  // namespace

std::shared_ptr<const WriteFormat> NewJsonWriter(FilePattern pattern,
                                                 std::shared_ptr<const ReadFormat> reader) {
  return std::make_shared<JsonWriter>(pattern, std::move(reader));
}

}  // namespace haul::json
