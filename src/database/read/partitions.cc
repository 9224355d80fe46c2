#include "database/read/partitions.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "base/text.h"
#include "database/query.h"
#include "types/time_text.h"

namespace haul {
namespace {

constexpr std::array<std::string_view, 3> kConditionHooks = {
    "?AdfDynamicRangePartitionCondition", "?DfDynamicRangePartitionCondition",
    "?AdfHanaDynamicRangePartitionCondition"};
constexpr std::string_view kNameHook = "?AdfTabularPartitionName";
constexpr std::string_view kColumnHook = "?AdfRangePartitionColumnName";
constexpr std::string_view kLowHook = "?AdfRangePartitionLowbound";
constexpr std::string_view kHighHook = "?AdfRangePartitionUpbound";

std::string Replaced(std::string text, std::string_view hook, std::string_view with) {
  for (std::size_t at = 0; (at = text.find(hook, at)) != std::string::npos; at += with.size()) {
    text.replace(at, hook.size(), with);
  }
  return text;
}

std::unexpected<Error> Cannot(std::string code, std::string message, std::string remedy) {
  return Fail({.fault = Fault::kBadData,
               .code = std::move(code),
               .message = std::move(message),
               .remedy = std::move(remedy)});
}

/// A whole number, or a time whose seconds are that.
struct Bound {
  static Result<Bound> Parse(const std::string& text) {
    Bound bound;
    const char* end = text.data() + text.size();
    const auto [stop, failure] = std::from_chars(text.data(), end, bound.at.seconds);
    if (failure == std::errc() &&
        (stop == end || (*stop == '.' && std::all_of(stop + 1, end, IsDigit)))) {
      bound.digits = text;
      return bound;
    }
    bound.is_time = true;
    const Buffer padded = BufferOf(text);
    if (ParseDateTime(View(padded), *Culture::Default(), bound.at) == Verdict::kExact) return bound;
    return Cannot("SqlParallelFailedToDetectPartitionColumn",
                  fmt::format("the partition bound {} is neither a number nor a time", Quote(text)),
                  "Set partitionColumnName to a column of integers or dates.");
  }

  [[nodiscard]] std::string Literal(const Dialect& dialect) const {
    if (!is_time) return digits.empty() ? std::to_string(at.seconds) : digits;
    const std::string text = PlainTimestamp(at);
    const std::size_t space = text.find(' ');
    const std::size_t end = at.nanos == 0 ? text.find('.') : text.find_last_not_of('0') + 1;
    return fmt::format(fmt::runtime(dialect.time_literal), fmt::arg("date", text.substr(0, space)),
                       fmt::arg("time", text.substr(space + 1, end - space - 1)));
  }

  Moment at;
  bool is_time = false;
  std::string digits;  // Of a number that was given, with any fraction.
};

class Cutter {
 public:
  Cutter(const DatabaseSource& source, Connection& connection)
      : source_(source),
        settings_(source.partitioning),
        connection_(connection),
        dialect_(connection.dialect()),
        table_(dialect_.Quoted(source.dataset.table)) {}

  Result<std::vector<std::string>> Queries() {
    if (settings_.by == Partitioning::By::kRange) return ByRange();
    // The embedded warehouse has no partitions, and stands in for tables that do.
    if (settings_.by == Partitioning::By::kTable && !source_.dataset.database.is_embedded) {
      return ByTable();
    }
    return Whole();
  }

 private:
  [[nodiscard]] std::string QueryOf(const Partition& part) const {
    if (source_.query.empty()) {
      return fmt::format("SELECT * FROM {} WHERE {}", part.from, part.condition);
    }
    if (settings_.by == Partitioning::By::kNothing) return source_.query;
    std::string query = Replaced(source_.query, kNameHook, part.from);
    for (const std::string_view hook : kConditionHooks) {
      query = Replaced(std::move(query), hook, '(' + part.condition + ')');
    }
    return query;
  }

  [[nodiscard]] std::vector<std::string> Whole() const { return {QueryOf({.from = table_})}; }

  Result<std::vector<std::string>> ByTable() {
    const std::vector<Partition> all = HAUL_TRY(connection_.Partitions(source_.dataset.table));
    constexpr const char* kCode = "SqlParallelFailedToDetectPhysicalPartitions";
    if (all.empty()) return Cannot(kCode, "the table has no partitions", "Change partitionOption.");
    std::vector<std::string> names;
    std::vector<std::string> queries;
    for (const Partition& part : all) {
      names.push_back(part.name);
      if (settings_.names.empty() || std::ranges::contains(settings_.names, part.name)) {
        queries.push_back(QueryOf(part));
      }
    }
    for (const std::string& name : settings_.names) {
      if (std::ranges::contains(names, name)) continue;
      return Cannot(kCode, "the table has no partition " + Quote(name), Suggest(name, names));
    }
    if (std::ranges::adjacent_find(queries) == queries.end()) return queries;
    return Cannot(kCode, "the query's mark does not tell this table's partitions apart",
                  "Read the table without a query.");
  }

  Result<std::vector<std::string>> ByRange() {
    const SqlName key = HAUL_TRY(KeyName());
    const std::string column = dialect_.Quoted(key);
    if (source_.query.contains(kLowHook)) return Filtered(key);
    const TextRow range = HAUL_TRY(Range(dialect_.Quoted(key.name)));
    if (!range[0] || !range[1]) return Whole();
    const Bound low = HAUL_TRY(Bound::Parse(range[0].value_or("")));
    const std::vector<Bound> edges =
        EdgesBetween(low, HAUL_TRY(Bound::Parse(range[1].value_or(""))));
    if (edges.empty() || source_.query.contains(kNameHook)) return Whole();
    // The bounds set the stride, and filter nothing.
    std::vector<std::string> queries;
    std::string above;
    for (const Bound& edge : edges) {
      const std::string below = fmt::format("{} <= {}", column, edge.Literal(dialect_));
      queries.push_back(
          QueryOf({.from = table_,
                   .condition = above.empty() ? fmt::format("{} OR {} IS NULL", below, column)
                                              : fmt::format("{} AND {}", above, below)}));
      above = fmt::format("{} > {}", column, edge.Literal(dialect_));
    }
    queries.push_back(QueryOf({.from = table_, .condition = above}));
    return queries;
  }

  /// For a query that compares with both ends itself, each inclusive.
  Result<std::vector<std::string>> Filtered(const SqlName& key) {
    const std::string column = dialect_.Quoted(key);
    const auto between = [&](const std::string& low, const std::string& high) {
      return Replaced(Replaced(Replaced(source_.query, kLowHook, low), kHighHook, high),
                      kColumnHook, column);
    };
    // Only the query knows its rows. A key that stands for a missing bound lets each of them pass.
    const auto literal = [&](const std::string& text) -> Result<std::string> {
      return text.empty() ? column : HAUL_TRY(Bound::Parse(text)).Literal(dialect_);
    };
    std::string from = HAUL_TRY(literal(settings_.lowest));
    std::vector<std::string> queries;
    if (!settings_.lowest.empty() && !settings_.highest.empty() && HAUL_TRY(IsInteger(key))) {
      const Bound low = HAUL_TRY(Bound::Parse(settings_.lowest));
      for (const Bound& end : EdgesBetween(low, HAUL_TRY(Bound::Parse(settings_.highest)))) {
        if (end.at.seconds == low.at.seconds) continue;  // The bound may have had a fraction.
        queries.push_back(between(from, end.Literal(dialect_)));
        from = std::to_string(end.at.seconds + 1);
      }
    }
    queries.push_back(between(from, HAUL_TRY(literal(settings_.highest))));
    return queries;
  }

  /// Of any other key, no value is the next after another.
  Result<bool> IsInteger(const SqlName& key) {
    if (source_.dataset.table.name.empty()) return false;
    const SqlColumns columns =
        HAUL_TRY(connection_.Describe(source_.dataset.table)).value_or(SqlTable()).columns;
    const auto found = std::ranges::find(columns, key.name, &SqlColumn::name);
    return found != columns.end() && found->type.is_integer();
  }

  /// Rising, from `low` on and short of `high`.
  [[nodiscard]] std::vector<Bound> EdgesBetween(const Bound& low, const Bound& high) const {
    const Int128 span = Int128{high.at.seconds} - low.at.seconds;
    const Int128 parts = std::min<Int128>(source_.parts, span + 1);
    std::vector<Bound> edges;
    for (Int128 i = 1; i < parts; ++i) {
      const auto at = static_cast<std::int64_t>(low.at.seconds + (span + 1) * i / parts - 1);
      edges.push_back({.at = {.seconds = at}, .is_time = low.is_time});
    }
    return edges;
  }

  Result<SqlName> KeyName() {
    if (!settings_.column.empty()) return SqlName::Parse(settings_.column);
    if (!source_.dataset.table.name.empty()) {
      const std::optional<SqlTable> table = HAUL_TRY(connection_.Describe(source_.dataset.table));
      if (table && !table->primary_key.empty()) return SqlName{.name = table->primary_key[0]};
    }
    return Cannot("SqlParallelFailedToDetectPartitionColumn",
                  "there is no primary key to partition by", "Set partitionColumnName.");
  }

  /// The lowest and the highest key.
  Result<TextRow> Range(const std::string& column) {
    TextRow range(2);
    if (settings_.lowest.empty() || settings_.highest.empty()) {
      const bool has_table = !source_.dataset.table.name.empty();
      const std::string from = has_table ? table_ : fmt::format("({}\n) q", Whole()[0]);
      const std::string sql = fmt::format("SELECT MIN({0}), MAX({0}) FROM {1}", column, from);
      const std::unique_ptr<Results> results =
          HAUL_TRY(has_table ? connection_.Run(sql) : connection_.RunScript(sql, {}));
      range = HAUL_TRY(ReadTexts(*results)).at(0);
    }
    if (!settings_.lowest.empty()) range[0] = settings_.lowest;
    if (!settings_.highest.empty()) range[1] = settings_.highest;
    return range;
  }

  const DatabaseSource& source_;
  const Partitioning& settings_;
  Connection& connection_;
  const Dialect& dialect_;
  const std::string table_;
};

}  // namespace

bool HasPartitionHook(std::string_view query) {
  const auto is_there = [&](std::string_view hook) { return query.contains(hook); };
  return std::ranges::any_of(kConditionHooks, is_there) || is_there(kNameHook) ||
         (is_there(kLowHook) && is_there(kHighHook));
}

Result<DatabaseSource::Cut> BeginReading(const DatabaseSource& source, Connection& connection) {
  DatabaseSource::Cut cut = source.cut.value_or(DatabaseSource::Cut());
  if (source.needs_transaction()) HAUL_TRY(connection.Begin(source.isolation, cut.snapshot));
  if (source.cut) return cut;
  if (source.partitioning.by != Partitioning::By::kNothing) {
    cut.snapshot = HAUL_TRY(connection.ShareSnapshot());
  }
  cut.queries = HAUL_TRY(Cutter(source, connection).Queries());
  return cut;
}

}  // namespace haul
