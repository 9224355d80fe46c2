#include "store/azure/file_session.h"

#include <nlohmann/json.hpp>

#include <ranges>
#include <set>

#include "expr/content.h"
#include "expr/xml.h"
#include "store/azure/sdk.h"
#include "store/azure/signed_client.h"
#include "store/md5.h"
#include "store/path.h"

namespace haul {
namespace {

namespace http = Azure::Core::Http;

using http::HttpMethod;
using Fields = SignedClient::Fields;

constexpr const char* kOperationFailed = "AzureFileOperationFailed";
constexpr std::size_t kLargestRange = 4 << 20;
const Fields kOfFolder = {{"restype", "directory"}};

template <typename Call>
auto Asking(const Call& call) {
  return AskingAzure(kOperationFailed, call);
}

std::int64_t SecondsOf(const std::string& date) {
  const auto time = Azure::DateTime::Parse(date, Azure::DateTime::DateFormat::Rfc1123);
  return std::chrono::system_clock::to_time_t(
      static_cast<std::chrono::system_clock::time_point>(time));
}

/// The service escapes a name only if XML could not hold it.
std::string TextOf(const Json& element) {
  if (element.is_object()) return DecodePercents(element.at("#text").get<std::string>());
  return element.is_null() ? "" : element.get<std::string>();
}

void AddEntries(const Json& entries, const std::string& kind, std::vector<ListedObject>& children) {
  if (!entries.contains(kind)) return;
  for (const Json& entry :
       entries[kind].is_array() ? entries[kind] : Json::array({entries[kind]})) {
    ListedObject& child = children.emplace_back(TextOf(entry.at("Name")));
    child.state.is_folder = kind == "Directory";
    if (child.state.is_folder) continue;
    const Json& facts = entry.at("Properties");
    child.state = {.size = std::stoll(TextOf(facts.at("Content-Length"))),
                   .modified = SecondsOf(TextOf(facts.at("Last-Modified"))),
                   .tag = TextOf(facts.at("Etag"))};
  }
}

class FileSession final : public ShareSession {
 public:
  FileSession(const StorageAccount& account, std::string share, bool is_live, Secrets& secrets)
      : share_(std::move(share)),
        has_token_(account.identity.has_value()),
        client_(account, Channel(is_live, cancellation_), secrets, kOperationFailed) {}

  void Heed(const Cancellation& cancellation) override { cancellation_.Set(cancellation); }

  Result<ObjectState> Stat(const std::string& path) override {
    if (!path.empty()) {
      Result<ObjectState> file =
          Asking([&] { return StateOf(*Send(HttpMethod::Head, path), false); });
      if (file || file.error().fault != Fault::kNotFound) return file;
    }
    return Asking([&] { return StateOf(*Send(HttpMethod::Head, path, kOfFolder), true); });
  }

  Result<std::vector<ListedObject>> List(const std::string& folder,
                                         const std::string& prefix) override {
    return Asking([&] {
      Fields query = {{"restype", "directory"}, {"comp", "list"}, {"include", "Timestamps,ETag"}};
      if (!prefix.empty()) query["prefix"] = prefix;
      std::vector<ListedObject> children;
      for (std::set<std::string> markers;;) {
        const Json page = ValueOrThrow(XmlToJson(BodyOf(*Send(HttpMethod::Get, folder, query))))
                              .at("EnumerationResults");
        for (const char* kind : {"File", "Directory"})
          AddEntries(page.at("Entries"), kind, children);
        const std::string marker = query["marker"] = TextOf(page.value("NextMarker", Json()));
        if (marker.empty()) return children;
        if (!markers.insert(marker).second) throw std::runtime_error("its listing repeats itself");
      }
    });
  }

  Result<std::string> Read(const std::string& path, std::int64_t offset,
                           std::int64_t size) override {
    return Asking([&] {
      const auto answer = Send(HttpMethod::Get, path, {}, {{"x-ms-range", RangeOf(offset, size)}});
      if (!answer->GetHeaders().at("Content-Range").starts_with(fmt::format("bytes {}-", offset))) {
        throw std::runtime_error("it sent another range");
      }
      return BodyOf(*answer);
    });
  }

  Result<> Write(const std::string& path, std::int64_t offset, std::string_view bytes) override {
    return Asking([&] {
      const std::string size = std::to_string(offset + std::ssize(bytes));
      if (offset == 0) {
        Send(HttpMethod::Put, path, {}, {{"x-ms-type", "file"}, {"x-ms-content-length", size}});
      } else {
        Send(HttpMethod::Put, path, {{"comp", "properties"}}, {{"x-ms-content-length", size}});
      }
      for (const auto chunk : std::views::chunk(bytes, kLargestRange)) {
        const std::string_view range(chunk);
        Send(HttpMethod::Put, path, {{"comp", "range"}},
             {{"x-ms-write", "update"},
              {"x-ms-range", RangeOf(offset, std::ssize(range))},
              {"Content-MD5", EncodeBase64(Md5::Of(range))}},
             range);
        offset += std::ssize(range);
      }
    });
  }

  Result<> Rename(const std::string& from, const std::string& to) override {
    return Act(HttpMethod::Put, to, {{"comp", "rename"}},
               {{"x-ms-file-rename-source", client_.UrlOf(JoinPath(share_, from)).GetAbsoluteUrl()},
                {"x-ms-file-rename-replace-if-exists", "true"}});
  }

  Result<> Delete(const std::string& path) override { return Act(HttpMethod::Delete, path); }
  Result<> MakeFolder(const std::string& path) override {
    return Act(HttpMethod::Put, path, kOfFolder);
  }
  Result<> DeleteFolder(const std::string& path) override {
    return Act(HttpMethod::Delete, path, kOfFolder);
  }

 private:
  static std::string RangeOf(std::int64_t offset, std::int64_t size) {
    return fmt::format("bytes={}-{}", offset, offset + size - 1);
  }

  static std::string BodyOf(const http::RawResponse& answer) {
    return {answer.GetBody().begin(), answer.GetBody().end()};
  }

  static ObjectState StateOf(const http::RawResponse& answer, bool is_folder) {
    const auto& headers = answer.GetHeaders();
    return {.size = is_folder ? 0 : std::stoll(headers.at("Content-Length")),
            .modified = SecondsOf(headers.at("Last-Modified")),
            .tag = headers.at("ETag"),
            .is_folder = is_folder};
  }

  std::unique_ptr<http::RawResponse> Send(const HttpMethod& method, const std::string& path,
                                          const Fields& query = {}, Fields headers = {},
                                          std::string_view body = {}) {
    if (has_token_) headers["x-ms-file-request-intent"] = "backup";
    headers["x-ms-allow-trailing-dot"] = "true";  // Or it would drop that from a name.
    return client_.Send(method, JoinPath(share_, path), query, headers, body);
  }

  Result<> Act(const HttpMethod& method, const std::string& path, const Fields& query = {},
               const Fields& headers = {}) {
    return Asking([&] { Send(method, path, query, headers); });
  }

  const std::string share_;
  const bool has_token_;
  AttemptCancellation cancellation_;
  SignedClient client_;
};

}  // namespace

std::unique_ptr<ShareSession> ConnectToFiles(const StorageAccount& account,
                                             const std::string& share, bool is_live,
                                             Secrets& secrets) {
  return std::make_unique<FileSession>(account, share, is_live, secrets);
}

}  // namespace haul
