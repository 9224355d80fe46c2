#include "store/share/ftp_session.h"

#include <curl/curl.h>
#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ranges>
#include <set>

#include "base/environment.h"
#include "base/text.h"
#include "expr/content.h"
#include "net/channel.h"
#include "store/path.h"

namespace haul {
namespace {

constexpr const char* kFailed = "FtpFailedToReadFtpData";

/// What libcurl's parser of listings says of one line.
struct Line {
  std::string name;
  curlfiletype type = CURLFILETYPE_UNKNOWN;
  std::int64_t size = 0;
};

long NoteLine(const curl_fileinfo* file, void* lines, int /*remaining*/) {
  static_cast<std::vector<Line>*>(lines)->emplace_back(file->filename, file->filetype, file->size);
  return CURL_CHUNK_BGN_FUNC_SKIP;
}

int MatchAll(void* /*unused*/, const char* /*pattern*/, const char* /*name*/) {
  return CURL_FNMATCHFUNC_MATCH;
}

std::size_t Receive(const char* bytes, std::size_t /*one*/, std::size_t count, void* to) {
  if (to != nullptr) static_cast<std::string*>(to)->append(bytes, count);
  return count;
}

std::size_t Supply(char* to, std::size_t /*one*/, std::size_t most, void* from) {
  auto& unsent = *static_cast<std::string_view*>(from);
  const std::size_t count = unsent.copy(to, most);
  unsent.remove_prefix(count);
  return count;
}

int CheckCancellation(void* cancellation, curl_off_t /*to_get*/, curl_off_t /*got*/,
                      curl_off_t /*to_send*/, curl_off_t /*sent*/) {
  return static_cast<const Cancellation*>(cancellation)->Check() ? 0 : 1;
}

class FtpSession final : public ShareSession {
 public:
  explicit FtpSession(FtpAccount account) : account_(std::move(account)) {}

  [[nodiscard]] bool is_broken() const override { return is_broken_; }

  void Heed(const Cancellation& cancellation) override { cancellation_ = cancellation; }

  Result<> SignIn() { return Command({"NOOP"}); }

  Result<ObjectState> Stat(const std::string& path) override {
    Result<ObjectState> file = path.empty() ? Result<ObjectState>() : StatFile(path);
    if (!path.empty() && (file || is_broken_)) return file;
    Begin(PrefixOf(path));
    Set(CURLOPT_NOBODY, 1L);
    const Result<> entered = Perform();
    if (entered) return ObjectState{.is_folder = true};
    return file || is_broken_ ? Fail(entered.error()) : file;
  }

  Result<std::vector<ListedObject>> List(const std::string& folder,
                                         const std::string& prefix) override {
    std::vector<ListedObject> children;
    for (const Line& line : HAUL_TRY(LinesOf(folder))) {
      if (!line.name.starts_with(prefix)) continue;
      ObjectState state{.is_folder = true};
      if (line.type != CURLFILETYPE_DIRECTORY) {
        // A listing has times only to the minute or the day, in a zone that it does not name.
        const Result<ObjectState> file = StatFile(JoinPath(folder, line.name));
        if (is_broken_) return Fail(file.error());
        state = file.value_or(FileState(line.size, 0));
      }
      children.push_back({.path = line.name, .state = state});
    }
    return children;
  }

  Result<std::string> Read(const std::string& path, std::int64_t offset,
                           std::int64_t size) override {
    // A range with an end costs the connection.
    const bool is_last = offset + size >= HAUL_TRY(StatFile(path)).size;
    std::string bytes;
    Begin(path);
    Set(CURLOPT_RANGE,
        fmt::format("{}-{}", offset, is_last ? "" : std::to_string(offset + size - 1)).c_str());
    Set(CURLOPT_WRITEDATA, &bytes);
    return Perform(Fault::kDenied).transform([&] { return std::move(bytes); });
  }

  Result<> Write(const std::string& path, std::int64_t offset, std::string_view bytes) override {
    if (offset > 0) {  // A try that broke off may have added some of them.
      const std::int64_t added = HAUL_TRY(StatFile(path)).size - offset;
      bytes.remove_prefix(static_cast<std::size_t>(std::clamp(added, 0L, std::ssize(bytes))));
    }
    Begin(path);
    Set(CURLOPT_UPLOAD, 1L);
    Set(CURLOPT_APPEND, offset > 0 ? 1L : 0L);
    Set(CURLOPT_INFILESIZE_LARGE, static_cast<curl_off_t>(bytes.size()));
    Set(CURLOPT_READFUNCTION, Supply);
    Set(CURLOPT_READDATA, &bytes);
    return Perform(Fault::kIo);
  }

  Result<> Rename(const std::string& from, const std::string& to) override {
    return Command({"RNFR " + At(from), "RNTO " + At(to)});
  }

  /// Servers know one of the two, if any. A star has libcurl pass over a refusal.
  Result<> SetTime(const std::string& path, std::int64_t seconds) override {
    const std::string operands = fmt::format(
        "{:%Y%m%d%H%M%S} {}", std::chrono::sys_seconds(std::chrono::seconds(seconds)), At(path));
    return Command({"*MFMT " + operands, "*MDTM " + operands});
  }

  Result<> Delete(const std::string& path) override {
    const Result<> deleted = Command({"DELE " + At(path)});
    if (deleted || is_broken_) return deleted;
    return Stat(path).and_then([&](const ObjectState& /*state*/) { return deleted; });
  }

  Result<> MakeFolder(const std::string& path) override { return Command({"MKD " + At(path)}); }
  Result<> DeleteFolder(const std::string& path) override { return Command({"RMD " + At(path)}); }

 private:
  [[nodiscard]] std::string At(const std::string& path) const { return account_.root + path; }

  template <typename Value>
  void Set(CURLoption option, Value value) {
    curl_easy_setopt(curl_.get(), option, value);
  }

  /// `pattern` is for the last part of the URL, which is not escaped.
  void Begin(const std::string& path, std::string_view pattern = "") {
    curl_easy_reset(curl_.get());
    const std::string place = At(path);
    const std::size_t name = place.rfind('/') + 1;
    const std::string folder = name <= 1 ? place.substr(0, name) : place.substr(0, name - 1);
    const std::string url =
        fmt::format("ftp://{}:{}/{}{}{}{}", account_.host, account_.port, EncodePercents(folder),
                    folder.empty() ? "" : "/", EncodePercents(place.substr(name)), pattern);
    Set(CURLOPT_URL, url.c_str());
    Set(CURLOPT_FTP_FILEMETHOD, CURLFTPMETHOD_SINGLECWD);
    Set(CURLOPT_PROXY, "");
    Set(CURLOPT_NOSIGNAL, 1L);
    Set(CURLOPT_USERNAME, account_.user.c_str());
    Set(CURLOPT_PASSWORD, account_.password.c_str());
    Set(CURLOPT_ERRORBUFFER, reason_.data());
    Set(CURLOPT_WRITEFUNCTION, Receive);
    Set(CURLOPT_WRITEDATA, nullptr);
    for (const CURLoption patience :
         {CURLOPT_CONNECTTIMEOUT, CURLOPT_SERVER_RESPONSE_TIMEOUT, CURLOPT_LOW_SPEED_TIME}) {
      Set(patience, Channel::LongestSilence().count());
    }
    Set(CURLOPT_LOW_SPEED_LIMIT, 1L);
    Set(CURLOPT_NOPROGRESS, 0L);
    Set(CURLOPT_XFERINFOFUNCTION, CheckCancellation);
    Set(CURLOPT_XFERINFODATA, &cancellation_);
    if (account_.uses_tls) Set(CURLOPT_USE_SSL, CURLUSESSL_ALL);
    if (const std::string authorities = Environment("SSL_CERT_FILE"); !authorities.empty()) {
      Set(CURLOPT_CAINFO, authorities.c_str());
    }
    Set(CURLOPT_SSL_VERIFYPEER, account_.verifies_server ? 1L : 0L);
    Set(CURLOPT_SSL_VERIFYHOST, account_.verifies_server ? 2L : 0L);
  }

  /// FTP has one reply for what is missing and for what is forbidden. `unavailable` is the
  /// likelier.
  Result<> Perform(Fault unavailable = Fault::kNotFound) {
    reason_[0] = '\0';
    status_ = curl_easy_perform(curl_.get());
    if (status_ == CURLE_OK) return {};
    Error error{.fault = Fault::kIo,
                .code = kFailed,
                .message = reason_[0] != '\0' ? reason_.data() : curl_easy_strerror(status_)};
    switch (status_) {
      case CURLE_REMOTE_FILE_NOT_FOUND:
      case CURLE_REMOTE_ACCESS_DENIED:
      case CURLE_FTP_COULDNT_RETR_FILE:
      case CURLE_QUOTE_ERROR:
        error.fault = unavailable;
        break;
      case CURLE_LOGIN_DENIED:
      case CURLE_USE_SSL_FAILED:
      case CURLE_PEER_FAILED_VERIFICATION:
        error.fault = Fault::kDenied;
        error.code = "FtpFailedToConnectToFtpServer";
        error.remedy = "Check userName, password, enableSsl and the server's certificate.";
        is_broken_ = true;
        break;
      case CURLE_UPLOAD_FAILED:
      case CURLE_REMOTE_DISK_FULL:
      case CURLE_BAD_DOWNLOAD_RESUME:
      case CURLE_FTP_COULDNT_USE_REST:
      case CURLE_FTP_BAD_FILE_LIST:
      case CURLE_URL_MALFORMAT:
        break;
      default:
        is_broken_ = true;
    }
    return Fail(error);
  }

  Result<ObjectState> StatFile(const std::string& path) {
    Begin(path);
    Set(CURLOPT_NOBODY, 1L);
    Set(CURLOPT_FILETIME, 1L);
    HAUL_TRY(Perform());
    curl_off_t size = -1;
    curl_off_t seconds = -1;
    curl_easy_getinfo(curl_.get(), CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &size);
    curl_easy_getinfo(curl_.get(), CURLINFO_FILETIME_T, &seconds);
    if (size >= 0 && seconds >= 0) return FileState(size, seconds);
    return Fail({.fault = size < 0 ? Fault::kNotFound : Fault::kIo,
                 .code = kFailed,
                 .message = "the server tells no size and time for it"});
  }

  Result<std::vector<Line>> LinesOf(const std::string& folder) {
    std::vector<Line> lines;
    std::string replies;
    Begin(PrefixOf(folder), "*");
    Set(CURLOPT_CUSTOMREQUEST, "LIST -a");
    Set(CURLOPT_WILDCARDMATCH, 1L);
    Set(CURLOPT_FNMATCH_FUNCTION, MatchAll);
    Set(CURLOPT_CHUNK_BGN_FUNCTION, NoteLine);
    Set(CURLOPT_CHUNK_DATA, &lines);
    Set(CURLOPT_HEADERFUNCTION, Receive);
    Set(CURLOPT_HEADERDATA, &replies);
    const Result<> listed = Perform();
    // libcurl says that of any listing without lines, whatever the server said.
    if (!listed && status_ != CURLE_REMOTE_FILE_NOT_FOUND) return Fail(listed.error());
    HAUL_TRY(lines.empty() ? CheckIsEmpty(Trim(replies)) : Result<>());
    return CheckNames(folder, lines).transform([&] { return std::move(lines); });
  }

  static Result<> CheckIsEmpty(std::string_view replies) {
    const std::string_view last = replies.substr(replies.rfind('\n') + 1);
    // vsftpd reports success for a folder that it "failed to open".
    if (last.starts_with('2') ? !last.contains("failed") : ToLower(last).contains("no files"))
      return {};
    return Fail({.fault = last.starts_with('2') ? Fault::kDenied : Fault::kIo,
                 .code = kFailed,
                 .message = "the server does not list it: " + Quote(last)});
  }

  /// A listing is made for people, and some names do not survive its parsing.
  Result<> CheckNames(const std::string& folder, const std::vector<Line>& lines) {
    std::string names;
    Begin(PrefixOf(folder));
    Set(CURLOPT_DIRLISTONLY, 1L);
    Set(CURLOPT_WRITEDATA, &names);
    if (Result<> listed = Perform(); is_broken_) return listed;
    const auto parsed = lines | std::views::transform(&Line::name) | std::ranges::to<std::set>();
    for (const auto range : std::views::split(names, '\n')) {
      std::string name = NameOf(std::string_view(range));
      if (name.ends_with('\r')) name.pop_back();
      if (name.empty() || name == "." || name == ".." || parsed.contains(name)) continue;
      return Fail({.fault = Fault::kIo,
                   .code = kFailed,
                   .message = fmt::format("the name {} cannot be read from the server's listing",
                                          Quote(name))});
    }
    return {};
  }

  /// Paths in them start from where the session began.
  Result<> Command(const std::vector<std::string>& commands) {
    std::unique_ptr<curl_slist, void (*)(curl_slist*)> list(nullptr, curl_slist_free_all);
    for (const std::string& command : commands) {
      if (command.find_first_of(std::string_view("\r\n\0", 3)) != std::string::npos) {
        return Fail({.fault = Fault::kInvalidName,
                     .code = "UserErrorInvalidFileName",
                     .message = "FTP takes no line break in a name"});
      }
      list.reset(curl_slist_append(list.release(), command.c_str()));
    }
    Begin("");
    Set(CURLOPT_NOBODY, 1L);
    Set(CURLOPT_POSTQUOTE, list.get());
    return Perform(Fault::kIo);
  }

  const FtpAccount account_;
  Cancellation cancellation_;
  std::array<char, CURL_ERROR_SIZE> reason_{};
  const std::unique_ptr<CURL, void (*)(CURL*)> curl_{curl_easy_init(), curl_easy_cleanup};
  CURLcode status_ = CURLE_OK;
  bool is_broken_ = false;
};

}  // namespace

Result<std::unique_ptr<ShareSession>> ConnectToFtp(const FtpAccount& account) {
  auto session = std::make_unique<FtpSession>(account);
  HAUL_TRY(session->SignIn());
  return session;
}

}  // namespace haul
