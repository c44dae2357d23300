#include "syntax/constraint.h"

#include <gmock/gmock.h>

#include "base/text.h"

namespace berth {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

bool passes(std::string_view constraint, std::string_view features) {
    return parse_constraint(constraint).value().each.passes(split_list(features));
}

TEST(Constraint, JoinsFeatures) {
    EXPECT_TRUE(passes("", ""));
    EXPECT_TRUE(passes("a&b", "b,a"));
    EXPECT_FALSE(passes("a,b", "a"));
    EXPECT_TRUE(passes("a|V100-16G", "V100-16G"));
    EXPECT_TRUE(passes("(a&b)|(c&d)", "a,b"));
    EXPECT_FALSE(passes("(a&b)|(c&d)", "a,d"));
}

TEST(Constraint, ReadsFromTheLeftAsSlurmDoes) {
    EXPECT_FALSE(passes("a|b&c", "a"));
    EXPECT_TRUE(passes("a&b|c", "c"));
}

TEST(Constraint, BracketsHoldAlternatives) {
    const Constraint constraint = parse_constraint("[r1|(r2&ib)]&gpu").value();
    ASSERT_EQ(constraint.alternatives.size(), 2);
    EXPECT_TRUE(constraint.alternatives[1].passes(split_list("r2,ib")));
    EXPECT_FALSE(constraint.alternatives[1].passes(split_list("r2")));
    EXPECT_FALSE(constraint.each.passes(split_list("r1")));
    EXPECT_THAT(constraint.features, ElementsAre("r1", "r2", "ib", "gpu"));
}

TEST(Constraint, AnOrBesideBracketsWidensEachAlternative) {
    for (const char* text : {"[a|b]|c", "c|[a|b]"}) {
        const Constraint constraint = parse_constraint(text).value();
        EXPECT_TRUE(constraint.each.passes(split_list("a")));
        EXPECT_TRUE(constraint.alternatives[0].passes(split_list("c")));
        EXPECT_FALSE(constraint.alternatives[0].passes(split_list("b")));
    }
}

TEST(Constraint, CountsAreQuotasThatLeaveOtherNodesOpen) {
    for (const char* text : {"[(a&b)*2&c*1]", "(a&b)*2&c*1"}) {
        const Constraint constraint = parse_constraint(text).value();
        ASSERT_EQ(constraint.quotas.size(), 2);
        EXPECT_EQ(constraint.quotas[0].nodes, 2);
        EXPECT_FALSE(constraint.quotas[0].test.passes(split_list("a")));
        EXPECT_TRUE(constraint.each.passes({}));
    }
}

TEST(Constraint, RefusesWhatIsMalformed) {
    for (const char* text : {"(a", "[a|b", "a*0", "a*", "a b", "&a", "a&&b", "()", "[]", "[", "a)", "[a&b]", "[a*1&b]",
                             "[a*1|b*1]", "a*1|b", "[a|b]&[c|d]", "[[a]]", "(a*2)"}) {
        EXPECT_FALSE(parse_constraint(text)) << text;
    }
}

TEST(Constraint, RefusesWhatIsTooDeepOrTooLong) {
    EXPECT_TRUE(parse_constraint(std::string(32, '(') + "a" + std::string(32, ')')));
    EXPECT_THAT(parse_constraint(std::string(8000, '(')).error().message, HasSubstr("32"));
    std::string alternating = "a";
    for (int i = 0; i < 100; ++i) alternating += "&b|c";
    EXPECT_THAT(parse_constraint(alternating).error().message, HasSubstr("32"));
    EXPECT_THAT(parse_constraint(std::string(8193, 'a')).error().message, HasSubstr("8192"));
}

}  // namespace
}  // namespace berth
