#include "net/url.h"

#include <curl/curl.h>
#include <fmt/format.h>

#include <memory>

#include "base/text.h"

namespace haul {
namespace {

std::unexpected<Error> BadUrl(std::string_view reason) {
  return Fail({.fault = Fault::kBadDefinition,
               .code = "BadRequest",
               .message = fmt::format("the URL is not valid: {}", reason),
               .remedy = "It must be of the form https://host/path."});
}

std::string Escaped(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    escaped += c == ' ' || byte >= 0x80 ? fmt::format("%{:02X}", byte) : std::string(1, c);
  }
  return escaped;
}

/// Empty if the URL has no such part.
std::string PartOf(const CURLU* url, CURLUPart part, unsigned flags = 0) {
  char* text = nullptr;
  curl_url_get(url, part, &text, flags);
  const std::unique_ptr<char, decltype(&curl_free)> owner(text, curl_free);
  return text == nullptr ? "" : text;
}

}  // namespace

Result<Url> Url::Parse(std::string_view text) { return Resolve("", text); }

Result<Url> Url::Follow(std::string_view location) const { return Resolve(text_, location); }

Result<Url> Url::Resolve(const std::string& base, std::string_view reference) {
  if (reference.contains('\0')) return BadUrl("it holds a null character");
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> parts(curl_url(), curl_url_cleanup);
  if (!base.empty()) curl_url_set(parts.get(), CURLUPART_URL, base.c_str(), 0);
  const CURLUcode code =
      curl_url_set(parts.get(), CURLUPART_URL, Escaped(Trim(reference)).c_str(), 0);
  if (code != CURLUE_OK) return BadUrl(curl_url_strerror(code));
  const std::string scheme = PartOf(parts.get(), CURLUPART_SCHEME);
  if (scheme != "http" && scheme != "https") return BadUrl("it is neither http nor https");
  const std::string port = PartOf(parts.get(), CURLUPART_PORT, CURLU_NO_DEFAULT_PORT);
  Url url;
  url.text_ = PartOf(parts.get(), CURLUPART_URL);
  url.host_ = ToLower(PartOf(parts.get(), CURLUPART_HOST));
  url.origin_ = fmt::format("{}://{}{}{}", scheme, url.host_, port.empty() ? "" : ":", port);
  url.path_ = PartOf(parts.get(), CURLUPART_PATH);
  return url;
}

}  // namespace haul
