#include "database/postgres/client.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>

#include "base/text.h"

namespace haul {
namespace {

constexpr std::size_t kMostNotices = 10'000;

std::string_view FieldOf(const PGresult* result, int field) {
  const char* text = PQresultErrorField(result, field);
  return text != nullptr ? text : "";
}

std::string_view FirstLine(std::string_view text) { return text.substr(0, text.find('\n')); }

}  // namespace

Result<std::unique_ptr<PgClient>> PgClient::Connect(
    std::span<const std::pair<std::string, std::string>> options) {
  std::vector<const char*> keys;
  std::vector<const char*> values;
  for (const auto& [key, value] : options) {
    keys.push_back(key.c_str());
    values.push_back(value.c_str());
  }
  keys.push_back(nullptr);
  values.push_back(nullptr);
  auto client = std::make_unique<PgClient>(PQconnectdbParams(keys.data(), values.data(), 0));
  if (PQstatus(client->get()) == CONNECTION_OK) return client;
  const bool was_asked = PQconnectionUsedPassword(client->get()) != 0;
  return Fail(SqlError(was_asked ? "28000" : "08001", FirstLine(PQerrorMessage(client->get()))));
}

PgClient::PgClient(PGconn* connection)
    : connection_(connection),
      cancel_(PQgetCancel(connection)),
      socket_(fcntl(PQsocket(connection), F_DUPFD_CLOEXEC, 0)) {
  PQsetNoticeReceiver(
      connection,
      [](void* all, const PGresult* notice) {
        auto& notices = *static_cast<std::vector<std::string>*>(all);
        if (notices.size() < kMostNotices)
          notices.emplace_back(FieldOf(notice, PG_DIAG_MESSAGE_PRIMARY));
      },
      &notices_);
}

PgClient::~PgClient() {
  // The server would notice only when it next has something to send.
  if (PQtransactionStatus(connection_) == PQTRANS_ACTIVE) Interrupt();
  PQfreeCancel(cancel_);
  PQfinish(connection_);
  close(socket_);
}

Error PgClient::LastError() const {
  return SqlError("08006", FirstLine(PQerrorMessage(connection_)));
}

Result<PgResult> PgClient::Checked(PGresult* result) const {
  PgResult owned(result);
  if (PQresultStatus(result) != PGRES_FATAL_ERROR) return owned;
  const std::string_view state = FieldOf(result, PG_DIAG_SQLSTATE);
  if (state.empty()) return Fail(LastError());
  std::string message(FieldOf(result, PG_DIAG_MESSAGE_PRIMARY));
  if (const auto detail = FieldOf(result, PG_DIAG_MESSAGE_DETAIL); !detail.empty()) {
    message.append(": ").append(detail);
  }
  // A trigger's RAISE refuses a row as a constraint does.
  return Fail(SqlError(state == "P0001" ? "23000" : state, message,
                       std::string(FieldOf(result, PG_DIAG_MESSAGE_HINT))));
}

Result<> PgClient::Send(const PgStatement& statement, bool is_binary) {
  std::vector<const char*> values;
  for (const Parameter& parameter : statement.parameters) {
    values.push_back(parameter.value ? parameter.value->c_str() : nullptr);
  }
  const int sent =
      PQsendQueryParams(connection_, statement.sql.c_str(), static_cast<int>(values.size()),
                        nullptr, values.data(), nullptr, nullptr, is_binary ? 1 : 0);
  return sent != 0 ? Result<>() : Fail(LastError());
}

Result<PgResult> PgClient::Finish() {
  Result<PgResult> last = PgResult();
  while (PGresult* next = PQgetResult(connection_)) {
    Result<PgResult> checked = Checked(next);
    const ExecStatusType status = checked ? PQresultStatus(next) : PGRES_FATAL_ERROR;
    if (status == PGRES_COPY_IN || status == PGRES_COPY_OUT) return checked;
    if (last) last = std::move(checked);
  }
  return last;
}

Result<PgResult> PgClient::Execute(const PgStatement& statement) {
  HAUL_TRY(Send(statement, false));
  return Finish();
}

Result<std::vector<PgColumn>> PgClient::ColumnsOf(const PgStatement& statement) {
  HAUL_TRY(Checked(PQprepare(connection_, "", statement.sql.c_str(), 0, nullptr)));
  const PgResult result = HAUL_TRY(Checked(PQdescribePrepared(connection_, "")));
  std::vector<PgColumn> columns;
  for (int i = 0; i < PQnfields(result.get()); ++i) {
    columns.push_back(
        {.name = PQfname(result.get(), i),
         .type = {.oid = PQftype(result.get(), i), .modifier = PQfmod(result.get(), i)}});
  }
  return columns;
}

Result<std::vector<std::string>> PgClient::NamesOf(std::span<const PgType> types) {
  std::vector<std::string> names;
  if (types.empty()) return names;
  std::string rows;
  for (const PgType& type : types) {
    rows += fmt::format("{}(pg_catalog.format_type({}, {}))", rows.empty() ? "" : ",", type.oid,
                        type.modifier);
  }
  const PgResult result = HAUL_TRY(Execute({.sql = "VALUES " + rows}));
  for (int i = 0; i < PQntuples(result.get()); ++i)
    names.emplace_back(PQgetvalue(result.get(), i, 0));
  return names;
}

void PgClient::Interrupt() {
  // First, so that the call ends even if the network has gone.
  shutdown(socket_, SHUT_RDWR);
  std::array<char, 256> ignored{};
  PQcancel(cancel_, ignored.data(), ignored.size());
}

}  // namespace haul
