#include "copy/table_format.h"

#include "database/load/fit.h"
#include "database/native.h"
#include "database/packed_batch.h"

namespace haul {
namespace {

/// A load that skips refused rows tries one fragment at a time.
constexpr std::size_t kFragmentBytes = 2 << 20;

class Packer final : public Encoder {
 public:
  explicit Packer(const Schema& schema) : schema_(schema) {}

  Result<> Add(const Batch& batch) override {
    if (packed_.empty()) packed_.Room(kFragmentBytes + kFragmentBytes / 8);
    Pack(batch, schema_, packed_);
    rows_ += static_cast<std::int64_t>(batch.rows);
    return {};
  }

  [[nodiscard]] bool IsFull() const override { return packed_.size() >= kFragmentBytes; }

  Result<Fragment> Finish() override {
    Fragment fragment{.rows = std::exchange(rows_, 0)};
    fragment.bytes.push_back(std::exchange(packed_, {}));
    return fragment;
  }

 private:
  const Schema& schema_;
  Buffer packed_;
  std::int64_t rows_ = 0;
};

class TableLayout final : public Layout {
 public:
  explicit TableLayout(SqlColumns columns)
      : columns_(std::move(columns)), stored_(SchemaOf(columns_)) {
    for (std::size_t i = 0; i < stored_.size(); ++i) {
      stored_[i].native = std::make_shared<SqlNative>("", columns_[i]);
    }
  }

  [[nodiscard]] const Schema& stored() const override { return stored_; }
  [[nodiscard]] Kernel Fitter(std::size_t column) const override {
    return FitterFor(columns_[column]);
  }

  [[nodiscard]] std::unique_ptr<Encoder> NewEncoder() const override {
    return std::make_unique<Packer>(stored_);
  }
  [[nodiscard]] std::unique_ptr<Assembler> NewAssembler() const override { return nullptr; }

 private:
  SqlColumns columns_;
  Schema stored_;
};

class Format final : public WriteFormat {
 public:
  explicit Format(std::function<Result<SqlColumns>(const Schema&)> find_columns)
      : find_columns_(std::move(find_columns)) {}

  [[nodiscard]] Result<std::shared_ptr<const Layout>> Lay(
      const Schema& schema, const std::vector<Demands>& /*demands*/) const override {
    return std::make_shared<TableLayout>(HAUL_TRY(find_columns_(schema)));
  }

  [[nodiscard]] std::shared_ptr<const ReadFormat> Reader() const override { return nullptr; }
  [[nodiscard]] std::string extension() const override { return ""; }

 private:
  std::function<Result<SqlColumns>(const Schema&)> find_columns_;
};

}  // namespace

std::shared_ptr<const WriteFormat> TableFormat(
    std::function<Result<SqlColumns>(const Schema&)> find_columns) {
  return std::make_shared<Format>(std::move(find_columns));
}

}  // namespace haul
