#include <map>

#include "format/parquet/bit_runs.h"
#include "format/parquet/dictionary.h"
#include "format/parquet/pack_text.h"
#include "format/testing.h"

namespace haul::pq {
namespace {

/// Decodes runs a bit at a time, as Parquet's specification describes them.
std::vector<std::uint16_t> DecodeRuns(std::string_view bytes, std::size_t width) {
  std::size_t at = 0;
  const auto take_bits = [&](std::size_t count) {
    std::size_t value = 0;
    for (std::size_t i = 0; i < count; ++i, ++at) {
      value |= static_cast<std::size_t>((bytes.at(at / 8) >> (at % 8)) & 1) << i;
    }
    return value;
  };
  std::vector<std::uint16_t> values;
  while (at < 8 * bytes.size()) {
    std::size_t header = 0;
    for (std::size_t shift = 0, goes_on = 1; goes_on != 0; shift += 7, goes_on = take_bits(1)) {
      header |= take_bits(7) << shift;
    }
    if (header % 2 == 0) {
      values.insert(values.end(), header / 2,
                    static_cast<std::uint16_t>(take_bits((width + 7) / 8 * 8)));
    }
    for (std::size_t i = 0; header % 2 == 1 && i < header / 2 * 8; ++i) {
      values.push_back(static_cast<std::uint16_t>(take_bits(width)));
    }
  }
  return values;
}

TEST(BitRuns, DecodeToTheSameValues) {
  Dice dice(1);
  for (int trial = 0; trial < 1000; ++trial) {
    const std::size_t width = 1 + dice.Below(16);
    std::vector<std::uint16_t> values;
    for (std::size_t runs = dice.Below(60); runs > 0; --runs) {
      values.insert(values.end(), dice.Below(8) == 0 ? dice.Below(200) : 1,
                    static_cast<std::uint16_t>(dice.Below(1UZ << width)));
    }
    Buffer encoded;
    if (width == 1) {
      AppendRuns(std::vector<std::uint8_t>(values.begin(), values.end()), encoded);
    } else {
      AppendRuns(values, static_cast<int>(width), encoded);
    }
    std::vector<std::uint16_t> decoded = DecodeRuns(View(encoded), width);
    ASSERT_LT(decoded.size() - values.size(), 8U);  // The last group is filled up.
    decoded.resize(values.size());
    ASSERT_EQ(decoded, values);
  }
}

template <typename Value>
void ExpectNumbersOfAMap(const std::vector<Value>& values) {
  Dictionary<Value> dictionary;
  std::vector<std::uint16_t> numbers(values.size());
  dictionary.Encode(values, numbers.data());
  std::map<Value, std::size_t> plain;
  for (std::size_t i = 0; i < values.size(); ++i) {
    ASSERT_EQ(numbers[i], plain.emplace(values[i], plain.size()).first->second);
    ASSERT_EQ(dictionary[numbers[i]], values[i]);
  }
}

TEST(Dictionary, NumbersWordsAsAMapDoes) {
  Dice dice(2);
  for (const std::uint64_t stride : {1UL, 100UL, 1UL << 20, 1UL << 48, dice.Bits()}) {
    std::vector<std::uint64_t> words(20'000);
    for (std::uint64_t& word : words) word = dice.Below(9000) * stride - 5;
    ExpectNumbersOfAMap(words);
  }
}

std::vector<std::string_view> PiecesOf(const Buffer& text, Dice& dice) {
  std::vector<std::string_view> pieces(5000);
  for (std::string_view& piece : pieces) {
    piece = View(text).substr(dice.Below(text.size()), dice.Below(dice.Below(4) == 0 ? 150 : 20));
  }
  return pieces;
}

TEST(Dictionary, NumbersTextsAsAMapDoes) {
  Dice dice(3);
  ExpectNumbersOfAMap(
      PiecesOf(BufferOf("a" + dice.Text(300, {"a", "aaaaaaaa", "b", std::string(1, '\0')})), dice));
}

TEST(PackTexts, CopiesSideBySide) {
  OnEveryTarget([] {
    Dice dice(4);
    const Buffer text = BufferOf("a" + dice.Text(1000, {"a", "b", "c"}));
    const std::vector<std::string_view> texts = PiecesOf(text, dice);
    std::string joined;
    for (const std::string_view piece : texts) joined += piece;
    Buffer packed;
    std::vector<std::string_view> copies(texts.size());
    PackTexts(texts, packed.Resize(joined.size()), copies.data());
    EXPECT_EQ(copies, texts);
    EXPECT_EQ(View(packed), joined);
  });
}

}  // namespace
}  // namespace haul::pq
