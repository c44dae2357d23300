/// What a request's options come to, taken together and under the site's bounds.

#include <fmt/format.h>

#include "support/job_matchers.h"
#include "support/test_cluster.h"

namespace berth {
namespace {

TestCluster gpu_nodes(std::string_view settings = "") {
    return TestCluster{fmt::format(R"(
        GresTypes=gpu SelectTypeParameters=CR_CPU_Memory DefMemPerCPU=100 {}
        NodeName=n[1-4] CPUs=16 RealMemory=65536 Gres=gpu:v100:4)",
                                   settings)};
}

TEST(Shape, GpusForTheJobAndForEachTaskOrNodeAreTheSameOnesIfOnlyOneOptionHasAType) {
    for (const char* const options : {"-n3 --gpus=v100:3 --gpus-per-task=1", "--gpus=3 --gpus-per-task=v100:1"}) {
        TestCluster cluster = gpu_nodes();
        const Job job = cluster.job(cluster.submit(options));
        ASSERT_THAT(job, RunsOn("n1")) << options;
        EXPECT_EQ(job.run->tasks, 3);
        EXPECT_EQ(job.run->shares[0].gres.at(0).gres.count, 3);
    }
    TestCluster cluster = gpu_nodes();
    EXPECT_THAT(cluster.job(cluster.submit("--gpus=v100:4 --gpus-per-node=2")), RunsOn("n[1-2]"));
    EXPECT_THAT(cluster.try_submit("-n3 --gpus=v100:3 --gpus-per-task=t4:1"), IsRefused(Denial::InvalidGres));
}

TEST(Shape, NoNodesIsNoCount) {
    TestCluster cluster = gpu_nodes();
    proto::Request request = cluster.submission("--gres=gpu:1");
    auto& resources = *request.mutable_submit()->mutable_submission()->mutable_request()->mutable_resources();
    resources.set_min_nodes(0);
    resources.set_max_nodes(0);
    EXPECT_THAT(cluster.ask(request), IsRefused(Denial::InvalidNodeCount));
}

TEST(Shape, NoOptionPassesMaxMemPerNode) {
    TestCluster cluster = gpu_nodes("MaxMemPerNode=8192");
    for (const char* const options :
         {"--mem=9G", "-N2 -n6 --mem-per-cpu=4G", "--mincpus=3 --mem-per-cpu=4G", "--gpus=1 --mem-per-gpu=9G"})
        EXPECT_THAT(cluster.try_submit(options), IsRefused(Denial::InvalidMemory)) << options;
    for (const auto& [options, nodes] : {std::pair{"-n6 --mem-per-cpu=4G", 3},
                                         {"--gpus=2 -n2 --mem-per-gpu=8G", 2},
                                         {"--exclusive --mem-per-cpu=4G", 1}}) {
        const Job job = cluster.job(cluster.submit(options));
        ASSERT_EQ(job.run->shares.size(), nodes) << options;
        for (const NodeShare& share : job.run->shares) EXPECT_EQ(share.memory, Mebibytes{8192}) << options;
    }
}

TEST(Shape, MemoryForGpusPastMaxMemPerCpuBringsMoreCpus) {
    TestCluster cluster = gpu_nodes("MaxMemPerCPU=4096");
    EXPECT_EQ(cluster.job(cluster.submit("--gpus=2 --mem-per-gpu=16G")).run->held.cpus, 8);
}

}  // namespace
}  // namespace berth
