#include "pmix/exchange.h"

#include <deque>

#include <gmock/gmock.h>

namespace berth {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

/// Three nodes with two ranks each. Posts wait until `deliver`.
struct Nodes {
    Nodes() {
        const std::vector layout{IndexSet{{0, 1}}, IndexSet{{2, 3}}, IndexSet{{4, 5}}};
        for (std::uint32_t place = 0; place < layout.size(); ++place) {
            at.emplace_back(
                layout, place, [this](const proto::Post& post) { posts.push_back(post); },
                [place](std::uint32_t rank, const Exchange::Reply& reply) {
                    reply(0, std::to_string(rank) + " from " + std::to_string(place));
                });
        }
    }

    Exchange::Reply listen() {
        return [this](int, const std::string& data) { heard.push_back(data); };
    }

    void deliver() {
        for (; !posts.empty(); posts.pop_front()) at[posts.front().to()].take(posts.front());
    }

    std::deque<Exchange> at;
    std::deque<proto::Post> posts;
    std::vector<std::string> heard;
};

TEST(Exchange, AFenceReleasesNoNodeUntilAllHaveReachedItAndGivesEachAllTheData) {
    Nodes nodes;
    const IndexSet all{{0, 5}};
    for (int round = 0; round < 2; ++round) {
        nodes.at[0].fence(all, "a", nodes.listen());
        nodes.at[2].fence(all, "c", nodes.listen());
        nodes.deliver();
        EXPECT_THAT(nodes.heard, IsEmpty());
        nodes.at[1].fence(all, "b", nodes.listen());
        nodes.deliver();
        EXPECT_THAT(std::exchange(nodes.heard, {}), ElementsAre("acb", "acb", "acb"));
    }
}

TEST(Exchange, AFenceOfSomeRanksNeedsOnlyTheirNodesAndIsKeptApartFromOthers) {
    Nodes nodes;
    nodes.at[1].fence(IndexSet{{0, 5}}, "waits", nodes.listen());
    nodes.at[1].fence(IndexSet{{3, 4}}, "b", nodes.listen());
    nodes.at[2].fence(IndexSet{{3, 4}}, "c", nodes.listen());
    nodes.deliver();
    EXPECT_THAT(nodes.heard, ElementsAre("bc", "bc"));
}

TEST(Exchange, ARanksDataIsFetchedFromItsNode) {
    Nodes nodes;
    nodes.at[0].fetch(5, nodes.listen());
    nodes.at[0].fetch(2, nodes.listen());
    nodes.deliver();
    EXPECT_THAT(nodes.heard, ElementsAre("5 from 2", "2 from 1"));
}

}  // namespace
}  // namespace berth
