/// What `berth why` and a refusal's hint say, and that their advice is true.

#include "support/job_matchers.h"
#include "support/test_cluster.h"

namespace berth {
namespace {

using testing::AllOf;
using testing::HasSubstr;

constexpr std::string_view site = R"(
GresTypes=gpu
NodeName=small[1-2] CPUs=4 RealMemory=8000 Features=haswell
NodeName=big CPUs=16 RealMemory=64000 Features=skylake Gres=gpu:2
PartitionName=comp Nodes=small[1-2] Default=YES MaxTime=1-0
PartitionName=large Nodes=big MaxTime=7-0)";

TEST(Why, NamesTheJobInTheWayAndTheExpectedStart) {
    TestCluster cluster{site};
    cluster.submit("-p large --gres=gpu:2 -t 60", bob);
    const JobId job = cluster.submit("-p large --gres=gpu:1 -t 10");

    EXPECT_THAT(cluster.why(job), AllOf(HasSubstr("bob"), HasSubstr("gpu:2 on big"), HasSubstr("in 3600 s")));
}

TEST(Why, GivesEveryCauseAtOnce) {
    TestCluster cluster{site};
    cluster.submit("-t 60");
    const JobId job = cluster.submit("--hold -d afterok:1 --begin=now+2hours");

    EXPECT_THAT(cluster.why(job), AllOf(HasSubstr("scontrol release 2"), HasSubstr("job 1"), HasSubstr("in 7200 s")));
}

TEST(Why, TheShorterLimitThatItSuggestsStartsTheJob) {
    TestCluster cluster{site};
    cluster.submit("--exclusive -t 60");
    cluster.submit("-N2 --exclusive -t 60");
    const JobId job = cluster.submit("-t 90");
    ASSERT_THAT(cluster.why(job), HasSubstr("--time=59:00 or less"));

    cluster.pass(30s);
    ASSERT_TRUE(cluster.act(
        "3", [](proto::ActOnJobs& action) { action.mutable_update()->mutable_changes()->set_time_limit(3540); }));
    EXPECT_THAT(cluster.job(job), RunsOn("small2"));
}

TEST(Why, SaysHowAJobEnded) {
    TestCluster cluster{site};
    const JobId job = cluster.submit("");
    cluster.end(job, 3);

    EXPECT_THAT(cluster.why(job), AllOf(HasSubstr("exited with status 3"), HasSubstr("slurm-1.out")));
}

TEST(Refusal, NamesTheLimitAndAPartitionThatWouldDo) {
    TestCluster cluster{site};

    EXPECT_THAT(cluster.try_submit("--mem=32G").error().hint, AllOf(HasSubstr("8000M"), HasSubstr("large")));
    EXPECT_THAT(cluster.try_submit("-C skylak").error().hint, HasSubstr("skylake"));
    EXPECT_THAT(cluster.try_submit("-p large --gres=gpu:3").error().hint, HasSubstr("gpu:2"));
    EXPECT_TRUE(cluster.try_submit("--mem=32G -p large"));
}

TEST(Why, ItSaysWhereTheOutputOfAScriptThatASignalKilledWent) {
    TestCluster cluster{"NodeName=n1"};
    const JobId job = cluster.submit("");
    cluster.end_as(job, {.outcome = JobState::Failed, .exit = {.signal = 11}});
    EXPECT_THAT(cluster.why(job), HasSubstr("Its output went to /slurm-1.out"));
}

}  // namespace
}  // namespace berth
