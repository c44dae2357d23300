#include "syntax/index_set.h"

#include <algorithm>
#include <random>
#include <set>

#include <gmock/gmock.h>

#include "syntax/array.h"

namespace berth {
namespace {

using Members = std::set<std::uint32_t>;

IndexSet set_of(std::string_view text) { return IndexSet::parse(text).value(); }

Members members_of(const IndexSet& set) {
    const auto list = set.to_vector();
    EXPECT_TRUE(std::ranges::is_sorted(list));
    EXPECT_EQ(list.size(), set.size());
    return {list.begin(), list.end()};
}

/// A few overlapping strides, both as a set and one by one.
std::pair<IndexSet, Members> random_set(std::mt19937& random) {
    std::string text;
    Members members;
    for (auto runs = random() % 4; runs > 0; --runs) {
        const std::uint32_t first = random() % 60;
        const std::uint32_t last = first + random() % 40;
        const std::uint32_t step = 1 + random() % 6;
        text += std::to_string(first) + "-" + std::to_string(last) + ":" + std::to_string(step) + ",";
        for (std::uint32_t index = first; index <= last; index += step) members.insert(index);
    }
    return {set_of(text), members};
}

TEST(IndexSet, PrintsAsSlurmDoes) {
    EXPECT_EQ(set_of("3,1,2,7").to_string(), "1-3,7");
    EXPECT_EQ(set_of("1-10:3").to_string(), "1,4,7,10");
    EXPECT_EQ(set_of("1,3,5,6").to_string(), "1,3,5-6");
    EXPECT_EQ(set_of("0-21:4").to_string(), "0-20:4");
    EXPECT_EQ(set_of("0,4,8,12,16,20").to_string(), "0-20:4");
    EXPECT_EQ(set_of("0-20:4,23").to_string(), "0,4,8,12,16,20,23");
    EXPECT_EQ(set_of("").to_string(), "");
}

TEST(IndexSet, RefusesWhatIsNotARange) {
    for (const char* text : {"5-1", "a-c", "1-4:0", "-3", "1 2", "1:2", "1:2-3", "1-", "4000001", "99999999999"}) {
        EXPECT_FALSE(IndexSet::parse(text)) << text;
    }
}

TEST(IndexSet, RefusesToJoinManyWideOverlaps) {
    std::string text;
    for (int i = 0; i < 1000; ++i) text += "0-4000000:2,";
    EXPECT_FALSE(IndexSet::parse(text));
}

TEST(IndexSet, StaysOneRunWhileAStrideMovesFromOneSetToAnother) {
    IndexSet waiting = set_of("0-4000000:2");
    IndexSet done;
    for (int i = 0; i < 1000; ++i) {
        done.insert(waiting.front());
        waiting.erase(waiting.front());
    }
    EXPECT_EQ(done.runs().size(), 1);
    EXPECT_EQ(waiting.to_string(), "2000-4000000:2");
    EXPECT_EQ((done | waiting).to_string(), "0-4000000:2");

    waiting.erase(3'000'000);
    EXPECT_EQ(waiting.to_string(), "2000-2999998:2,3000002-4000000:2");
}

TEST(IndexSet, OperatorsAgreeWithAPlainSet) {
    std::mt19937 random{1};
    for (int round = 0; round < 3000; ++round) {
        const auto [a, a_members] = random_set(random);
        const auto [b, b_members] = random_set(random);
        Members either;
        Members both;
        Members only_a;
        std::ranges::set_union(a_members, b_members, std::inserter(either, either.end()));
        std::ranges::set_intersection(a_members, b_members, std::inserter(both, both.end()));
        std::ranges::set_difference(a_members, b_members, std::inserter(only_a, only_a.end()));

        ASSERT_EQ(members_of(a | b), either);
        ASSERT_EQ(members_of(a & b), both);
        ASSERT_EQ(members_of(a - b), only_a);
        ASSERT_EQ(a == b, a_members == b_members);
        ASSERT_EQ((a - b) | (a & b), a);
    }
}

TEST(IndexSet, InsertAndEraseAgreeWithAPlainSet) {
    std::mt19937 random{2};
    for (int round = 0; round < 200; ++round) {
        auto [set, members] = random_set(random);
        for (int change = 0; change < 50; ++change) {
            const std::uint32_t index = random() % 100;
            ASSERT_EQ(set.contains(index), members.contains(index));
            if (random() % 2 == 0) {
                set.insert(index);
                members.insert(index);
            } else {
                set.erase(index);
                members.erase(index);
            }
            ASSERT_EQ(members_of(set), members);
            ASSERT_EQ(set_of(set.to_string()), set);
        }
    }
}

TEST(Array, HasTasksAndAThrottle) {
    for (const char* text : {"1-5%2", "[1-5]%2", "[1-5%2]"}) {
        const ArraySpec array = parse_array(text).value();
        EXPECT_EQ(array.tasks, set_of("1-5"));
        EXPECT_EQ(array.throttle, 2);
    }
    EXPECT_EQ(parse_array("1-5").value().throttle, 0);
    for (const char* text : {"", ",", "%2", "1-5%x"}) EXPECT_FALSE(parse_array(text)) << text;
}

}  // namespace
}  // namespace berth
