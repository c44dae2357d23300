#include <gmock/gmock.h>

#include "cli/fixtures.h"
#include "cli/sinfo/report.h"

namespace berth::cli::sinfo {
namespace {

std::string listing(std::string_view line, const ClusterStatus& cluster = small_cluster()) {
    return render(parse_line(parse_options, line).value(), cluster, {.now = noon}).value();
}

/// n1 is part full, n2 is drained while it runs a job, and n3 does not answer.
ClusterStatus busy_cluster() {
    ClusterStatus cluster = small_cluster();
    cluster.nodes[0].allocated_cpus = 1;
    cluster.nodes[1].allocated_cpus = 2;
    cluster.nodes[1].node.condition = {.drain = true, .reason = "fan"};
    cluster.nodes[2].report.reset();
    return cluster;
}

TEST(Sinfo, StarsTheDefaultPartition) {
    EXPECT_EQ(listing("sinfo"),
              "PARTITION AVAIL  TIMELIMIT  NODES  STATE NODELIST\n"
              "main*        up   infinite      4   idle n[1-4]\n"
              "quick        up      30:00      1   idle n1\n");
}

TEST(Sinfo, UnlikeNodesShareALineUnlessExactIsAskedFor) {
    EXPECT_EQ(listing("sinfo -h -p main -o '%c %N'"), "4+ n[1-4]\n");
    EXPECT_EQ(listing("sinfo -he -p main -S c -o '%c %N'"), "4 n[1-3]\n8 n4\n");
}

TEST(Sinfo, ANodeInTwoPartitionsCountsOnce) { EXPECT_EQ(listing("sinfo -h -o '%D %C'"), "4 0/20/0/20\n"); }

TEST(Sinfo, NamesEachState) {
    EXPECT_EQ(listing("sinfo -hN -p main -o '%N %t %T'", busy_cluster()),
              "n1 mix mixed\nn2 drng draining\nn3 idle* idle*\nn4 idle idle\n");
}

TEST(Sinfo, TheFreeCpusOfADrainedNodeCountAsOther) {
    EXPECT_EQ(listing("sinfo -h -n n[1-2] -o %C", busy_cluster()), "3/3/2/8\n");
}

TEST(Sinfo, PicksNodesByEitherStateOrByBoth) {
    EXPECT_EQ(listing("sinfo -h -t mixed,drain -o %N", busy_cluster()), "n[1-2]\n");
    EXPECT_EQ(listing("sinfo -h -t idle&no_respond -o %N", busy_cluster()), "n3\n");
    EXPECT_EQ(listing("sinfo -hR -o '%N %E'", busy_cluster()), "n2 fan\n");
}

TEST(Sinfo, AHiddenPartitionShowsOnlyWhenAskedFor) {
    ClusterStatus cluster = small_cluster();
    cluster.hidden_partitions = {"quick"};
    EXPECT_EQ(listing("sinfo -h -o %R", cluster), "main\n");
    EXPECT_EQ(listing("sinfo -ah -o %R", cluster), "main\nquick\n");
}

TEST(Sinfo, SaysWhoDrainedANode) {
    ClusterStatus cluster = busy_cluster();
    cluster.nodes[1].node.condition.reason_user = "0";
    EXPECT_EQ(listing("sinfo -hR -o '%U %N'", cluster), "0(0) n2\n");
}

}  // namespace
}  // namespace berth::cli::sinfo
