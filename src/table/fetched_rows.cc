#include "table/fetched_rows.h"

#include <utility>

#include "format/json/json_reader.h"
#include "store/spooled_store.h"

namespace haul {
namespace {

class RowsFormat final : public ReadFormat {
 public:
  [[nodiscard]] Result<std::shared_ptr<const RowFile>> OpenContent(
      SharedContent content, const Schema* /*known*/) const override {
    return json_->OpenContent(std::move(content), &columns);
  }

  [[nodiscard]] std::string_view place_name() const override { return "row"; }
  [[nodiscard]] std::string Signature() const override { return json_->Signature(); }

  Schema columns;

 private:
  std::shared_ptr<const ReadFormat> json_ = json::NewJsonReader("fetched rows");
};

}  // namespace

TableSource OpenFetchedRows(std::string place, std::string name, FetchRows fetch) {
  const auto format = std::make_shared<RowsFormat>();
  const auto spool = [fetch = std::move(fetch), format](TemporaryFile& lines) {
    return fetch(lines, format->columns);
  };
  return {.store = OpenSpooledSource(std::move(place), std::move(name), spool), .format = format};
}

}  // namespace haul
