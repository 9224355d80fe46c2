#include "store/s3/s3_service.h"

#include <aws/core/auth/AWSCredentials.h>
#include <aws/core/client/DefaultRetryStrategy.h>
#include <aws/core/utils/HashingUtils.h>
#include <aws/core/utils/StringUtils.h>
#include <aws/s3/S3Client.h>
#include <aws/s3/model/AbortMultipartUploadRequest.h>
#include <aws/s3/model/CompleteMultipartUploadRequest.h>
#include <aws/s3/model/CopyObjectRequest.h>
#include <aws/s3/model/CreateMultipartUploadRequest.h>
#include <aws/s3/model/DeleteObjectRequest.h>
#include <aws/s3/model/GetObjectRequest.h>
#include <aws/s3/model/HeadObjectRequest.h>
#include <aws/s3/model/ListMultipartUploadsRequest.h>
#include <aws/s3/model/ListObjectsV2Request.h>
#include <aws/s3/model/PutObjectRequest.h>
#include <aws/s3/model/UploadPartCopyRequest.h>
#include <aws/s3/model/UploadPartRequest.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <mutex>
#include <spanstream>

#include "base/parallel.h"
#include "base/text.h"
#include "expr/content.h"
#include "expr/value.h"
#include "store/md5.h"
#include "store/s3/aws_transport.h"

namespace haul {
namespace {

namespace model = Aws::S3::Model;
using Aws::S3::S3Client;

constexpr const char* kCode = "S3OperationFailed";

std::unexpected<Error> Amiss(std::string message) {
  return Fail({.fault = Fault::kIo, .code = kCode, .message = std::move(message)});
}

/// Where the error names no other region, empty.
std::string RegionIn(const Aws::S3::S3Error& error) {
  const auto& headers = error.GetResponseHeaders();
  const auto found = headers.find("x-amz-bucket-region");
  const auto is_allowed = [](char c) { return IsLetter(c) || IsDigit(c) || c == '-'; };
  if (found != headers.end() && std::ranges::all_of(found->second, is_allowed))
    return found->second;
  return "";
}

Error ErrorOf(const Aws::S3::S3Error& error) {
  const std::string& name = error.GetExceptionName();
  return Refusal(static_cast<int>(error.GetResponseCode()),
                 name.empty() ? "" : name + ": " + error.GetMessage(), kCode);
}

template <typename Request>
Request RequestFor(const std::string& path) {
  Request request;
  request.SetBucket(ContainerOf(path));
  request.SetKey(KeyOf(path));
  return request;
}

template <typename Request>
Request RequestFor(const Upload& upload) {
  return RequestFor<Request>(upload.path).WithUploadId(upload.id);
}

void SetAttributes(const Attributes& given, auto& request) {
  request.SetContentType(given.content_type.empty() ? "application/octet-stream"
                                                    : given.content_type);
  if (!given.content_language.empty()) request.SetContentLanguage(given.content_language);
  if (!given.content_encoding.empty()) request.SetContentEncoding(given.content_encoding);
  if (!given.content_disposition.empty()) request.SetContentDisposition(given.content_disposition);
  if (!given.cache_control.empty()) request.SetCacheControl(given.cache_control);
  for (const auto& [name, value] : given.metadata) request.AddMetadata(name, value);
}

void SetBody(std::string_view bytes, bool has_checksum, auto& request) {
  // The stream is open only for reading.
  const std::span<char> span(const_cast<char*>(bytes.data()), bytes.size());
  request.SetBody(std::make_shared<std::spanstream>(span, std::ios::in));
  request.SetContentLength(std::ssize(bytes));
  if (has_checksum) request.SetContentMD5(EncodeBase64(Md5::Of(bytes)));
}

ObjectState StateOf(std::int64_t size, const auto& object) {
  return {.size = size, .modified = object.GetLastModified().Seconds(), .tag = object.GetETag()};
}

/// S3 may answer 200, and only then fail. A success has a tag.
Result<std::string> TagOf(const auto& result) {
  if (result.GetETag().empty()) return Amiss("the store's answer has no ETag");
  return result.GetETag();
}

class S3Service final : public ObjectService {
 public:
  S3Service(S3Account account, Channel channel)
      : account_(std::move(account)), channel_(std::move(channel)) {}

  Result<ObjectState> Head(const std::string& path) override {
    const auto object =
        HAUL_TRY(Ask(&S3Client::HeadObject, RequestFor<model::HeadObjectRequest>(path)));
    ObjectState state = StateOf(object.GetContentLength(), object);
    state.attributes = {.content_type = object.GetContentType(),
                        .content_language = object.GetContentLanguage(),
                        .content_encoding = object.GetContentEncoding(),
                        .content_disposition = object.GetContentDisposition(),
                        .cache_control = object.GetCacheControl(),
                        .metadata = {object.GetMetadata().begin(), object.GetMetadata().end()}};
    return state;
  }

  Result<ObjectRange> Get(const std::string& path, std::int64_t offset,
                          std::int64_t size) override {
    auto request = RequestFor<model::GetObjectRequest>(path);
    request.SetRange(fmt::format("bytes={}-{}", offset, offset + size - 1));
    request.SetResponseStreamFactory([] { return Aws::New<std::stringstream>("haul"); });
    const model::GetObjectResult object = HAUL_TRY(Ask(&S3Client::GetObject, request));
    const std::string& range = object.GetContentRange();
    const auto whole = range.empty()
                           ? object.GetContentLength()
                           : ParseNumber<std::int64_t>(range.substr(range.rfind('/') + 1));
    if (!whole ||
        (range.empty() ? offset > 0 : !range.starts_with(fmt::format("bytes {}-", offset)))) {
      return Amiss("the store sent another range than it was asked for");
    }
    return ObjectRange{
        .state = StateOf(*whole, object),
        .bytes = std::move(dynamic_cast<std::stringstream&>(object.GetBody())).str()};
  }

  Result<Page> List(const PageRequest& wanted) override {
    const std::string bucket = ContainerOf(wanted.prefix);
    model::ListObjectsV2Request request;
    request.SetBucket(bucket);
    request.SetPrefix(KeyOf(wanted.prefix));
    request.SetEncodingType(model::EncodingType::url);  // XML cannot hold every key.
    if (!wanted.is_deep) request.SetDelimiter("/");
    if (!wanted.marker.empty()) request.SetContinuationToken(wanted.marker);
    if (wanted.most > 0) request.SetMaxKeys(wanted.most);
    const auto listed = HAUL_TRY(Ask(&S3Client::ListObjectsV2, request));
    Page page{.marker = listed.GetIsTruncated() ? listed.GetNextContinuationToken() : ""};
    if (listed.GetName().empty() || (listed.GetIsTruncated() && page.marker.empty())) {
      return Amiss("the store's answer is no listing, or does not say how it goes on");
    }
    const auto path_of = [&](const std::string& key) {
      const bool is_encoded = listed.GetEncodingType() == model::EncodingType::url;
      return bucket + '/' + (is_encoded ? Aws::Utils::StringUtils::URLDecode(key.c_str()) : key);
    };
    for (const model::Object& object : listed.GetContents()) {
      page.objects.push_back(
          {.path = path_of(object.GetKey()), .state = StateOf(object.GetSize(), object)});
    }
    for (const model::CommonPrefix& folder : listed.GetCommonPrefixes()) {
      page.objects.push_back({.path = path_of(folder.GetPrefix()), .state = {.is_folder = true}});
    }
    return page;
  }

  Result<std::string> Put(const std::string& path, std::string_view bytes,
                          const Attributes& attributes) override {
    auto request = RequestFor<model::PutObjectRequest>(path);
    SetAttributes(attributes, request);
    SetBody(bytes, true, request);
    return TagOf(HAUL_TRY(Ask(&S3Client::PutObject, request)));
  }

  Result<std::string> BeginUpload(const Upload& upload) override {
    auto request = RequestFor<model::CreateMultipartUploadRequest>(upload.path);
    SetAttributes(upload.attributes, request);
    return HAUL_TRY(Ask(&S3Client::CreateMultipartUpload, request)).GetUploadId();
  }

  Result<std::string> PutPart(const Upload& upload, int number, std::string_view bytes) override {
    auto request = RequestFor<model::UploadPartRequest>(upload);
    request.SetPartNumber(number + 1);
    SetBody(bytes, !upload.is_read_back, request);
    return TagOf(HAUL_TRY(Ask(&S3Client::UploadPart, request)));
  }

  Result<std::string> Commit(const Upload& upload) override {
    model::CompletedMultipartUpload parts;
    for (int number = 0; const std::string& tag : upload.parts) {
      parts.AddParts(model::CompletedPart().WithPartNumber(++number).WithETag(tag));
    }
    auto request = RequestFor<model::CompleteMultipartUploadRequest>(upload);
    request.SetMultipartUpload(std::move(parts));
    const auto committed = Ask(&S3Client::CompleteMultipartUpload, request);
    if (committed) return TagOf(*committed);
    // The answer to an earlier try may have been lost.
    if (const Result<ObjectState> now = Head(upload.path); now && now->tag == TagOfWhole(upload)) {
      return now->tag;
    }
    return Fail(committed.error());
  }

  Result<> Abort(const Upload& upload) override {
    HAUL_TRY(Ask(&S3Client::AbortMultipartUpload,
                 RequestFor<model::AbortMultipartUploadRequest>(upload)));
    return {};
  }

  /// It asks for those of the whole bucket, since MinIO takes a prefix for a whole name.
  Result<std::vector<Upload>> ListUploads(const std::string& prefix) override {
    model::ListMultipartUploadsRequest request;
    request.SetBucket(ContainerOf(prefix));
    std::vector<Upload> uploads;
    while (true) {
      const auto listed = HAUL_TRY(Ask(&S3Client::ListMultipartUploads, request));
      for (const model::MultipartUpload& upload : listed.GetUploads()) {
        const std::string path = request.GetBucket() + '/' + upload.GetKey();
        if (path.starts_with(prefix)) uploads.push_back({.path = path, .id = upload.GetUploadId()});
      }
      const std::string& next = listed.GetNextUploadIdMarker();
      if (!listed.GetIsTruncated() || next == request.GetUploadIdMarker()) return uploads;
      request.WithKeyMarker(listed.GetNextKeyMarker()).SetUploadIdMarker(next);
    }
  }

  Result<std::string> Copy(const std::string& from, const ObjectState& state,
                           const std::string& to) override {
    if (state.size > account_.largest_single_copy) return CopyInParts(from, state, to);
    auto request = RequestFor<model::CopyObjectRequest>(to);
    request.WithCopySource(from).SetCopySourceIfMatch(state.tag);
    return TagOf(HAUL_TRY(Ask(&S3Client::CopyObject, request)).GetCopyObjectResultDetails());
  }

  Result<> Delete(const std::string& path) override {
    HAUL_TRY(Ask(&S3Client::DeleteObject, RequestFor<model::DeleteObjectRequest>(path)));
    return {};
  }

  [[nodiscard]] std::string MarkerOf(const std::string& folder) const override {
    return folder + '/';
  }

  Result<> CreateContainer(const std::string& /*name*/) override {
    return Fail({.fault = Fault::kNotFound,
                 .code = "UserErrorFileNotFound",
                 .message = "there is no such bucket",
                 .remedy = "haul does not create buckets."});
  }

 private:
  /// The MD5 of the parts' MD5s, and their number.
  static std::string TagOfWhole(const Upload& upload) {
    Md5 md5;
    for (std::string tag : upload.parts) {
      std::erase(tag, '"');
      const auto digest = Aws::Utils::HashingUtils::HexDecode(tag.substr(0, 32));
      md5.Add({reinterpret_cast<const char*>(digest.GetUnderlyingData()), digest.GetLength()});
    }
    return fmt::format("\"{:02x}-{}\"", fmt::join(md5.Finish(), ""), upload.parts.size());
  }

  Result<std::string> CopyInParts(const std::string& from, const ObjectState& state,
                                  const std::string& to) {
    Upload upload{.path = to, .attributes = state.attributes};
    upload.id = HAUL_TRY(BeginUpload(upload));
    const std::int64_t step = account_.largest_single_copy;
    upload.parts.resize(static_cast<std::size_t>((state.size + step - 1) / step));
    const auto copy_part = [&](std::size_t number) -> Result<> {
      const std::int64_t begin = static_cast<std::int64_t>(number) * step;
      auto request = RequestFor<model::UploadPartCopyRequest>(upload);
      request.WithCopySource(from).SetCopySourceIfMatch(state.tag);
      request.SetPartNumber(static_cast<int>(number) + 1);
      request.SetCopySourceRange(
          fmt::format("bytes={}-{}", begin, std::min(begin + step, state.size) - 1));
      const auto copied = HAUL_TRY(Ask(&S3Client::UploadPartCopy, request));
      upload.parts[number] = HAUL_TRY(TagOf(copied.GetCopyPartResult()));
      return {};
    };
    Result<std::string> tag =
        InParallel(upload.parts.size(), channel_.connections(), copy_part).and_then([&] {
          return Commit(upload);
        });
    if (!tag) std::ignore = Abort(upload);
    return tag;
  }

  /// Makes a request in its bucket's region, which it learns from the first refusal.
  template <typename Answer, typename Request>
  Result<Answer> Ask(Aws::Utils::Outcome<Answer, Aws::S3::S3Error> (S3Client::*call)(const Request&)
                         const,
                     const Request& request) {
    for (bool may_move = true;; may_move = false) {
      TakeTransportError();
      const auto [region, client] = ClientFor(request.GetBucket());
      auto outcome = (client->*call)(request);
      if (outcome.IsSuccess()) return outcome.GetResultWithOwnership();
      if (std::optional<Error> error = TakeTransportError()) return Fail(*std::move(error));
      const std::string named = RegionIn(outcome.GetError());
      if (!may_move || named.empty() || named == region) return Fail(ErrorOf(outcome.GetError()));
      const std::scoped_lock lock(mutex_);
      regions_[request.GetBucket()] = named;
    }
  }

  std::pair<std::string, const S3Client*> ClientFor(const std::string& bucket) {
    const std::scoped_lock lock(mutex_);
    const std::string& region = regions_.try_emplace(bucket, account_.region).first->second;
    std::unique_ptr<S3Client>& client = clients_[region];
    if (!client) client = NewClient(region);
    return {region, client.get()};
  }

  [[nodiscard]] std::unique_ptr<S3Client> NewClient(const std::string& region) const {
    Aws::S3::S3ClientConfiguration settings(
        Aws::Client::ClientConfigurationInitValues{.shouldDisableIMDS = true});
    settings.region = region;
    settings.endpointOverride = account_.address;
    settings.useVirtualAddressing = !account_.has_bucket_in_path;
    settings.appId = "haul";
    settings.retryStrategy = std::make_shared<Aws::Client::DefaultRetryStrategy>(0);
    // MD5 is the one checksum that every S3 server knows.
    settings.checksumConfig.requestChecksumCalculation =
        Aws::Client::RequestChecksumCalculation::WHEN_REQUIRED;
    settings.checksumConfig.responseChecksumValidation =
        Aws::Client::ResponseChecksumValidation::WHEN_REQUIRED;
    auto client = std::make_unique<S3Client>(
        Aws::Auth::AWSCredentials(account_.key_id, account_.key, account_.session_token), nullptr,
        settings);
    SendThrough(channel_, *client);
    return client;
  }

  const S3Account account_;
  const Channel channel_;
  std::mutex mutex_;
  std::map<std::string, std::string> regions_;                // By bucket.
  std::map<std::string, std::unique_ptr<S3Client>> clients_;  // By region.
};

}  // namespace

std::unique_ptr<ObjectService> ConnectToS3(const S3Account& account, const Channel& channel) {
  StartAwsSdk();
  return std::make_unique<S3Service>(account, channel);
}

}  // namespace haul
