// However a decoded stream is read, it gives the same bytes, and is not decoded over and over.

#include "store/decoded_content.h"

#include <atomic>
#include <thread>

#include "base/testing.h"
#include "store/compression.h"

namespace haul {
namespace {

constexpr std::int64_t kMebibyte = 1 << 20;

class DecodedStream : public testing::Test {
 protected:
  DecodedStream() {
    std::string stored = StreamHeader(Codec::kGzip);
    Digest digest;
    for (int piece = 0; piece < 100; ++piece) {
      const std::string line = dice.Text(40, {"a", "b", "c"}) + std::to_string(piece);
      std::string text;
      while (text.size() < 120'000) text += line;
      stored += View(Must(CompressPiece(text, Codec::kGzip, false)));
      digest += Digest::Of(text);
      plain += text;
    }
    content = Must(Decoded(ContentOf(stored + Must(StreamFooter(Codec::kGzip, digest))), [this] {
      ++passes;
      return NewDecompressor(Codec::kGzip);
    }));
  }

  void ExpectRange(std::int64_t offset, std::size_t size) const {
    Buffer read;
    std::ignore = Must(content->AppendTo(read, offset, size));
    const std::size_t start = std::min(static_cast<std::size_t>(offset), plain.size());
    EXPECT_TRUE(View(read) == std::string_view(plain).substr(start, size)) << offset;
  }

  Dice dice{1};
  std::string plain;
  std::atomic<int> passes = 0;
  SharedContent content;
};

TEST_F(DecodedStream, KnowsItsSizeOnceItHasEnded) {
  EXPECT_FALSE(content->extent().is_exact);
  EXPECT_EQ(Must(content->Measure()), std::ssize(plain));
  EXPECT_TRUE(content->extent().is_exact);
  EXPECT_EQ(passes, 1);
}

TEST_F(DecodedStream, ThreadsMayReadInAnyOrder) {
  std::vector<std::jthread> threads;
  for (std::uint64_t seed = 0; seed < 3; ++seed) {
    threads.emplace_back([this, own = Dice(seed)] mutable {
      for (int trial = 0; trial < 10; ++trial) {
        ExpectRange(static_cast<std::int64_t>(own.Below(plain.size() + kMebibyte)),
                    own.Below(2 * kMebibyte));
      }
    });
  }
}

TEST_F(DecodedStream, AReaderThatStaysFarBehindCostsOneMorePass) {
  for (std::int64_t offset = 0; offset < std::ssize(plain); offset += kMebibyte) {
    ExpectRange(offset, kMebibyte);
    if (offset >= 6 * kMebibyte) ExpectRange(offset - 6 * kMebibyte, kMebibyte);
  }
  EXPECT_EQ(passes, 2);
}

}  // namespace
}  // namespace haul
