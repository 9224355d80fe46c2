// The compiler has already given a cache sink's rows to the expressions that use them. What is left
// is to return them to the pipeline.

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "base/text.h"
#include "flow/ends/sink.h"

namespace haul::flow {
namespace {

/// ADF stops at 2 MB.
constexpr std::size_t kMostReturnedBytes = 16 << 20;

class CacheSink final : public FlowSink {
 public:
  CacheSink(const Relation& rows, bool is_returned, bool is_first_row_only)
      : rows_(rows), is_returned_(is_returned), is_first_row_only_(is_first_row_only) {}

  void AddTo(Footprint& /*footprint*/) const override {}

  Result<> Compute(Engine& engine, Environment& /*environment*/) override {
    HAUL_TRY(engine.Stream(fmt::format("SELECT count(*) FROM ({})", rows_.sql),
                           [&](const Chunk& count) -> Result<> {
                             report.rows_written = *count[0].values<std::int64_t>();
                             return {};
                           }));
    return is_returned_ ? Return(engine) : Result<>();
  }

  Result<> Publish(const CopyContext& /*context*/) override { return {}; }

 private:
  Result<> Return(Engine& engine) {
    std::vector<std::string> members;
    for (const StreamColumn& column : rows_.columns) {
      // JSON has no number for NaN and the infinities.
      members.push_back(fmt::format(
          fmt::runtime(
              column.type.is_floating()
                  ? "{0}, CASE WHEN isfinite({1}) THEN to_json({1}) ELSE to_json({1}::VARCHAR) END"
                  : "{0}, {1}"),
          SqlText(column.name), column.sql));
    }
    const std::string select =
        fmt::format("SELECT json_object({})::VARCHAR FROM ({}) {} {}", fmt::join(members, ", "),
                    rows_.sql, rows_.order.empty() ? "" : "ORDER BY " + rows_.OrderSql(),
                    is_first_row_only_ ? "LIMIT 1" : "");
    report.returned = Json::array();
    std::size_t bytes = 0;
    return engine.Stream(select, [&](const Chunk& chunk) -> Result<> {
      const Vector objects = chunk[0];
      for (std::size_t row = 0; row < chunk.rows(); ++row) {
        bytes += objects.Text(row).size();
        if (bytes > kMostReturnedBytes) {
          return Fail(BadData(
              "DFExecutorUserError",
              fmt::format("a cache sink can return {} MiB at most", kMostReturnedBytes >> 20),
              "Set cacheSinks.firstRowOnly, or write the rows to a file."));
        }
        report.returned.push_back(HAUL_TRY(ParseJson(objects.Text(row))));
      }
      return {};
    });
  }

  const Relation& rows_;
  bool is_returned_;
  bool is_first_row_only_;
};

}  // namespace

Result<std::unique_ptr<FlowSink>> NewCacheSink(const SinkRequest& request) {
  HAUL_TRY(request.Check({.used = {"keys", "output"}}));
  const bool is_returned = HAUL_TRY(request.end.options["output"].BooleanOr(false));
  return std::make_unique<CacheSink>(request.rows.rows, is_returned,
                                     request.flow.returns_first_rows);
}

}  // namespace haul::flow
