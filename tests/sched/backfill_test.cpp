#include "support/job_matchers.h"
#include "support/test_cluster.h"

namespace berth {
namespace {

TEST(Backfill, ShortJobPassesABlockedWideOne) {
    TestCluster cluster{"NodeName=n[1-2] CPUs=4"};
    cluster.submit("-N1 --exclusive -t 60");
    const JobId wide = cluster.submit("-N2 --exclusive -t 60");

    EXPECT_THAT(cluster.job(cluster.submit("-n1 -t 90")), Waits(Reason::Priority));
    EXPECT_THAT(cluster.job(cluster.submit("-n1 -t 30")), RunsOn("n2"));
    EXPECT_THAT(cluster.job(wide), Waits(Reason::Resources));
    EXPECT_EQ(cluster.job(wide).forecast->start, cluster.now() + 60min);
}

TEST(Backfill, LongJobTakesCoresThatTheReservationLeaves) {
    TestCluster cluster{"NodeName=n1 CPUs=8"};
    cluster.submit("-n4 -t 60");
    cluster.submit("-n6 -t 60");

    EXPECT_THAT(cluster.job(cluster.submit("-n3 -t 600")), Waits(Reason::Priority));
    EXPECT_THAT(cluster.job(cluster.submit("-n2 -t 600")), RunsOn("n1"));
}

TEST(Backfill, TimeMinShrinksAJobIntoTheGap) {
    TestCluster cluster{"NodeName=n[1-2] CPUs=4"};
    cluster.submit("--exclusive -t 60");
    cluster.submit("-N2 --exclusive -t 60");

    const Job job = cluster.job(cluster.submit("-t 120 --time-min=20"));
    EXPECT_THAT(job, RunsOn("n2"));
    EXPECT_EQ(job.time_limit, 60min);
}

TEST(Backfill, LicencesAreReservedLikeCores) {
    TestCluster cluster{"Licenses=matlab:3\nNodeName=n1 CPUs=8"};
    cluster.submit("-L matlab:2 -t 60");
    const JobId greedy = cluster.submit("-L matlab:3 -t 60");

    EXPECT_THAT(cluster.job(greedy), Waits(Reason::Licenses));
    EXPECT_THAT(cluster.job(cluster.submit("-L matlab -t 90")), Is(JobState::Pending));
    EXPECT_THAT(cluster.job(cluster.submit("-L matlab -t 30")), RunsOn("n1"));
}

TEST(Backfill, AJobThatOutstaysItsLimitKeepsItsCores) {
    TestCluster cluster{"NodeName=n1 CPUs=1"};
    const JobId late = cluster.submit("-t 1");
    const JobId next = cluster.submit("-t 1");

    cluster.pass(10min);
    EXPECT_THAT(cluster.job(next), Waits(Reason::Resources));
    cluster.end(late);
    EXPECT_THAT(cluster.job(next), RunsOn("n1"));
}

TEST(Backfill, AJobForADrainedNodeBlocksNobody) {
    TestCluster cluster{"SchedulerType=sched/builtin\nNodeName=n[1-2] CPUs=1"};
    cluster.set_node("n1", proto::UpdateNodes::DRAIN);
    const JobId stranded = cluster.submit("-w n1");

    EXPECT_THAT(cluster.job(stranded), Waits(Reason::ReqNodeNotAvail));
    EXPECT_THAT(cluster.job(cluster.submit("")), RunsOn("n2"));
}

TEST(Placement, AnyCountedDeviceIsSharedOut) {
    TestCluster cluster{"GresTypes=tpu\nNodeName=n1 CPUs=8\nNodeName=n2 CPUs=8 Gres=tpu:3"};

    EXPECT_THAT(cluster.job(cluster.submit("--gres=tpu:2")), RunsOn("n2"));
    EXPECT_THAT(cluster.job(cluster.submit("--gres=tpu:2")), Waits(Reason::Resources));
}

TEST(Placement, APreferenceIsTakenButNotWaitedFor) {
    TestCluster cluster{"NodeName=n1 CPUs=1 Features=old\nNodeName=n2 CPUs=1 Features=new"};

    EXPECT_THAT(cluster.job(cluster.submit("--prefer=new")), RunsOn("n2"));
    EXPECT_THAT(cluster.job(cluster.submit("--prefer=new")), RunsOn("n1"));
}

}  // namespace
}  // namespace berth
