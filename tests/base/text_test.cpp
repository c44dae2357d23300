#include "base/text.h"

#include <gmock/gmock.h>

namespace berth {
namespace {

using testing::ElementsAre;

TEST(Text, SplitKeepsEmptyPiecesAndAListDropsThem) {
    EXPECT_THAT(split("a,,b,", ','), ElementsAre("a", "", "b", ""));
    EXPECT_THAT(split("", ','), ElementsAre());
    EXPECT_THAT(split_list(" a,, b ,"), ElementsAre("a", "b"));
}

TEST(Text, ANumberMustBeTheWholeTextAndFit) {
    EXPECT_EQ(parse_number<int>("-12"), -12);
    EXPECT_EQ(parse_number<int>("ff", 16), 255);
    EXPECT_EQ(parse_number<int>("12x"), std::nullopt);
    EXPECT_EQ(parse_number<int>(""), std::nullopt);
    EXPECT_EQ(parse_number<std::uint8_t>("256"), std::nullopt);
}

TEST(Text, PrintableTextCannotDriveATerminal) {
    EXPECT_EQ(printable("a\nb\x1b[2J\x7f"), "a?b?[2J?");
    EXPECT_EQ(printable("\xc2\x9b and \x9b"), "? and ?");
    EXPECT_EQ(printable("größe 实验 🚀"), "größe 实验 🚀");
}

TEST(Text, NearestFindsAMisspellingAndNothingElse) {
    const std::vector<std::string> words{"comp", "short", "skylake", "K80"};
    EXPECT_EQ(nearest("shrot", words), "short");
    EXPECT_EQ(nearest("skylak", words), "skylake");
    EXPECT_EQ(nearest("k80", words), "K80");
    EXPECT_EQ(nearest("nosuch", words), std::nullopt);
}

TEST(Text, AWordMayAbbreviateAnyOfSeveralKeywords) {
    EXPECT_TRUE(abbreviates("super", "Administrator|SuperUser", 2));
    EXPECT_FALSE(abbreviates("s", "Administrator|SuperUser", 2));
    EXPECT_FALSE(abbreviates("user", "Administrator|SuperUser", 2));
}

}  // namespace
}  // namespace berth
