// Digests. ADF hashes its values' bytes end to end: text as UTF-8, and numbers, booleans and dates
// as Spark holds them in memory. That gives all five digests of Microsoft's examples.

#include <fmt/format.h>
#include <isa-l/crc.h>
#include <openssl/core_names.h>
#include <openssl/evp.h>

#include <array>
#include <bit>
#include <memory>
#include <ranges>
#include <utility>

#include "flow/functions/table.h"

namespace haul::flow {
namespace {

using enum FlowType::Kind;
using Text = std::string_view;

class Digester {
 public:
  /// `name` is OpenSSL's.
  static Result<Digester> Compile(Text name) {
    Digester digester;
    digester.algorithm_.reset(EVP_MD_fetch(nullptr, std::string(name).c_str(), nullptr));
    if (digester.algorithm_) return digester;
    return Mistake(fmt::format("this system's OpenSSL has no {}", name), {}, Fault::kUnsupported);
  }

  /// Only BLAKE2 heeds `size`.
  Result<Octets> Of(Text bytes, std::size_t size) {
    const std::array sized{OSSL_PARAM_construct_size_t(OSSL_DIGEST_PARAM_SIZE, &size),
                           OSSL_PARAM_construct_end()};
    std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
    if (EVP_DigestInit_ex2(state_.get(), algorithm_.get(), sized.data()) == 0 ||
        EVP_DigestUpdate(state_.get(), bytes.data(), bytes.size()) == 0 ||
        EVP_DigestFinal_ex(state_.get(), digest.data(), nullptr) == 0) {
      return Mistake("OpenSSL could not compute a digest", {}, Fault::kInternal);
    }
    return Octets{{digest.data(), digest.data() + size}};
  }

 private:
  std::unique_ptr<EVP_MD, decltype(&EVP_MD_free)> algorithm_{nullptr, EVP_MD_free};
  std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> state_{EVP_MD_CTX_new(), EVP_MD_CTX_free};
};

template <typename T>
Octets InMemory(T value) {
  static_assert(std::endian::native == std::endian::little);
  const auto bytes = std::bit_cast<std::array<char, sizeof value>>(value);
  return {{bytes.begin(), bytes.end()}};
}

Result<Term> BytesOf(const FunctionCall& call, const Term& value) {
  const auto native = [&](auto function) {
    return CallKernel(call.environment(), {.name = "in_memory"}, {value}, function);
  };
  const FlowType& type = value.type;
  if (type.is_integral()) {
    return WithIntegral(type, [&]<typename T>(T) { return native(InMemory<T>); });
  }
  if (type.is(kBoolean)) return native(InMemory<bool>);
  if (type.is(kFloat)) return native(InMemory<float>);
  if (type.is(kDouble)) return native(InMemory<double>);
  if (type.is(kTimestamp)) return native(InMemory<java::Instant>);
  if (type.is(kDate)) {
    return native([](java::Day day) {
      return InMemory(static_cast<std::int32_t>(day.time_since_epoch().count()));
    });
  }
  if (!type.is(kDecimal) && !type.is_nested()) return call.binder().To(value, {.kind = kBinary});
  // No example shows what ADF makes of these.
  call.environment().Note(
      {.step = call.scope().StepName(), .function = call.name(), .place = call.syntax().place});
  return call.binder().To(HAUL_TRY(call.binder().To(value, {.kind = kString})), {.kind = kBinary});
}

/// The bytes to hash, of the arguments from `first` on. A NULL has none.
Result<Term> Message(FunctionCall& call, std::size_t first) {
  Terms parts;
  for (const Term& value : call.arguments() | std::views::drop(first)) {
    parts.push_back(HAUL_TRY(BytesOf(call, value)));
  }
  return CallKernel(call.environment(), {.name = "join_bytes"}, {ListOf(parts, {.kind = kBinary})},
                    [](const std::vector<Octets>& each) {
                      Octets joined;
                      for (const Octets& part : each) joined.bytes += part.bytes;
                      return joined;
                    });
}

Result<Term> Digest(FunctionCall& call, std::size_t first, const std::string& algorithm, int bits) {
  const Term message = HAUL_TRY(Message(call, first));
  return CallKernel(call.environment(), {.name = "digest"},
                    {message, Term::Text(algorithm), Term::Integer(bits / 8)},
                    [memo = Memo<Digester>()](const Octets& in, Text name,
                                              std::int32_t size) mutable -> Result<Octets> {
                      return HAUL_TRY(memo.Of(name))->Of(in.bytes, static_cast<std::size_t>(size));
                    });
}

Result<Term> Sha2(FunctionCall& call) {
  int bits = HAUL_TRY(call.Constant(0)).value_or(0).get<int>();
  if (bits == 0) bits = 256;
  if (bits != 224 && bits != 256 && bits != 384 && bits != 512) {
    return Mistake(fmt::format("sha2 has 224, 256, 384 or 512 bits, not {}", bits));
  }
  return Digest(call, 1, fmt::format("SHA{}", bits), bits);
}

Result<Term> Blake2b(FunctionCall& call) {
  const int bits = HAUL_TRY(call.Constant(0)).value_or(512).get<int>();
  if (bits < 8 || bits > 512 || bits % 8 != 0) {
    return Mistake(fmt::format("blake2b has a multiple of 8 bits, up to 512, not {}", bits));
  }
  return Digest(call, 1, "BLAKE2B-512", bits);
}

FunctionEntry::Binding InHex(FunctionEntry::Binding digest) {
  return [digest = std::move(digest)](FunctionCall& call) -> Result<Term> {
    const Term bytes = HAUL_TRY(digest(call));
    return call.binder().Apply("hex", call.syntax(), {bytes});
  };
}

Result<Term> Crc32(FunctionCall& call) {
  const Term message = HAUL_TRY(Message(call, 0));
  return CallKernel(call.environment(), {.name = "crc32"}, {message}, [](const Octets& in) {
    const auto* bytes = reinterpret_cast<const unsigned char*>(in.bytes.data());
    return std::int64_t{crc32_gzip_refl(0, bytes, in.bytes.size())};
  });
}

}  // namespace

void AddHashes(FunctionTable& table) {
  table.Add("md5", "open...",
            InHex([](FunctionCall& call) { return Digest(call, 0, "MD5", 128); }));
  table.Add("sha1", "open...",
            InHex([](FunctionCall& call) { return Digest(call, 0, "SHA1", 160); }));
  table.Add("sha2", "integer, open...", InHex(Sha2));
  table.Add("blake2b", "integer, open...", InHex(Blake2b));
  table.Add("blake2bBinary", "integer, open...", Blake2b);
  table.Add("crc32", "open...", Crc32);
  table.Add("uuid", "", [](FunctionCall&) {
    return Term{.sql = "CAST(uuid() AS VARCHAR)", .type = {.kind = kString}};
  });
}

}  // namespace haul::flow
