// Text as bytes, and bytes as text.

#include <fmt/format.h>
#include <unicode/ucnv.h>
#include <unicode/unistr.h>

#include <charconv>
#include <utility>

#include "expr/content.h"
#include "flow/expression/patterned.h"
#include "flow/functions/table.h"

namespace haul::flow {
namespace {

using enum FlowType::Kind;
using icu::UnicodeString;
using Text = std::string_view;

/// As in Java, a character that it lacks becomes `?`, and a byte that it lacks U+FFFD.
class Charset {
 public:
  static Result<Charset> Compile(Text name) {
    // Java's UTF-16 is big-endian, after a byte order mark.
    const std::string known(EqualsIgnoringCase(name, "UTF-16") ? "UTF-16,version=2" : name);
    UErrorCode status = U_ZERO_ERROR;
    Charset charset;
    charset.converter_.adoptInstead(ucnv_open(known.c_str(), &status));
    if (U_FAILURE(status) != 0 || name.empty()) {
      return Mistake(fmt::format("there is no character set {}", Quote(name)),
                     "Write one like 'UTF-8', 'ISO-8859-1' or 'Windows-1252'.");
    }
    if (ucnv_getMaxCharSize(charset.converter_.getAlias()) == 1) {
      ucnv_setSubstString(charset.converter_.getAlias(), u"?", 1, &status);
    }
    return charset;
  }

  Octets Encode(Text text) {
    const UnicodeString wide = UnicodeString::fromUTF8(text);
    UConverter* converter = converter_.getAlias();
    const auto room = UCNV_GET_MAX_BYTES_FOR_STRING(wide.length(), ucnv_getMaxCharSize(converter));
    UErrorCode status = U_ZERO_ERROR;
    std::string bytes(static_cast<std::size_t>(room), '\0');
    bytes.resize(static_cast<std::size_t>(wide.extract(bytes.data(), room, converter, status)));
    return {std::move(bytes)};
  }

  std::string Decode(Text bytes) {
    UErrorCode status = U_ZERO_ERROR;
    return UnicodeString(bytes.data(), static_cast<std::int32_t>(bytes.size()),
                         converter_.getAlias(), status)
        .toUTF8String<std::string>();
  }

 private:
  icu::LocalUConverterPointer converter_;
};

Result<Term> Encode(FunctionCall& call) {
  HAUL_TRY(TryCompiling<Charset>(call[1]));
  return call.Native([memo = Memo<Charset>()](Text text, Text name) mutable -> Result<Octets> {
    return HAUL_TRY(memo.Of(name))->Encode(text);
  });
}

Result<Term> Decode(FunctionCall& call) {
  HAUL_TRY(TryCompiling<Charset>(call[1]));
  return call.Native(
      [memo = Memo<Charset>()](const Octets& in, Text name) mutable -> Result<std::string> {
        return HAUL_TRY(memo.Of(name))->Decode(in.bytes);
      });
}

/// Reads the first argument, and counts it if it is malformed.
Result<Term> ReadBytes(FunctionCall& call, std::optional<Octets> (*read)(Text)) {
  const KernelUse use{.name = call.name(),
                      .counter = call.binder().rule().CounterIn(call.environment())};
  return CallKernel(call.environment(), use, {call[0]}, read);
}

std::optional<Octets> Unbase64(Text text) {
  return DecodeBase64(text).transform([](std::string bytes) { return Octets{std::move(bytes)}; });
}

std::optional<Octets> Unhex(Text text) {
  Octets octets;
  while (!text.empty()) {
    const char* end = text.data() + 2 - text.size() % 2;
    unsigned char byte = 0;
    if (std::from_chars(text.data(), end, byte, 16).ptr != end) return std::nullopt;
    octets.bytes += static_cast<char>(byte);
    text.remove_prefix(2 - text.size() % 2);
  }
  return octets;
}

std::string Hex(const Octets& in) {
  constexpr Text kDigits = "0123456789abcdef";
  std::string text(2 * in.bytes.size(), '\0');
  for (std::size_t i = 0; i < in.bytes.size(); ++i) {
    const auto byte = static_cast<unsigned char>(in.bytes[i]);
    text[2 * i] = kDigits[byte / 16];
    text[2 * i + 1] = kDigits[byte % 16];
  }
  return text;
}

std::string Character(std::int64_t code) {
  if (code < 0) return {};
  return UnicodeString(static_cast<char16_t>(code % 256)).toUTF8String<std::string>();
}

}  // namespace

void AddEncodings(FunctionTable& table) {
  table.Add("encode", "string, string = 'UTF-8'", Encode);
  table.Add("decode", "binary, string = 'UTF-8'", Decode);
  table.Add("toBase64", "string, string = 'UTF-8'", [](FunctionCall& call) -> Result<Term> {
    const Term bytes = HAUL_TRY(Encode(call));
    return Fill(call.environment(), {.kind = kString}, "to_base64({0})", {bytes});
  });
  table.Add("fromBase64", "string, string = 'UTF-8'", [](FunctionCall& call) -> Result<Term> {
    call.arguments()[0] = HAUL_TRY(ReadBytes(call, Unbase64));
    return Decode(call);
  });
  table.AddNative("hex", "binary", Hex);
  table.Add("unhex", "string", [](FunctionCall& call) { return ReadBytes(call, Unhex); });
  table.AddSql("ascii", "string", kInteger, "ascii({0})");
  table.AddNative("char", "long", Character);
}

}  // namespace haul::flow
