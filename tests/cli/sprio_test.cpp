#include <gmock/gmock.h>

#include "cli/fixtures.h"
#include "cli/sprio/report.h"

namespace berth::cli::sprio {
namespace {

std::string listing(const Options& options) {
    ClusterStatus cluster = small_cluster();
    cluster.priority = {.multifactor = true, .age_weight = 100, .tres_weights = {{"cpu", 10}, {"mem", 5}}};
    std::vector jobs{waiting_job(1, ""), waiting_job(2, "-H"), waiting_job(3, "")};
    jobs[0].priorities = Priorities{{{.partition = "main", .priority = 9.2, .age = 0.047, .tres = {{"cpu", 0.5}}}}};
    jobs[2].priorities = Priorities{{{.partition = "main", .priority = 9.7}, {.partition = "quick", .priority = 100}}};
    return render(options, cluster, jobs).value();
}

TEST(Sprio, OnlyFactorsWithAWeightGetAColumn) {
    EXPECT_EQ(listing({.weights = true}),
              "          JOBID PARTITION   PRIORITY       SITE        AGE                 TRES\n"
              "        Weights                               1        100         cpu=10,mem=5\n");
}

TEST(Sprio, AJobHasALineForEachPartitionAndAHeldOneHasNone) {
    EXPECT_EQ(listing({.format = "%i %r %Y %A %a %T", .sort = "-y", .no_header = true}),
              "3 quick 100 0 0.0000000 \n3 main 9 0 0.0000000 \n1 main 9 5 0.0470000 cpu=5\n");
    EXPECT_EQ(listing({.partitions = {"quick"}, .format = "%i", .no_header = true}), "3\n");
}

}  // namespace
}  // namespace berth::cli::sprio
