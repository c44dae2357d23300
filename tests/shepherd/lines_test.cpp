#include "shepherd/step/lines.h"

#include <gtest/gtest.h>

namespace berth {
namespace {

TEST(Lines, ALineIsHeldUntilItsEndComes) {
    Lines lines{"", true};
    EXPECT_EQ(lines.add("on"), "");
    EXPECT_EQ(lines.add("e\ntwo\nthr"), "one\ntwo\n");
    EXPECT_EQ(lines.finish(), "thr");
}

TEST(Lines, EachGetsOneLabelHoweverItIsCut) {
    const std::string text = "one\n\ntwo\nthree";
    for (const bool holds_back : {false, true}) {
        for (std::size_t size = 1; size <= text.size(); ++size) {
            Lines lines{"7: ", holds_back};
            std::string out;
            for (std::size_t at = 0; at < text.size(); at += size) out += lines.add(text.substr(at, size));
            EXPECT_EQ(out + lines.finish(), "7: one\n7: \n7: two\n7: three\n");
        }
    }
}

TEST(Lines, OneWithoutEndIsNotHeldWithoutBound) {
    Lines lines{"", true};
    EXPECT_EQ(lines.add(std::string(Lines::longest - 1, 'x')), "");
    EXPECT_EQ(lines.add("x").size(), Lines::longest);
    EXPECT_EQ(lines.finish(), "");
}

}  // namespace
}  // namespace berth
