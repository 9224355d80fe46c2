#include "format/avro/avro_writer.h"

#include <arrow/util/decimal.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <set>

#include "base/json.h"
#include "base/text.h"
#include "format/avro/container.h"

namespace haul::avro {
namespace {

using Text = std::string_view;

constexpr std::size_t kBlockBytes = 512 << 10;

Type StoredType(const Type& type, const Demands& demands) {
  if (type.kind == Kind::kUInt64) return {.kind = Kind::kDecimal, .precision = 20};
  if (type.is_integer()) return {.kind = type.kind <= Kind::kInt32 ? Kind::kInt32 : Kind::kInt64};
  if (type.kind == Kind::kDecimal && type.precision == 0) {
    return {.kind = Kind::kDecimal, .precision = 38, .scale = 18};
  }
  const bool is_text =
      type.kind == Kind::kGuid || type.kind >= Kind::kTimeSpan || demands.finer_than_microseconds;
  return is_text ? Type() : type;
}

Json SchemaOf(const Type& type) {
  const auto logical = [](const char* base, const char* name) {
    return Json{{"type", base}, {"logicalType", name}};
  };
  switch (type.kind) {
    case Kind::kBoolean:
      return "boolean";
    case Kind::kInt32:
      return "int";
    case Kind::kInt64:
      return "long";
    case Kind::kSingle:
      return "float";
    case Kind::kDouble:
      return "double";
    case Kind::kDecimal:
      return {{"type", "bytes"},
              {"logicalType", "decimal"},
              {"precision", type.precision},
              {"scale", type.scale}};
    case Kind::kBytes:
      return "bytes";
    case Kind::kDate:
      return logical("int", "date");
    case Kind::kTime:
      return logical("long", "time-micros");
    case Kind::kDateTime:
      return logical("long", "local-timestamp-micros");
    case Kind::kDateTimeOffset:
      return logical("long", "timestamp-micros");
    default:
      return "string";
  }
}

/// As few bytes as keep the sign, with the highest first.
char* WriteUnscaled(Text little_endian, char* to) {
  const auto is_redundant = [&] {
    const char rest = little_endian[little_endian.size() - 2];
    return little_endian.back() == ((rest & 0x80) != 0 ? '\xFF' : '\0');
  };
  while (little_endian.size() > 1 && is_redundant()) little_endian.remove_suffix(1);
  return std::ranges::reverse_copy(little_endian, WriteLong(std::ssize(little_endian), to)).out;
}

template <typename Value>
Text BytesOf(const Value& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

class BlockEncoder final : public Encoder {
 public:
  BlockEncoder(const Schema& schema, const Header& header) : schema_(schema), header_(header) {}

  Result<> Add(const Batch& batch) override {
    std::vector<std::size_t> next(schema_.size());
    for (std::size_t row = 0; row < batch.rows; ++row) {
      for (std::size_t i = 0; i < schema_.size(); ++i) {
        const Column& column = batch.columns[i];
        block_.Push(column.present[row] == 0 ? '\0' : '\2');  // The branch of its union.
        if (column.present[row] != 0) HAUL_TRY(Write(schema_[i].type, column, next[i]++));
      }
    }
    rows_ += static_cast<std::int64_t>(batch.rows);
    return {};
  }

  [[nodiscard]] bool IsFull() const override { return block_.size() >= kBlockBytes; }

  Result<Fragment> Finish() override {
    Fragment fragment{.rows = std::exchange(rows_, 0)};
    Buffer stored = HAUL_TRY(CompressBlock(std::exchange(block_, {}), header_.codec));
    Buffer& counts = fragment.bytes.emplace_back();
    counts.SetEnd(
        WriteLong(std::ssize(stored), WriteLong(fragment.rows, counts.Room(2 * kLongestLong))));
    stored.Append(header_.marker);
    fragment.bytes.push_back(std::move(stored));
    return fragment;
  }

 private:
  Result<> Write(const Type& type, const Column& column, std::size_t index) {
    const Storage storage = type.storage();
    const Text text = storage == Storage::kText ? column.values<Text>()[index] : Text();
    char* to = block_.Room(text.size() + 64);
    if (type.kind == Kind::kDecimal) {
      const std::size_t size = type.value_size();
      to =
          storage == Storage::kText
              ? WriteUnscaled(BytesOf(arrow::Decimal256::FromString(text).ValueOr(0).ToBytes()), to)
              : WriteUnscaled({static_cast<const char*>(column.data) + index * size, size}, to);
    } else if (storage == Storage::kText) {
      to = WriteBytes(text, to);
    } else if (storage == Storage::kDouble) {
      const double value = column.values<double>()[index];
      to = type.kind == Kind::kSingle ? Put(to, static_cast<float>(value)) : Put(to, value);
    } else if (storage == Storage::kMoment) {
      const Moment& moment = column.values<Moment>()[index];
      const Int128 micros = Int128{moment.seconds} * 1'000'000 + moment.nanos / 1000;
      if (moment.nanos % 1000 != 0) return Fail({.fault = Fault::kTooNarrow});
      if (micros != static_cast<std::int64_t>(micros))
        return Invalid("a time is out of Avro's range");
      to = WriteLong(static_cast<std::int64_t>(micros), to);
    } else {
      const std::int64_t value = column.values<std::int64_t>()[index];
      to = type.kind == Kind::kBoolean ? Put(to, static_cast<char>(value)) : WriteLong(value, to);
    }
    block_.SetEnd(to);
    return {};
  }

  const Schema& schema_;
  const Header& header_;
  Buffer block_;
  std::int64_t rows_ = 0;
};

class AvroAssembler final : public Assembler {
 public:
  explicit AvroAssembler(std::string header) : header_(std::move(header)) {}

  Result<std::string> Header() override { return header_; }
  Result<std::string> Note(const Fragment& /*next*/) override { return ""; }
  Result<std::string> Footer() override { return ""; }

 private:
  std::string header_;
};

class AvroLayout final : public Layout {
 public:
  AvroLayout(const Schema& schema, const std::vector<Demands>& demands,
             const WriteSettings& settings) {
    Json record = {{"type", "record"}, {"name", settings.record_name}, {"fields", Json::array()}};
    if (!settings.record_namespace.empty()) record["namespace"] = settings.record_namespace;
    std::set<std::string> taken;
    for (const Field& field : schema) taken.insert(field.name);
    for (std::size_t i = 0; i < schema.size(); ++i) {
      std::string name = AllowedName(schema[i].name);
      if (name != schema[i].name) {
        while (!taken.insert(name).second) name += '_';
        warnings_.push_back(
            fmt::format("Avro does not allow the name {}, so the column is called {}.",
                        Quote(schema[i].name), Quote(name)));
      }
      stored_.push_back({.name = name, .type = StoredType(schema[i].type, demands[i])});
      record["fields"].push_back({{"name", name},
                                  {"type", Json::array({"null", SchemaOf(stored_[i].type)})},
                                  {"default", nullptr}});
    }
    std::string marker = NewGuid();
    std::erase(marker, '-');
    header_ = {
        .schema = Dump(record), .codec = settings.codec, .marker = marker.substr(kMarkerSize)};
  }

  [[nodiscard]] const Schema& stored() const override { return stored_; }
  [[nodiscard]] std::vector<std::string> Warnings() const override { return warnings_; }

  [[nodiscard]] std::unique_ptr<Encoder> NewEncoder() const override {
    return std::make_unique<BlockEncoder>(stored_, header_);
  }
  [[nodiscard]] std::unique_ptr<Assembler> NewAssembler() const override {
    return std::make_unique<AvroAssembler>(header_.Bytes());
  }

 private:
  Schema stored_;
  Header header_;
  std::vector<std::string> warnings_;
};

class AvroWriter final : public WriteFormat {
 public:
  AvroWriter(WriteSettings settings, std::shared_ptr<const ReadFormat> reader)
      : settings_(std::move(settings)), reader_(std::move(reader)) {}

  [[nodiscard]] Result<std::shared_ptr<const Layout>> Lay(
      const Schema& schema, const std::vector<Demands>& demands) const override {
    return std::make_shared<AvroLayout>(schema, demands, settings_);
  }

  [[nodiscard]] std::shared_ptr<const ReadFormat> Reader() const override { return reader_; }
  [[nodiscard]] std::string extension() const override { return ".avro"; }

 private:
  WriteSettings settings_;
  std::shared_ptr<const ReadFormat> reader_;
};

}  // namespace

std::shared_ptr<const WriteFormat> NewAvroWriter(WriteSettings settings,
                                                 std::shared_ptr<const ReadFormat> reader) {
  return std::make_shared<AvroWriter>(std::move(settings), std::move(reader));
}

std::string AllowedName(std::string name) {
  std::ranges::replace_if(name, [](char c) { return !IsLetter(c) && !IsDigit(c); }, '_');
  return name.empty() || IsDigit(name[0]) ? '_' + name : name;
}

}  // namespace haul::avro
