#include <gmock/gmock.h>

#include "cli/fixtures.h"
#include "cli/show_cluster/report.h"

namespace berth::cli::show_cluster {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

void add_gpus(NodeStatus& status, const std::string& model, std::int64_t count, std::int64_t used) {
    status.node.gres.push_back({{"gpu", model, count}});
    status.allocated_gres.push_back({{"gpu", model, used}});
}

TEST(ShowCluster, TotalsCountAsFreeOnlyWhatAJobCouldHave) {
    ClusterStatus cluster = small_cluster();
    cluster.nodes[0].node.system_memory = Mebibytes{192};
    add_gpus(cluster.nodes[1], "V100", 3, 1);
    cluster.nodes[1].allocated_cpus = 1;
    cluster.nodes[1].allocated_memory = Mebibytes{1024};
    add_gpus(cluster.nodes[2], "V100", 2, 0);
    add_gpus(cluster.nodes[2], "K80", 4, 0);
    cluster.nodes[2].allocated_cpus = 4;
    add_gpus(cluster.nodes[3], "", 1, 0);
    cluster.nodes[3].node.condition.drain = true;
    EXPECT_EQ(render({}, cluster).value(), R"(NODE  TYPE      PARTITION      CPU  Mem (MB)     GPU  STATUS
                            (Free)    (Free)  (Free)
-------------------------------------------------------------
n1    CPU       main/quick       4      8000     N/A  Idle
n2    V100      main             3      7168       2  Running
n3    K80/V100  main             0      8192       6  Busy
n4    GPU       main           (8)    (8192)     (1)  Offline

PARTITION  Idle  Running  Busy  Offline  Reserved         CPU     Mem (MB)         GPU
                                                   (Free/All)   (Free/All)  (Free/All)
--------------------------------------------------------------------------------------
main          1        1     1        1         0        7/20  15168/32576        2/10
quick         1        0     0        0         0         4/4    8000/8000         N/A

GPU MODEL  NODES         GPU  PARTITION
                  (Free/All)
---------------------------------------
GPU            1         0/1  main
K80            1         0/4  main
V100           2         2/5  main
)");
}

TEST(ShowCluster, NamesEachStatus) {
    ClusterStatus cluster = small_cluster();
    cluster.nodes[0].report.reset();
    cluster.nodes[1].reserved = true;
    cluster.nodes[2].allocated_cpus = 1;
    cluster.nodes[2].allocated_memory = Mebibytes{8192};
    cluster.nodes[3].node.condition.down = cluster.nodes[3].reserved = true;
    EXPECT_THAT(render({}, cluster).value(),
                ContainsRegex("n1 [^\n]* Offline\nn2 [^\n]* Reserved\nn3 [^\n]* Busy\nn4 [^\n]* Offline\n"));
}

TEST(ShowCluster, LeavesOutHiddenPartitionsAndTransferNodes) {
    ClusterStatus cluster = small_cluster();
    cluster.partitions[0].nodes.resize(2);
    cluster.partitions.push_back({.name = "secret", .nodes = {NodeIndex{1}, NodeIndex{2}}});
    cluster.partitions.push_back({.name = "transfer", .nodes = {NodeIndex{3}}});
    cluster.hidden_partitions = {"secret"};
    cluster.nodes[3].node.only_transfers = true;
    EXPECT_THAT(render({}, cluster).value(), AllOf(HasSubstr("n2"), Not(ContainsRegex("n3|n4|secret|transfer"))));
    EXPECT_EQ(error_of(render({{"secret"}}, cluster)), "there is no partition \"secret\" that you may see");
    EXPECT_EQ(error_of(render({{"transfer"}}, cluster)), "transfer has no compute nodes");
}

TEST(ShowCluster, NarrowsToPartitionsOrToTotals) {
    const ClusterStatus cluster = small_cluster();
    EXPECT_THAT(render({{"quick"}}, cluster).value(), AllOf(HasSubstr("main/quick"), Not(ContainsRegex("n2|\nmain"))));
    EXPECT_THAT(render({.only_totals = true}, cluster).value(), AllOf(HasSubstr("20/20"), Not(HasSubstr("n1"))));
    EXPECT_EQ(render({{"quik"}}, cluster).error().hint, "did you mean quick?");
}

}  // namespace
}  // namespace berth::cli::show_cluster
