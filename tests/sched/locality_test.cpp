#include <fmt/format.h>

#include "sched/workload.h"
#include "support/job_matchers.h"
#include "support/test_cluster.h"

namespace berth {
namespace {

constexpr std::string_view site = R"(
    NodeName=n[1-12] CPUs=1
    PartitionName=main Nodes=ALL Default=YES
    SwitchName=a Nodes=n[1-3]
    SwitchName=b Nodes=n[4-6]
    SwitchName=c Nodes=n[7-9]
    SwitchName=d Nodes=n[10-12]
    SwitchName=west Switches=a,b
    SwitchName=east Switches=c,d
    SwitchName=top Switches=west,east)";

void occupy(TestCluster& cluster, std::initializer_list<int> nodes) {
    for (const int node : nodes) cluster.submit(fmt::format("-w n{} -t 60", node));
}

TEST(Locality, AJobTakesOneLeafIfOneHasRoom) {
    TestCluster cluster{site};
    occupy(cluster, {1, 5});
    EXPECT_THAT(cluster.job(cluster.submit("-N3")), RunsOn("n[7-9]"));
    EXPECT_THAT(cluster.job(cluster.submit("-n2")), RunsOn("n[2-3]"));
}

TEST(Locality, OfEquallyFewLeavesItTakesThoseUnderTheLowerSwitch) {
    TestCluster cluster{site};
    occupy(cluster, {4, 5, 7, 10});
    EXPECT_THAT(cluster.job(cluster.submit("-N4 -x n6")), RunsOn("n[8-9,11-12]"));
}

TEST(Locality, NamedNodesBringTheirLeaves) {
    TestCluster cluster{site};
    EXPECT_THAT(cluster.job(cluster.submit("-N3 -w n11")), RunsOn("n[10-12]"));
}

TEST(Locality, NoJobSpansSwitchesThatNothingJoins) {
    TestCluster cluster{site.substr(0, site.find("SwitchName=top"))};
    EXPECT_THAT(cluster.try_submit("-N7"), IsRefused(Denial::NoSuchNodes));
    occupy(cluster, {1, 7});
    EXPECT_THAT(cluster.job(cluster.submit("-N6 -t 10")), Waits(Reason::Resources));
}

TEST(Locality, SwitchesIsInsistedOnForAsLongAsTheJobAndTheSiteAllow) {
    for (const auto& [option, patience] : {std::pair{"1@2:00", 120s}, {"1", 300s}, {"1@1:00:00", 300s}}) {
        TestCluster cluster{site};
        occupy(cluster, {1, 4, 7, 10});
        const JobId job = cluster.submit(fmt::format("-N3 --switches={}", option));
        cluster.pass(patience - 1s);
        EXPECT_THAT(cluster.job(job), Waits(Reason::Resources)) << option;
        cluster.pass(1s);
        EXPECT_THAT(cluster.job(job), RunsOn("n[2-3,5]")) << option;
    }
}

TEST(Locality, AJobThatInsistsStartsWhenALeafIsFree) {
    TestCluster cluster{site};
    occupy(cluster, {1, 4, 7, 10});
    const JobId job = cluster.submit("-N3 --switches=1");
    cluster.end(JobId{3});
    EXPECT_THAT(cluster.job(job), RunsOn("n[7-9]"));
}

TEST(LocalityProperty, NoChoiceOfFreeNodesSpansFewerLeaves) {
    for (unsigned seed = 1; seed <= 60; ++seed) {
        Workload random{seed};
        TestCluster cluster{site};
        std::array<int, 4> free{3, 3, 3, 3};
        for (int node = 1; node <= 12; ++node) {
            if (!random.one_in(3)) continue;
            occupy(cluster, {node});
            --free.at((node - 1) / 3);
        }
        const int wanted = random.between(2, 8);
        const Job job = cluster.job(cluster.submit(fmt::format("{}{}", random.one_of({"-N", "-n"}), wanted)));

        std::ranges::sort(free, std::greater{});
        std::size_t fewest = 0;
        int found = 0;
        while (found < wanted && fewest < free.size()) found += free.at(fewest++);
        ASSERT_EQ(static_cast<bool>(job.run), found >= wanted) << "seed " << seed;
        std::set<int> leaves;
        for (const NodeShare& share : job.run ? job.run->shares : std::vector<NodeShare>{})
            leaves.insert((std::stoi(share.node.substr(1)) - 1) / 3);
        EXPECT_EQ(leaves.size(), job.run ? fewest : 0) << "seed " << seed;
    }
}

}  // namespace
}  // namespace berth
