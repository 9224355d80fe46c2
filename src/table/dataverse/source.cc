#include "table/dataverse/source.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "expr/content.h"
#include "format/json/picker.h"
#include "table/fetched_rows.h"
#include "types/json_text.h"

namespace haul::dataverse {
namespace {

using Text = std::string_view;

constexpr Text kCookie = "Microsoft.Dynamics.CRM.fetchxmlpagingcookie";
constexpr Text kHasMore = "Microsoft.Dynamics.CRM.morerecords";

/// Without a cookie, the service gives no more than this.
constexpr std::size_t kMostRowsByNumber = 50'000;

/// The column that a member of a row stands for. Nothing for an annotation.
std::optional<std::string> ColumnNamed(Text member) {
  if (member.contains('@')) return std::nullopt;
  if (member.ends_with("_value") && Consume(member, "_"))
    member.remove_suffix(Text("_value").size());
  return std::string(member);
}

/// Turns the pages of one query into JSON lines, in which each member is a column.
class Fetcher {
 public:
  Fetcher(Organization& organization, const FetchXml& query, Schema& columns)
      : organization_(organization), query_(query), columns_(columns) {
    for (const std::string& name :
         {std::string("value"), fmt::format("@{}", kHasMore), fmt::format("@{}", kCookie)}) {
      pages_.Add({.steps = {name}});
    }
    rows_.AddMembersAsFound();
    managed_.Add({.steps = {"Value"}});
  }

  Result<> FetchAll(TemporaryFile& lines) {
    entity_ = HAUL_TRY(organization_.EntityNamed(query_.entity()));
    columns_ = HAUL_TRY(query_.Columns(organization_));
    const bool takes_cookies = HAUL_TRY(query_.CanPageByCookie(organization_));
    std::string cookie;
    for (std::int64_t page = 1;; ++page) {
      const Buffer body = BufferOf(Trim(HAUL_TRY(Get(HAUL_TRY(query_.ForPage(page, cookie))))));
      std::vector<Text> parts;
      if (body.empty() || pages_.Pick(View(body), parts) || !parts[0].starts_with('[')) {
        return Broken("the answer is not a page of rows: " + Quote(View(body)));
      }
      HAUL_TRY(lines.Append(LinesOf(parts[0])));
      if (!query_.is_paged() || parts[1] != "true") return {};
      cookie =
          takes_cookies && parts[2].starts_with('"') ? ToText(HAUL_TRY(ParseJson(parts[2]))) : "";
      HAUL_TRY(CheckProgress(parts[0], !cookie.empty()));
    }
  }

 private:
  [[nodiscard]] Result<std::string> Get(const std::string& xml) const {
    HttpRequest request = HAUL_TRY(organization_.Request(
        "GET",
        fmt::format("{}?fetchXml={}", EncodePercents(entity_->set_name), EncodePercents(xml))));
    request.SetHeader("Prefer",
                      fmt::format(R"(odata.include-annotations="{},{}")", kCookie, kHasMore));
    return organization_.Get(std::move(request));
  }

  std::string LinesOf(Text array) {
    std::vector<Text> records;
    rows_.Split(array, records);
    row_count_ += records.size();
    std::string lines;
    std::vector<Text> values;
    for (const Text record : records) {
      std::ignore = rows_.Pick(record, values);  // It was checked with its page.
      while (keys_.size() < values.size()) AddKey(rows_.names()[keys_.size()]);
      lines += '{';
      for (std::size_t i = 0; i < values.size(); ++i) {
        if (keys_[i].empty() || values[i].empty()) continue;
        lines.append(lines.back() == '{' ? "" : ",").append(keys_[i]).append(Plain(values[i]));
      }
      lines += "}\n";
    }
    return lines;
  }

  /// The service adds some columns unasked, such as the currency of an amount.
  void AddKey(Text member) {
    std::string& key = keys_.emplace_back();
    const std::optional<std::string> name = ColumnNamed(member);
    if (!name) return;
    AppendJsonString(*name, key);
    key += ':';
    if (std::ranges::contains(columns_, *name, &Field::name)) return;
    const Attribute* attribute = entity_->Find(*name);
    columns_.push_back({.name = *name, .holds = attribute != nullptr ? attribute->type : Type()});
  }

  /// A managed property comes as an object around its value.
  Text Plain(Text value) {
    std::vector<Text> inner;
    return value[0] == '{' && !managed_.Pick(value, inner) && !inner[0].empty() ? inner[0] : value;
  }

  Result<> CheckProgress(Text rows, bool has_cookie) {
    const std::size_t hash = std::hash<Text>()(rows);
    if (std::exchange(last_page_, hash) == hash)
      return Broken("the service gives the same page again");
    if (has_cookie || row_count_ < kMostRowsByNumber) return {};
    return Broken(
        fmt::format("the service gives only {} of this query", Count(kMostRowsByNumber, "row")),
        "Order it by columns of its own entity, and link only to the primary keys of others.");
  }

  static std::unexpected<Error> Broken(std::string message, std::string remedy = {}) {
    return Fail(BadData(kOperationFailed, std::move(message), std::move(remedy)));
  }

  Organization& organization_;
  const FetchXml& query_;
  Schema& columns_;
  const Entity* entity_ = nullptr;
  json::Picker pages_;
  json::Picker rows_;
  json::Picker managed_;
  std::vector<std::string> keys_;  // For each member that a row has had. Empty to drop it.
  std::size_t row_count_ = 0;
  std::optional<std::size_t> last_page_;
};

}  // namespace

TableSource OpenSource(std::shared_ptr<Organization> organization, FetchXml query,
                       std::string place) {
  std::string name = query.entity();
  const auto fetch = [organization = std::move(organization), query = std::move(query)](
                         TemporaryFile& lines, Schema& columns) {
    return Fetcher(*organization, query, columns).FetchAll(lines);
  };
  return OpenFetchedRows(std::move(place), std::move(name), fetch);
}

}  // namespace haul::dataverse
