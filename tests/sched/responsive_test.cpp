/// The responsive policy, and the guesses that it and `berth why` go by.

#include "core/outlook.h"
#include "support/job_matchers.h"
#include "support/test_cluster.h"

namespace berth {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr std::string_view responsive = "NodeName=n1 CPUs=4\n# berth.conf\nPolicy=responsive";

void run_for(TestCluster& cluster, Duration time, std::string_view options, const Identity& owner) {
    const JobId job = cluster.submit(options, owner);
    cluster.pass(time);
    cluster.end(job);
}

/// Alice's jobs take all of their ten hours, and Bob's ten minutes of them.
void gain_experience(TestCluster& cluster) {
    run_for(cluster, 10h, "-c4 -t 10:00:00", alice);
    run_for(cluster, 10min, "-c4 -t 10:00:00", bob);
}

TEST(Responsive, WithNoExperienceItIsFirstComeFirstServed) {
    TestCluster cluster{responsive};
    const JobId running = cluster.submit("-c4 -t 60");
    const JobId slow = cluster.submit("-c4 -t 600");
    cluster.submit("-c4 -t 1");

    cluster.end(running);
    EXPECT_THAT(cluster.job(slow), RunsOn("n1"));
}

TEST(Responsive, OfTwoEqualRequestsTheOneThatIsLikelyToBeQuickGoesFirst) {
    TestCluster cluster{responsive};
    gain_experience(cluster);
    const JobId running = cluster.submit("-c4 -t 60", carol);
    const JobId slow = cluster.submit("-c4 -t 10:00:00", alice);
    const JobId quick = cluster.submit("-c4 -t 10:00:00", bob);
    EXPECT_THAT(cluster.why(slow), HasSubstr("likely to run for 10:00:00, and lets quicker jobs go first"));

    cluster.restart();
    cluster.end(running);
    EXPECT_THAT(cluster.job(quick), RunsOn("n1"));
    EXPECT_EQ(cluster.job(quick).time_limit, 10h);
}

TEST(Responsive, WhatWasLearntOutlivesARestart) {
    TestCluster cluster{responsive};
    gain_experience(cluster);
    cluster.restart();

    EXPECT_EQ(cluster.job(cluster.submit("-c4 -t 10:00:00", bob)).likely_run, 10min);
    EXPECT_EQ(cluster.job(cluster.submit("-c1 -t 60", bob)).likely_run, 1min);
    EXPECT_EQ(cluster.job(cluster.submit("-c1 -t 60", carol)).likely_run, 1h);
}

TEST(Responsive, AStreamOfQuickJobsStarvesNoOne) {
    TestCluster cluster{responsive};
    gain_experience(cluster);
    JobId running = cluster.submit("-c4 -t 10", bob);
    const JobId slow = cluster.submit("-c4 -t 10:00:00", alice);
    const Job waiting = cluster.job(slow);
    ASSERT_GT(waiting.patience, 1h);

    while (cluster.now() + 10min < waiting.submitted + waiting.patience) {
        const JobId next = cluster.submit("-c4 -t 10", bob);
        cluster.pass(10min);
        cluster.end(std::exchange(running, next));
        ASSERT_THAT(cluster.job(next), RunsOn("n1"));
    }
    cluster.submit("-c4 -t 10", bob);
    cluster.pass(10min);
    cluster.end(running);
    EXPECT_THAT(cluster.job(slow), RunsOn("n1"));
}

TEST(Responsive, BackfillGoesByLimitsAndNeverByGuesses) {
    TestCluster cluster{responsive};
    run_for(cluster, 1min, "-c2 -t 10:00:00", bob);
    cluster.submit("-c2 -t 60", carol);
    const JobId wide = cluster.submit("-c4 -t 1", alice);
    cluster.pass(30min);

    EXPECT_THAT(cluster.job(cluster.submit("-c2 -t 10:00:00", bob)), Waits(Reason::Priority));
    EXPECT_EQ(cluster.job(wide).forecast->start, cluster.now() + 30min);
}

TEST(Responsive, UnderMultifactorPriorityQuicknessIsOneMorePart) {
    TestCluster cluster{"PriorityType=priority/multifactor\nPriorityWeightAge=100\n" + std::string{responsive} +
                            "\nPriorityWeightQuickness=3200",
                        1};
    gain_experience(cluster);
    cluster.submit("-c4 -t 60", carol);
    // The logarithm of its 60 CPU seconds is 4.09, of 32.
    const JobId job = cluster.submit("-c1 -t 1", carol);
    EXPECT_THAT(cluster.why(job, carol), HasSubstr("2791 for quickness"));

    cluster.pass(cluster.job(job).patience);
    EXPECT_THAT(cluster.why(job, carol), HasSubstr("3200 for quickness"));
}

TEST(LikelyStart, GoesByHowLongTheJobsInTheWayUsuallyRun) {
    TestCluster cluster{"NodeName=n1 CPUs=4"};
    gain_experience(cluster);
    cluster.submit("-c4 -t 10:00:00", bob);
    cluster.submit("-c4 -t 10:00:00", bob);
    const JobId job = cluster.submit("-c4 -t 60", alice);
    const Time submitted = cluster.now();

    EXPECT_EQ(planned_start(cluster.state(), job, 0)->when.from, submitted + 20h);
    EXPECT_EQ(likely_start(cluster.state(), job, 0), submitted + 20min);
    EXPECT_THAT(cluster.why(job), HasSubstr("it is likely to start"));

    cluster.pass(1h);
    ASSERT_THAT(cluster.why(job), HasSubstr("expected to start"));
    EXPECT_EQ(likely_start(cluster.state(), job, 0), submitted + 2h + 10min);
}

TEST(LikelyStart, IsLeftOutWhereItIsThePlannedOne) {
    TestCluster cluster{"NodeName=n1 CPUs=4"};
    cluster.submit("-c4 -t 60");

    EXPECT_THAT(cluster.why(cluster.submit("-c4 -t 60")), Not(HasSubstr("likely")));
}

TEST(LikelyStart, IsLeftOutWhereVeryManyJobsRun) {
    TestCluster cluster{"MaxArraySize=30000\nNodeName=n1 CPUs=25001"};
    cluster.submit("-t 60 --array=1-25000");
    const JobId wide = cluster.submit("--exclusive -t 60");
    EXPECT_NE(likely_start(cluster.state(), wide, 0), std::nullopt);

    cluster.submit("-t 30");
    EXPECT_EQ(likely_start(cluster.state(), wide, 0), std::nullopt);
    EXPECT_THAT(cluster.why(wide), HasSubstr("expected to start"));
}

}  // namespace
}  // namespace berth
