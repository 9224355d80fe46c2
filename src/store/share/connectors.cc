#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "base/text.h"
#include "expr/content.h"
#include "net/sign_in.h"
#include "store/local_store.h"
#include "store/remote.h"
#include "store/share/ftp_session.h"
#include "store/share/sftp_session.h"
#include "store/share/share_store.h"

namespace haul {
namespace {

/// Servers often take only a few from one user.
constexpr std::size_t kUsualConnections = 4;

const Properties kLogin = {.used = {"host", "port", "authenticationType", "userName", "password"},
                           .cosmetic = {"encryptedCredential"}};

/// A folder that starts with a slash is below the server's root, and any other below the user's
/// own.
Result<std::string> RootOf(const StoreUse& use) {
  const auto root_of = [](const Node& path) {
    return ToText(path.json()).starts_with('/') ? "/" : "";
  };
  const Node list = use.settings["storeSettings"]["fileListPath"];
  for (const Node& path :
       {use.settings["storeSettings"]["wildcardFolderPath"], use.location["folderPath"],
        use.location["fileName"], use.settings["path"], list}) {
    if (!path.IsSet()) continue;
    std::string root = root_of(path);
    if (!list.IsSet() || list.is_unknown() || path.is_unknown() || root == root_of(list))
      return root;
    return list.Invalid("it and the dataset's folder must both start with a slash, or neither");
  }
  return "";
}

/// Fills in what SFTP and FTP have in common. False if a rehearsal does not know the host.
template <typename Account>
Result<bool> ReadServer(const StoreRequest& request, int usual_port, Account& account) {
  const Node host = request.properties["host"];
  if (!host.IsSet()) return host.Invalid("it is missing or empty");
  const std::optional<std::string> name = HAUL_TRY(FetchSetting(host, request.access));
  if (!name) return false;
  const Result<Url> url = Url::Parse(fmt::format(
      "http://{}", name->contains("::") && !name->starts_with('[') ? '[' + *name + ']' : *name));
  if (!url || url->origin() != "http://" + url->host() ||
      name->find_first_of("/@?#") != std::string::npos) {
    return host.Invalid("it must be only a host's name or address");
  }
  HAUL_TRY(CheckStoreGate(url->host(), host, request));
  account.host = url->host();
  account.port =
      static_cast<int>(HAUL_TRY(request.properties["port"].IntegerOr(usual_port, 1, UINT16_MAX)));
  account.root = HAUL_TRY(RootOf(request.use));
  account.user =
      HAUL_TRY(FetchSetting(request.properties["userName"], request.access)).value_or("");
  return true;
}

Result<std::string> RequiredSecret(const char* key, const StoreRequest& request) {
  if (!request.properties[key].IsSet()) return LacksCredential(key, request);
  return HAUL_TRY(FetchSecret(request.properties[key], request.access)).value_or("");
}

template <typename Account>
Result<std::shared_ptr<Store>> Open(
    std::string_view scheme, const Account& account,
    Result<std::unique_ptr<ShareSession>> (*connect)(const Account&), const StoreRequest& request) {
  const Channel channel(request.access.bindings.is_live, request.access.cancellation,
                        HAUL_TRY(ConnectionLimit(request.use, kUsualConnections)));
  const std::string address = fmt::format("{}://{}@{}:{}{}", scheme, account.user, account.host,
                                          account.port, account.root.empty() ? "/~" : "");
  return OpenShareStore(address, std::bind_front(connect, account), channel);
}

Result<std::string> PrivateKeyOf(const StoreRequest& request) {
  if (const Node path = request.properties["privateKeyPath"]; path.IsSet()) {
    if (request.access.scope.is_rehearsal) return "";
    const auto file = request.access.bindings.factory_folder / HAUL_TRY(path.RequiredText());
    return ReadWhole(*OpenLocalStore(file.parent_path()), file.filename());
  }
  std::optional<std::string> key =
      DecodeBase64(HAUL_TRY(RequiredSecret("privateKeyContent", request)));
  if (key) return *std::move(key);
  return request.properties["privateKeyContent"].Invalid(
      "it must be the whole key file, in Base64");
}

Result<std::shared_ptr<Store>> OpenSftp(const StoreRequest& request) {
  const Node& properties = request.properties;
  SftpAccount account;
  if (!HAUL_TRY(ReadServer(request, 22, account))) return UnknownStore(request);
  const std::size_t way =
      HAUL_TRY(properties["authenticationType"].Choice({"Basic", "SshPublicKey", "MultiFactor"}));
  if (way != 1) account.password = HAUL_TRY(RequiredSecret("password", request));
  if (way != 0) account.private_key = HAUL_TRY(PrivateKeyOf(request));
  account.pass_phrase =
      HAUL_TRY(FetchSecret(properties["passPhrase"], request.access)).value_or("");
  if (!HAUL_TRY(properties["skipHostKeyValidation"].BooleanOr(false))) {
    account.fingerprint = HAUL_TRY(properties["hostKeyFingerprint"].RequiredText());
  }
  return Open("sftp", account, ConnectToSftp, request);
}

Result<std::shared_ptr<Store>> OpenFtp(const StoreRequest& request) {
  const Node& properties = request.properties;
  FtpAccount account;
  if (!HAUL_TRY(ReadServer(request, 21, account))) return UnknownStore(request);
  if (HAUL_TRY(properties["authenticationType"].Choice({"Basic", "Anonymous"})) == 0) {
    account.password = HAUL_TRY(RequiredSecret("password", request));
  } else {
    account.user = account.password = "anonymous";
  }
  if ((account.user + account.password).find_first_of("\r\n") != std::string::npos) {
    return properties.Invalid("FTP takes no line break in a userName or password");
  }
  account.uses_tls = HAUL_TRY(properties["enableSsl"].BooleanOr(true));
  account.verifies_server =
      HAUL_TRY(properties["enableServerCertificateValidation"].BooleanOr(true));
  return Open("ftp", account, ConnectToFtp, request);
}

const Properties kReadSettings = {.cosmetic = {"disableChunking", "useBinaryTransfer"}};
const Properties kWriteSettings = {.cosmetic = {"useTempFileRename", "operationTimeout"}};

}  // namespace

StoreConnector SftpConnector() {
  return {
      .service_types = {"Sftp"},
      .read_settings = kReadSettings,
      .write_settings = kWriteSettings,
      .service = kLogin + Properties{.used = {"privateKeyPath", "privateKeyContent", "passPhrase",
                                              "hostKeyFingerprint", "skipHostKeyValidation"},
                                     .cosmetic = {"allowKeyboardInteractiveAuth"}},
      .open = OpenSftp};
}

StoreConnector FtpConnector() {
  return {
      .service_types = {"FtpServer"},
      .read_settings = kReadSettings,
      .write_settings = kWriteSettings,
      .service = kLogin + Properties{.used = {"enableSsl", "enableServerCertificateValidation"}},
      .open = OpenFtp};
}

}  // namespace haul
