#include "format/parquet/pack_text.h"

#include <cstdint>
#include <cstring>

// Highway includes this file again for each kind of processor.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "format/parquet/pack_text.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace haul::pq::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

void Pack(std::span<const std::string_view> texts, char* to, std::string_view* copies) {
  constexpr hn::CappedTag<std::uint8_t, 64> kBytes;
  for (const std::string_view text : texts) {
    // A masked load has no branch on the length, on which memcpy would often guess wrong.
    if (HWY_MEM_OPS_MIGHT_FAULT == 0 && text.size() <= hn::Lanes(kBytes)) {
      const auto bytes =
          hn::LoadN(kBytes, reinterpret_cast<const std::uint8_t*>(text.data()), text.size());
      hn::StoreU(bytes, kBytes, reinterpret_cast<std::uint8_t*>(to));
    } else if (!text.empty()) {
      std::memcpy(to, text.data(), text.size());
    }
    *copies++ = {to, text.size()};
    to += text.size();
  }
}

}  // namespace
}  // namespace haul::pq::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace haul::pq {

HWY_EXPORT(Pack);

void PackTexts(std::span<const std::string_view> texts, char* to, std::string_view* copies) {
  HWY_DYNAMIC_DISPATCH(Pack)(texts, to, copies);
}

}  // namespace haul::pq
#endif
