#include "copy/warehouse/real_pool.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "copy/warehouse/poly_base.h"
#include "database/query.h"

namespace haul::warehouse {
namespace {

constexpr auto kLongestCleanUp = std::chrono::minutes(2);

Result<std::int64_t> InsertFrom(const SqlName& external, const ExternalLoad& files,
                                const std::string& table, Connection& connection) {
  const Dialect& dialect = connection.dialect();
  const bool gives_identity =
      std::ranges::any_of(files.feeds, &SqlColumn::is_identity, &Feed::column);
  const auto set = [&](std::string_view pattern) {
    return Execute(connection, gives_identity
                                   ? fmt::format(fmt::runtime(pattern), fmt::arg("table", table))
                                   : "");
  };
  std::ignore = HAUL_TRY(set(dialect.identity_on));
  const std::int64_t rows =
      HAUL_TRY(Execute(connection, InsertFromExternal(table, external, files)));
  std::ignore = HAUL_TRY(set(dialect.identity_off));
  return rows;
}

std::string RemedyForStorage(SignIn sign_in) {
  constexpr const char* kFirewall =
      "allow trusted Microsoft services through the account's firewall";
  if (sign_in == SignIn::kSystemIdentity) {
    return fmt::format(
        "The pool reads the files as its own managed identity, and not as haul. Give that the role "
        "Storage Blob Data Reader, and {}.",
        kFirewall);
  }
  return fmt::format(
      "The pool reads the files itself, by {}, which must allow reading and listing. If the "
      "storage "
      "is behind a firewall or in a virtual network, use the pool's managed identity, and {}.",
      TitleOf(sign_in), kFirewall);
}

/// A pool gives most of these one number and one SQLSTATE, so only their words tell them apart.
std::string RemedyFor(const std::string& message, const ExternalLoad& files) {
  const std::string words = ToLower(message);
  const auto says = [&](std::initializer_list<std::string_view> any) {
    return std::ranges::any_of(any,
                               [&](std::string_view phrase) { return words.contains(phrase); });
  };
  if (says({"reject threshold"})) {
    return fmt::format("Correct the rows, or raise {}.", files.settings.rejects.setting);
  }
  if (says({"validate external location", "external file access failed", "table access failed"})) {
    return RemedyForStorage(files.account.sign_in);
  }
  if (says({"master key"})) return "PolyBase needs one: run CREATE MASTER KEY in the pool, once.";
  return "";
}

}  // namespace

Result<std::int64_t> RealPool::Fill(TableLoad& load, ExternalLoad files) {
  return Send(load, files).transform_error([&](Error error) {
    return Explain(std::move(error), files);
  });
}

Result<std::int64_t> RealPool::Send(TableLoad& load, ExternalLoad& files) {
  SqlName external = {.schema = sink_.dataset.table.schema};
  if (files.settings.method == Method::kPolyBase) {
    external.name = objects_.emplace().name();
    Session& session = load.session();
    for (const std::string& statement : CreateExternalObjects(external, files)) {
      std::ignore =
          HAUL_TRY(session.Watch({}, [&] { return Execute(session.connection(), statement); }));
    }
  }
  return load.Fill([&](Connection& connection, const LoadTarget& target) {
    // An interim table has no identity.
    for (auto&& [feed, column] : std::views::zip(files.feeds, target.columns)) feed.column = column;
    const std::string table = connection.dialect().Quoted(target.table);
    return objects_ ? InsertFrom(external, files, table, connection)
                    : Execute(connection, CopyInto(table, files));
  });
}

Result<> RealPool::CleanUp() {
  if (!objects_) return {};
  // The load's own connection may be broken, and its activity cancelled.
  const std::unique_ptr<Session> session =
      HAUL_TRY(Session::Open(sink_.dataset.database, Cancellation().WithTimeout(kLongestCleanUp)));
  return session->Watch({}, [&] { return DropExternalObjects(session->connection(), *objects_); });
}

Error RealPool::Explain(Error error, const ExternalLoad& files) const {
  if (error.fault == Fault::kCancelled || error.fault == Fault::kTimedOut) return error;
  error.message = secrets_.Redact(std::move(error.message));
  error.code = ErrorCodeOf(files.settings.method);
  if (std::string remedy = RemedyFor(error.message, files); !remedy.empty())
    error.remedy = std::move(remedy);
  return error;
}

}  // namespace haul::warehouse
