#include "store/path.h"

#include "base/testing.h"

namespace haul {
namespace {

TEST(Path, IsCleanedOfEitherSlash) {
  EXPECT_EQ(Must(CleanPath("/in\\2026//./a.csv/")), "in/2026/a.csv");
  EXPECT_FALSE(CleanPath("in\\..\\..\\etc"));
}

TEST(Path, HasOneExtensionAtMost) {
  EXPECT_EQ(WithoutExtension("a.b/c.tar.gz"), "a.b/c.tar");
  EXPECT_EQ(WithoutExtension("a.b/c"), "a.b/c");
  EXPECT_EQ(WithoutExtension("a/.hidden"), "a/.hidden");
}

TEST(Wildcard, AQuestionMarkIsOneCharacterOrNone) {
  EXPECT_TRUE(MatchesWildcard("ab", "a?b", false));
  EXPECT_TRUE(MatchesWildcard("aéb", "a?b", false));
  EXPECT_FALSE(MatchesWildcard("axyb", "a?b", false));
}

TEST(Wildcard, ACaretEscapes) {
  EXPECT_TRUE(MatchesWildcard("a*^", "a^*^^", false));
  EXPECT_FALSE(MatchesWildcard("ab", "a^*", false));
}

TEST(Wildcard, CaseCountsUnlessIgnored) {
  EXPECT_FALSE(MatchesWildcard("A.CSV", "*.csv", false));
  EXPECT_TRUE(MatchesWildcard("A.CSV", "*.csv", true));
}

}  // namespace
}  // namespace haul
