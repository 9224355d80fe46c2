#include "store/encoding.h"

#include <fmt/format.h>
#include <unicode/ucnv.h>
#include <unicode/unistr.h>

#include <array>

#include "base/text.h"
#include "store/decoded_content.h"

namespace haul {
namespace {

/// Where ADF, as .NET does, means something else by a name than ICU.
constexpr auto kConverters = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"UTF-8", "UTF-8"},
    {"UTF-8 without BOM", "UTF-8"},
    {"UTF-16", "UTF-16LE"},
    {"UTF-32", "UTF-32LE"},
    {"GB2312", "windows-936"},
    {"EUC-KR", "windows-949"},
});

/// An ICU converter that stops at what it cannot convert. Null if there is none of that name.
icu::LocalUConverterPointer OpenConverter(const std::string& name) {
  UErrorCode status = U_ZERO_ERROR;
  icu::LocalUConverterPointer converter(ucnv_open(name.c_str(), &status));
  ucnv_setToUCallBack(converter.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr,
                      &status);
  ucnv_setFromUCallBack(converter.getAlias(), UCNV_FROM_U_CALLBACK_STOP, nullptr, nullptr, nullptr,
                        &status);
  return converter;
}

class Transcoder {
 public:
  Transcoder(const std::string& from, const std::string& to)
      : from_(OpenConverter(from)), to_(OpenConverter(to)) {}
  Transcoder(const Transcoder&) = delete;
  Transcoder& operator=(const Transcoder&) = delete;
  ~Transcoder() = default;

  /// As Decoder::Decode(). False at something that cannot be converted.
  bool Convert(std::string_view& in, std::span<char>& out, bool is_last) {
    const char* from = in.data();
    char* to = out.data();
    UErrorCode status = U_ZERO_ERROR;
    ucnv_convertEx(to_.getAlias(), from_.getAlias(), &to, to + out.size(), &from, from + in.size(),
                   pivot_.begin(), &pivot_start_, &pivot_end_, pivot_.end(), 0, is_last ? 1 : 0,
                   &status);
    in = {from, in.end()};
    out = out.subspan(static_cast<std::size_t>(to - out.data()));
    return status <= U_ZERO_ERROR || status == U_BUFFER_OVERFLOW_ERROR;
  }

  /// The character that Convert() could not write; empty if it could not read one.
  [[nodiscard]] std::string Unwritten() const {
    std::array<UChar, 32> units{};
    auto count = static_cast<std::int8_t>(units.size());
    UErrorCode status = U_ZERO_ERROR;
    ucnv_getInvalidUChars(to_.getAlias(), units.data(), &count, &status);
    return icu::UnicodeString(units.data(), count).toUTF8String<std::string>();
  }

 private:
  icu::LocalUConverterPointer from_;
  icu::LocalUConverterPointer to_;
  std::array<UChar, 4096> pivot_{};
  UChar* pivot_start_ = pivot_.data();
  UChar* pivot_end_ = pivot_.data();
};

class TextDecoder final : public Decoder {
 public:
  explicit TextDecoder(const Encoding& encoding)
      : name_(encoding.name), transcoder_(encoding.converter, "UTF-8") {}

  Result<> Decode(std::string_view& in, std::span<char>& out) override {
    const std::size_t before = in.size();
    const bool is_valid = transcoder_.Convert(in, out, in.empty());
    position_ += before - in.size();
    if (is_valid) return {};
    return Fail({.fault = Fault::kBadData,
                 .code = "UserErrorInvalidEncoding",
                 .message = fmt::format("the text at byte {} is not {}", position_, name_),
                 .remedy = "The file is cut off, or has another encoding than encodingName says."});
  }

  Result<> Finish() override { return {}; }

 private:
  std::string name_;
  Transcoder transcoder_;
  std::size_t position_ = 0;
};

}  // namespace

Result<Encoding> Encoding::From(const Node& name) {
  const std::string text = HAUL_TRY(name.TextOr(""));
  if (text.empty()) return Encoding();
  Encoding encoding{.name = text, .converter = text};
  for (const auto& [known, converter] : kConverters) {
    if (EqualsIgnoringCase(text, known)) encoding.converter = converter;
  }
  if (OpenConverter(encoding.converter).isNull() != 0) {
    return name.Unsupported(fmt::format("haul knows no encoding {}", Quote(text)),
                            "Write it like UTF-16, WINDOWS-1252 or ISO-8859-1.");
  }
  const std::string lower = ToLower(text);
  encoding.writes_mark = lower.starts_with("utf-16") || lower.starts_with("utf-32");
  return encoding;
}

Result<SharedContent> Encoding::Decode(SharedContent stored) const {
  std::array<char, 4> start{};
  const auto size = static_cast<std::int32_t>(HAUL_TRY(stored->Read(0, start)));
  UErrorCode status = U_ZERO_ERROR;
  const char* marked = ucnv_detectUnicodeSignature(start.data(), size, nullptr, &status);
  // The other marks, such as UTF-7's, are also ordinary text.
  const bool has_mark = marked != nullptr && std::string_view(marked).starts_with("UTF-") &&
                        std::string_view("831").contains(marked[4]);
  const Encoding actual = has_mark ? Encoding{.name = marked, .converter = marked} : *this;
  if (actual.is_utf8()) return stored;
  return Decoded(std::move(stored), [actual] { return std::make_unique<TextDecoder>(actual); });
}

Result<Buffer> Encoding::Encode(std::string_view utf8) const {
  Transcoder transcoder("UTF-8", converter);
  Buffer encoded;
  for (std::span<char> out; out.empty();) {
    const std::size_t room = utf8.size() + kPadding;
    out = {encoded.Room(room), room};
    if (!transcoder.Convert(utf8, out, true)) {
      const std::string character = transcoder.Unwritten();
      return Fail({.fault = Fault::kBadData,
                   .code = "UserErrorInvalidEncoding",
                   .message = character.empty()
                                  ? "a value is not valid Unicode"
                                  : fmt::format("{} has no character {}", name, Quote(character)),
                   .remedy = "Set the sink's encodingName to UTF-8."});
    }
    encoded.SetEnd(out.data());
  }
  return encoded;
}

}  // namespace haul
