#include "database/postgres/loader.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.h"
#include "database/load/columns.h"
#include "database/postgres/big_endian.h"
#include "database/postgres/script.h"

namespace haul {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kCopyHeader = "PGCOPY\n\377\r\n\0\0\0\0\0\0\0\0\0"sv;
constexpr std::string_view kCopyTrailer = "\377\377";
constexpr std::size_t kInsertBytes = 1 << 20;

/// A column's values as fields: each with its size, or -1 for NULL.
class Fields {
 public:
  explicit Fields(PgType type) : codec_(PgCodec::For(type, true)) {}

  [[nodiscard]] const PgCodec& codec() const { return codec_; }

  /// Returns the size of them all.
  Result<std::size_t> Start(const Column& column) {
    present_ = column.present.data();
    next_ = column.values<std::string_view>().data();
    if (codec_.encode) {
      std::vector<Flaw> flaws;
      codec_.encode(column, encoded_, flaws);
      if (!flaws.empty()) return Fail(SqlError("22003", "a number has too many digits"));
      next_ = encoded_.View(column.count).values<std::string_view>().data();
    }
    std::size_t size = column.present.size() * sizeof(std::int32_t);
    for (const std::string_view bytes : std::span(next_, column.count)) size += bytes.size();
    return size;
  }

  char* WriteNext(char* to) {
    if (*present_++ == 0) return PutBig(to, -1);
    const std::string_view bytes = *next_++;
    return CopyPadded(bytes, PutBig(to, static_cast<std::int32_t>(bytes.size())));
  }

 private:
  PgCodec codec_;
  ColumnBuffer encoded_;
  const std::uint8_t* present_ = nullptr;
  const std::string_view* next_ = nullptr;
};

class CopyLoader final : public Loader {
 public:
  CopyLoader(PgClient& client, std::vector<Fields> columns)
      : client_(client), columns_(std::move(columns)) {
    rows_.Append(kCopyHeader);
  }
  CopyLoader(const CopyLoader&) = delete;
  CopyLoader& operator=(const CopyLoader&) = delete;

  ~CopyLoader() override {
    // Waiting for the server's answer could take for ever; the connection is about to close.
    if (!is_finished_) client_.Interrupt();
  }

  Result<> Add(const Batch& batch) override {
    std::size_t size = batch.rows * sizeof(std::int16_t);
    for (std::size_t i = 0; i < columns_.size(); ++i)
      size += HAUL_TRY(columns_[i].Start(batch.columns[i]));
    char* to = rows_.Room(size);
    for (std::size_t row = 0; row < batch.rows; ++row) {
      to = PutBig(to, static_cast<std::int16_t>(columns_.size()));
      for (Fields& column : columns_) to = column.WriteNext(to);
    }
    rows_.SetEnd(to);
    return Flush();
  }

  Result<> Finish() override {
    rows_.Append(kCopyTrailer);
    HAUL_TRY(Flush());
    PQputCopyEnd(client_.get(), nullptr);
    return Conclude();
  }

 private:
  Result<> Flush() {
    constexpr std::size_t kMostAtOnce = 1 << 20;
    for (std::size_t at = 0; at < rows_.size(); at += kMostAtOnce) {
      const std::string_view part = View(rows_).substr(at, kMostAtOnce);
      if (PQputCopyData(client_.get(), part.data(), static_cast<int>(part.size())) < 0) {
        const Error lost = client_.LastError();
        return Conclude().and_then([&]() -> Result<> { return Fail(lost); });
      }
    }
    rows_.Clear();
    return {};
  }

  Result<> Conclude() {
    is_finished_ = true;
    HAUL_TRY(client_.Finish());
    return {};
  }

  PgClient& client_;
  std::vector<Fields> columns_;
  Buffer rows_;
  bool is_finished_ = false;
};

class InsertLoader final : public Loader {
 public:
  /// `elements` are the types that the arrays of `sql` hold.
  InsertLoader(PgClient& client, std::vector<Fields> columns, std::string sql,
               std::vector<PgType> elements)
      : client_(client),
        columns_(std::move(columns)),
        sql_(std::move(sql)),
        elements_(std::move(elements)),
        arrays_(columns_.size()) {}

  Result<> Add(const Batch& batch) override {
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      const std::size_t size = HAUL_TRY(columns_[i].Start(batch.columns[i]));
      if (rows_ == 0) arrays_[i].Resize(kArrayHeadSize);
      char* to = arrays_[i].Room(size);
      for (std::size_t row = 0; row < batch.rows; ++row) to = columns_[i].WriteNext(to);
      arrays_[i].SetEnd(to);
      bytes_ += size;
    }
    rows_ += static_cast<std::int32_t>(batch.rows);
    return bytes_ < kInsertBytes ? Result<>() : Finish();
  }

  Result<> Finish() override {
    if (rows_ == 0) return {};
    std::vector<const char*> values;
    std::vector<int> sizes;
    for (std::size_t i = 0; i < arrays_.size(); ++i) {
      char* to = arrays_[i].data();
      // One dimension, perhaps with NULL; the type; the size; the first index.
      for (const std::int32_t part :
           {1, 1, static_cast<std::int32_t>(elements_[i].oid), rows_, 1}) {
        to = PutBig(to, part);
      }
      values.push_back(arrays_[i].data());
      sizes.push_back(static_cast<int>(arrays_[i].size()));
    }
    rows_ = 0;
    bytes_ = 0;
    const std::vector<int> are_binary(values.size(), 1);
    HAUL_TRY(
        client_.Checked(PQexecParams(client_.get(), sql_.c_str(), static_cast<int>(values.size()),
                                     nullptr, values.data(), sizes.data(), are_binary.data(), 0)));
    return {};
  }

 private:
  static constexpr std::size_t kArrayHeadSize = 20;

  PgClient& client_;
  std::vector<Fields> columns_;
  std::string sql_;
  std::vector<PgType> elements_;
  std::vector<Buffer> arrays_;
  std::int32_t rows_ = 0;
  std::size_t bytes_ = 0;
};

Result<bool> TakesCopy(PgClient& client, const std::string& table) {
  const PgResult result = HAUL_TRY(client.Execute(
      {.sql = "SELECT 1 FROM pg_catalog.pg_class WHERE oid = $1::regclass AND relkind <> 'v' AND "
              "NOT relrowsecurity AND NOT relhasrules",
       .parameters = {{.value = table}}}));
  return PQntuples(result.get()) > 0;
}

}  // namespace

Result<std::unique_ptr<Loader>> NewPgLoader(PgClient& client, const LoadTarget& target) {
  const std::string table = PostgresDialect().Quoted(target.table);
  const std::string list = ColumnList(target.columns, PostgresDialect());
  std::vector<Fields> columns;
  std::vector<PgType> types;  // Without modifiers: a cast to those would cut.
  std::vector<PgType> elements;
  for (const PgColumn& column :
       HAUL_TRY(client.ColumnsOf({.sql = fmt::format("SELECT {} FROM {}", list, table)}))) {
    const PgType cast = columns.emplace_back(column.type).codec().cast;
    types.push_back({.oid = column.type.oid});
    elements.push_back(cast.oid != 0 ? cast : types.back());
  }
  if (std::ranges::equal(types, elements, {}, &PgType::oid, &PgType::oid) &&
      HAUL_TRY(TakesCopy(client, table))) {
    HAUL_TRY(client.Execute(
        {.sql = fmt::format("COPY {} ({}) FROM STDIN (FORMAT binary)", table, list)}));
    return std::make_unique<CopyLoader>(client, std::move(columns));
  }
  const std::vector<std::string> type_names = HAUL_TRY(client.NamesOf(types));
  const std::vector<std::string> element_names = HAUL_TRY(client.NamesOf(elements));
  std::vector<std::string> values;
  for (std::size_t i = 0; i < types.size(); ++i) {
    values.push_back(fmt::format("unnest(${}::{}[])::{}", i + 1, element_names[i], type_names[i]));
  }
  std::string sql = fmt::format("INSERT INTO {} ({}) OVERRIDING SYSTEM VALUE SELECT {}", table,
                                list, fmt::join(values, ", "));
  return std::make_unique<InsertLoader>(client, std::move(columns), std::move(sql),
                                        std::move(elements));
}

}  // namespace haul
