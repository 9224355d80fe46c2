#include "format/avro/avro_writer.h"

#include <fmt/format.h>

#include "base/text.h"
#include "format/avro/row_encoder.h"
#include "format/avro/shaping.h"
#include "format/unnester.h"

namespace haul::avro {
namespace {

/// A fragment is one block, without the marker: that is random, and another process has its own.
class AvroAssembler final : public Assembler {
 public:
  explicit AvroAssembler(const avro::Header& header) : header_(header) {}

  Result<std::string> Header() override { return header_.Bytes(); }
  Result<std::string> Note(const Fragment& /*next*/) override { return header_.marker; }
  Result<std::string> Footer() override { return header_.marker; }

 private:
  const avro::Header& header_;
};

class AvroLayout final : public Layout {
 public:
  AvroLayout(const Schema& schema, const std::vector<Demands>& demands,
             const WriteSettings& settings) {
    const bool has_space =
        !settings.record_namespace.empty() && !settings.record_name.contains('.');
    row_ = {.form = Shape::Form::kRecord,
            .name = (has_space ? settings.record_namespace + '.' : "") + settings.record_name};
    for (const Field& field : schema) row_.names.push_back(field.name);
    row_.names = AllowedNames(std::move(row_.names));
    for (std::size_t i = 0; i < schema.size(); ++i) {
      if (row_.names[i] != schema[i].name) {
        warnings_.push_back(
            fmt::format("Avro does not allow the name {}, so the column is called {}.",
                        Quote(schema[i].name), Quote(row_.names[i])));
      }
      row_.parts.push_back(OrNull(ShapeFor(schema[i], demands[i])));
      stored_.push_back({.name = row_.names[i], .type = row_.parts[i].type});
    }
    std::string marker = NewGuid();
    std::erase(marker, '-');
    header_ = {
        .schema = SchemaOf(row_), .codec = settings.codec, .marker = marker.substr(kMarkerSize)};
  }

  [[nodiscard]] const Schema& stored() const override { return stored_; }
  [[nodiscard]] std::vector<std::string> Warnings() const override { return warnings_; }

  [[nodiscard]] std::unique_ptr<Encoder> NewEncoder() const override {
    return NewRowEncoder(stored_, row_, header_);
  }
  [[nodiscard]] std::unique_ptr<Assembler> NewAssembler() const override {
    return std::make_unique<AvroAssembler>(header_);
  }

 private:
  Shape ShapeFor(const Field& field, const Demands& demands) {
    const Shape text{.form = Shape::Form::kBytes};
    const auto* own = dynamic_cast<const AvroType*>(field.native.get());
    const std::optional<Shape> shape =
        own != nullptr ? own->shape : ShapeOf(field.type, field.name);
    if (field.type.kind == Kind::kNested) {
      warnings_.push_back(NestedColumnWarning(field, "Avro", shape.has_value()));
    }
    return own == nullptr && demands.finer_than_microseconds ? text : shape.value_or(text);
  }

  Shape row_;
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

}  // namespace haul::avro
