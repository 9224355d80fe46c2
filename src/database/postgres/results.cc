#include "database/postgres/results.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "database/lexer.h"
#include "database/postgres/big_endian.h"
#include "database/postgres/row_decoder.h"
#include "database/postgres/script.h"
#include "database/query.h"

namespace haul {
namespace {

constexpr std::size_t kBatchBytes = 128 << 10;
constexpr int kRowsPerChunk = 64;
constexpr std::size_t kCopyHeaderSize = 19;
constexpr std::uint32_t kFirstUserType = 16'384;

class PgResults final : public Results {
 public:
  PgResults(PgClient& client, std::vector<PgStatement> statements)
      : client_(client), statements_(std::move(statements)) {
    client.TakeNotices();
  }

  Result<const SqlColumns*> NextResult() override {
    while (way_ != Way::kNone) std::ignore = HAUL_TRY(Receive());
    while (next_ < statements_.size()) {
      HAUL_TRY(Start(statements_[next_++]));
      if (way_ != Way::kNone) return &decoder_->columns();
    }
    aftermath_.messages.append_range(client_.TakeNotices());
    return nullptr;
  }

  Result<bool> Next(Batch& batch) override {
    const std::size_t count = HAUL_TRY(Receive());
    if (count > 0) HAUL_TRY(decoder_->Decode(rows_, count, batch));
    return count > 0;
  }

  [[nodiscard]] Aftermath aftermath() const override { return aftermath_; }

 private:
  enum class Way : std::uint8_t { kNone, kCopy, kChunks };

  Result<> Start(PgStatement statement) {
    const std::vector<Lexeme> words = Lex(statement.sql, PostgresDialect());
    const bool is_query = words[0].Is({"SELECT", "WITH", "VALUES", "TABLE", "("});
    if (words[0].Is({"COPY"}) && HasWord(words, {"STDIN", "STDOUT"})) {
      return Fail(SqlError("0A000", "a script has no rows to send or take by COPY",
                           "Use a Copy activity."));
    }
    writes_ = HasWord(words, {"INSERT", "UPDATE", "DELETE", "MERGE"});
    std::vector<PgColumn> columns;
    if (is_query || words[0].Is({"SHOW", "EXPLAIN", "FETCH", "EXECUTE"}) ||
        HasWord(words, {"RETURNING"}) ||
        (words[0].Is({"CALL"}) &&
         !std::ranges::any_of(statement.parameters, &Parameter::is_output))) {
      columns = HAUL_TRY(client_.ColumnsOf(statement));
    }
    if (columns.empty()) return RunPlainly(statement);
    HAUL_TRY(Describe(columns));
    if (const std::string casts = decoder_->Casts(); !casts.empty()) {
      statement.sql = fmt::format("WITH haul_rows({}) AS ({}\n) SELECT {} FROM haul_rows",
                                  decoder_->Aliases(), statement.sql, casts);
    }
    if (is_query && statement.parameters.empty()) {
      HAUL_TRY(client_.Execute(
          {.sql = fmt::format("COPY ({}\n) TO STDOUT (FORMAT binary)", statement.sql)}));
      way_ = Way::kCopy;
      to_skip_ = kCopyHeaderSize;
      return {};
    }
    HAUL_TRY(client_.Send(statement, true));
    PQsetChunkedRowsMode(client_.get(), kRowsPerChunk);
    way_ = Way::kChunks;
    return {};
  }

  Result<> Describe(const std::vector<PgColumn>& columns) {
    decoder_ = std::make_unique<PgRowDecoder>(columns);
    const std::vector<std::string> names = HAUL_TRY(client_.NamesOf(
        columns | std::views::transform(&PgColumn::type) | std::ranges::to<std::vector>()));
    for (std::size_t i = 0; i < columns.size(); ++i) {
      // Another database may lack this one's own types.
      if (columns[i].type.oid < kFirstUserType) decoder_->columns()[i].declared = names[i];
    }
    return {};
  }

  /// Only a CALL gives a row here, with its outputs.
  Result<> RunPlainly(const PgStatement& statement) {
    const PgResult result = HAUL_TRY(client_.Execute(statement));
    NoteCount(result.get());
    int position = 0;
    for (Parameter output : statement.parameters) {
      if (!output.is_output || position == PQnfields(result.get()) || PQntuples(result.get()) == 0)
        continue;
      const int named = PQfnumber(result.get(), PostgresDialect().Quoted(output.name).c_str());
      const int field = named >= 0 ? named : position;
      ++position;
      output.value = PQgetvalue(result.get(), 0, field);
      if (output.kind == Kind::kBoolean) output.value = output.value == "t" ? "1" : "0";
      if (PQgetisnull(result.get(), 0, field) != 0) output.value.reset();
      aftermath_.outputs.push_back(std::move(output));
    }
    return {};
  }

  void NoteCount(PGresult* result) {
    if (writes_) aftermath_.rows_affected += IntegerOf(PQcmdTuples(result));
  }

  /// Fills `rows_`, and returns how many it has.
  Result<std::size_t> Receive() {
    rows_.Clear();
    std::size_t count = 0;
    while (way_ != Way::kNone && rows_.size() < kBatchBytes) {
      if (way_ == Way::kChunks) {
        count += HAUL_TRY(ReceiveChunk());
      } else if (ReceiveCopiedRow()) {
        ++count;
      } else if (way_ == Way::kNone) {
        NoteCount(HAUL_TRY(client_.Finish()).get());
      }
    }
    return count;
  }

  bool ReceiveCopiedRow() {
    char* message = nullptr;
    const int size = PQgetCopyData(client_.get(), &message, 0);
    if (size < 0) {
      way_ = Way::kNone;
      return false;
    }
    const std::string_view row = std::string_view(message, static_cast<std::size_t>(size))
                                     .substr(std::exchange(to_skip_, 0));
    const bool is_row = row.size() > sizeof(std::int16_t);  // And not the trailer.
    if (is_row) rows_.Append(row);
    PQfreemem(message);
    return is_row;
  }

  Result<std::size_t> ReceiveChunk() {
    const Result<PgResult> checked = client_.Checked(PQgetResult(client_.get()));
    if (!checked || PQresultStatus(checked->get()) != PGRES_TUPLES_CHUNK) {
      way_ = Way::kNone;
      std::ignore = client_.Finish();  // Only the end of results can follow.
    }
    if (!checked) return Fail(checked.error());
    PGresult* chunk = checked->get();
    if (way_ == Way::kNone) NoteCount(chunk);
    for (int row = 0; row < PQntuples(chunk); ++row) {
      rows_.SetEnd(PutBig(rows_.Room(2), static_cast<std::int16_t>(PQnfields(chunk))));
      for (int field = 0; field < PQnfields(chunk); ++field) {
        const int size = PQgetlength(chunk, row, field);
        rows_.SetEnd(PutBig(rows_.Room(4), PQgetisnull(chunk, row, field) != 0 ? -1 : size));
        rows_.Append({PQgetvalue(chunk, row, field), static_cast<std::size_t>(size)});
      }
    }
    return PQntuples(chunk);
  }

  PgClient& client_;
  std::vector<PgStatement> statements_;
  std::size_t next_ = 0;
  Way way_ = Way::kNone;
  bool writes_ = false;
  std::size_t to_skip_ = 0;
  std::unique_ptr<PgRowDecoder> decoder_;
  Buffer rows_;
  Aftermath aftermath_;
};

}  // namespace

std::unique_ptr<Results> NewPgResults(PgClient& client, std::vector<PgStatement> statements) {
  return std::make_unique<PgResults>(client, std::move(statements));
}

}  // namespace haul
