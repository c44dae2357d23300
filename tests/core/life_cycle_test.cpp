#include <fmt/format.h>

#include "support/job_matchers.h"
#include "support/test_cluster.h"

namespace berth {
namespace {

using proto::ActOnJobs;
using testing::ElementsAre;
using testing::IsEmpty;

constexpr std::string_view one_core = "NodeName=n1 CPUs=1";

TEST(LifeCycle, AJobRunsAndItsResultGoesToTheHistory) {
    TestCluster cluster{one_core};
    const JobId job = cluster.submit("-t 10");
    EXPECT_THAT(cluster.job(job), RunsOn("n1"));
    EXPECT_EQ(Time{Duration{cluster.agent().attempts.at(job).deadline()}}, cluster.now() + 10min);

    cluster.pass(90s);
    cluster.end(job, 3);
    EXPECT_THAT(cluster.queue(), IsEmpty());
    EXPECT_THAT(cluster.agent().attempts, IsEmpty());
    EXPECT_THAT(cluster.job(job), Is(JobState::Failed));
    EXPECT_EQ(cluster.job(job).ending->exit.code, 3);
    EXPECT_EQ(cluster.job(job).elapsed(cluster.now()), 90s);
}

TEST(LifeCycle, ACancelledJobHoldsItsCoresUntilItsProcessesAreGone) {
    TestCluster cluster{one_core};
    const JobId first = cluster.submit("");
    const JobId second = cluster.submit("");

    ASSERT_TRUE(cluster.cancel(first));
    EXPECT_THAT(cluster.job(first), Is(JobState::Completing));
    EXPECT_THAT(cluster.job(second), Waits(Reason::Resources));

    cluster.end(first);
    EXPECT_THAT(cluster.job(first), Is(JobState::Cancelled));
    EXPECT_EQ(cluster.job(first).ending->cancelled_by, alice.uid);
    EXPECT_THAT(cluster.job(second), RunsOn("n1"));
}

TEST(LifeCycle, ARequeuedJobRunsAgainAndBothAttemptsAreKept) {
    TestCluster cluster{one_core};
    const JobId job = cluster.submit("");
    ASSERT_TRUE(cluster.act(fmt::to_string(job), &ActOnJobs::mutable_requeue));
    cluster.end(job);

    EXPECT_THAT(cluster.agent().launches, ElementsAre(job, job));
    EXPECT_THAT(cluster.history(true), ElementsAre(Is(JobState::Requeued), RunsOn("n1")));
    EXPECT_EQ(cluster.job(job).restarts, 1);
}

TEST(LifeCycle, ANodeThatIsSetDownRequeuesOnlyTheJobsThatAllowIt) {
    TestCluster cluster{"NodeName=n[1-2] CPUs=2"};
    const JobId again = cluster.submit("");
    const JobId once = cluster.submit("--no-requeue");
    cluster.set_node("n1", proto::UpdateNodes::DOWN);
    cluster.end(again);
    cluster.end(once);

    EXPECT_THAT(cluster.job(again), RunsOn("n2"));
    EXPECT_THAT(cluster.job(once), Is(JobState::NodeFail));
}

TEST(LifeCycle, TimeSpentSuspendedMovesTheDeadline) {
    TestCluster cluster{one_core};
    const JobId job = cluster.submit("-t 10");
    const Time start = cluster.now();
    ASSERT_TRUE(cluster.act("1", &ActOnJobs::mutable_suspend, root));
    EXPECT_FALSE(cluster.agent().attempts.at(job).has_deadline());

    cluster.pass(1h);
    ASSERT_TRUE(cluster.act("1", &ActOnJobs::mutable_resume, root));
    EXPECT_EQ(Time{Duration{cluster.agent().attempts.at(job).deadline()}}, start + 70min);
}

TEST(LifeCycle, BeginAndDeadlineActWithoutAnyEvent) {
    TestCluster cluster{one_core};
    const JobId later = cluster.submit("--begin=now+5minutes -t 60");
    EXPECT_THAT(cluster.job(later), Waits(Reason::BeginTime));
    cluster.pass(5min);
    EXPECT_THAT(cluster.job(later), RunsOn("n1"));

    const JobId hurried = cluster.submit("--deadline=now+30minutes -t 10");
    cluster.pass(20min);
    EXPECT_THAT(cluster.job(hurried), Is(JobState::Pending));
    cluster.pass(1s);
    EXPECT_THAT(cluster.job(hurried), Is(JobState::Deadline));
}

TEST(Arrays, AMillionTasksAreOneRecordUntilTheyStart) {
    TestCluster cluster{"MaxArraySize=1000001\nNodeName=n1 CPUs=2"};
    cluster.submit("--array=1-1000000");

    const std::vector<Job> jobs = cluster.queue();
    ASSERT_EQ(jobs.size(), 3);
    EXPECT_EQ(display_id(jobs[0]), "1_[3-1000000]");
}

TEST(Arrays, TheThrottleHoldsThroughARestart) {
    TestCluster cluster{"NodeName=n1 CPUs=8"};
    const JobId array = cluster.submit("--array=1-5%2");
    cluster.restart();
    EXPECT_EQ(cluster.agent().attempts.size(), 2);
    EXPECT_THAT(cluster.job(array), Waits(Reason::JobArrayTaskLimit));

    cluster.end(cluster.agent().launches.front());
    EXPECT_EQ(cluster.agent().attempts.size(), 2);
    EXPECT_EQ(cluster.agent().launches.size(), 3);
}

TEST(Dependencies, AFailedTaskIsRememberedThroughARestart) {
    TestCluster cluster{one_core};
    const JobId array = cluster.submit("--array=1-2");
    const JobId on_success = cluster.submit("-d afterok:1");
    const JobId on_failure = cluster.submit("-d afternotok:1");
    cluster.end(cluster.agent().launches.front(), 1);
    cluster.restart();
    cluster.end(array);

    EXPECT_THAT(cluster.job(on_success), Waits(Reason::DependencyNeverSatisfied));
    EXPECT_THAT(cluster.job(on_failure), RunsOn("n1"));
}

TEST(Dependencies, AJobThatEndedLongAgoStillCounts) {
    TestCluster cluster{one_core};
    cluster.end(cluster.submit(""));
    cluster.pass(std::chrono::days{30});

    EXPECT_THAT(cluster.job(cluster.submit("-d afternotok:1")), Waits(Reason::DependencyNeverSatisfied));
    EXPECT_THAT(cluster.job(cluster.submit("-d afterok:1")), RunsOn("n1"));
    EXPECT_THAT(cluster.try_submit("-d afterok:99"), IsRefused(Denial::DependencyProblem));
}

TEST(Dependencies, AJobCancelledWhileItWaitedKeepsItsDependencyWhenRequeued) {
    TestCluster cluster{"NodeName=n1 CPUs=4"};
    const JobId first = cluster.submit("");
    const JobId second = cluster.submit("-d afterok:1");
    const JobId third = cluster.submit("-d afterok:1");
    ASSERT_TRUE(cluster.cancel(second) && cluster.cancel(third));

    ASSERT_TRUE(cluster.act("2", &ActOnJobs::mutable_requeue));
    EXPECT_THAT(cluster.job(second), Waits(Reason::Dependency));
    cluster.end(first);
    ASSERT_TRUE(cluster.act("3", &ActOnJobs::mutable_requeue));
    EXPECT_THAT(cluster.queue(), ElementsAre(RunsOn("n1"), RunsOn("n1")));
}

TEST(Dependencies, CancellingEverythingLeavesNoCorrespondingTask) {
    TestCluster cluster{one_core};
    cluster.submit("--hold --array=1-10");
    cluster.submit("--array=1-20 -d aftercorr:1");
    proto::Request cancel;
    cancel.mutable_act_on_jobs()->mutable_cancel();
    ASSERT_TRUE(cluster.ask(cancel));

    EXPECT_THAT(cluster.queue(), IsEmpty());
}

TEST(Waiting, TheAnswerComesWithTheLastEnd) {
    TestCluster cluster{"NodeName=n1 CPUs=2"};
    cluster.submit("--array=1-2");
    proto::Request wait;
    wait.mutable_wait()->add_jobs()->set_id(1);
    const std::uint64_t channel = cluster.send(wait);

    cluster.end(cluster.agent().launches[1], 7);
    EXPECT_THAT(cluster.replies(channel), IsEmpty());
    cluster.end(cluster.agent().launches[0]);
    const proto::Waited waited = cluster.replies(channel).at(0).waited();
    EXPECT_EQ(waited.completed(), 1);
    EXPECT_EQ(waited.highest_exit_code(), 7);
}

TEST(Partition, OneThatDrainsGetsNoJobThatNamesItBesideAnother) {
    TestCluster cluster{R"(
        NodeName=n[1-2]
        PartitionName=old Nodes=n1 State=DRAIN
        PartitionName=new Nodes=n2 Default=YES)"};
    EXPECT_THAT(cluster.job(cluster.submit("-p old,new")), RunsOn("n2"));
    EXPECT_THAT(cluster.job(cluster.submit("-p old,new")), Is(JobState::Pending));
}

TEST(Array, ARefusalLeavesItsRangeWhole) {
    TestCluster cluster{"NodeName=n1"};
    cluster.submit("-H --array=0-9");
    const auto signal = [](ActOnJobs& action) { action.mutable_signal()->set_number(10); };
    EXPECT_THAT(cluster.act("1_[2-5]", signal), IsRefused(Denial::NotYet));
    EXPECT_EQ(cluster.queue().size(), 1);
}

TEST(Singleton, ALaterNamesakeHoldsItUpOnlyWhileThatRuns) {
    TestCluster cluster{"NodeName=n[1-3]"};
    const JobId earlier = cluster.submit("-J x");
    const JobId singleton = cluster.submit("-J x -d singleton");
    const JobId later = cluster.submit("-J x");
    cluster.end(earlier);
    EXPECT_THAT(cluster.job(singleton), Waits(Reason::Dependency));
    ASSERT_TRUE(cluster.act("3", [](ActOnJobs& action) { action.mutable_requeue()->set_hold(true); }));
    cluster.end(later);
    EXPECT_THAT(cluster.job(singleton), Is(JobState::Running));
}

TEST(Node, WhenItWasLastBusyOutlastsANewConfiguration) {
    TestCluster cluster{"NodeName=n2"};
    const JobId job = cluster.submit("");
    cluster.pass(1min);
    cluster.end(job);
    cluster.reconfigure("NodeName=n[1-2]");
    EXPECT_EQ(cluster.state().layout->uses[0].last_busy, std::nullopt);
    EXPECT_EQ(cluster.state().layout->uses[1].last_busy, cluster.now());
}

TEST(Extremes, ASignalsLeadAndAPartitionsDefaultsAreKeptInRange) {
    constexpr std::int64_t lowest = std::numeric_limits<std::int64_t>::min();
    TestCluster cluster{one_core};
    proto::Request job = cluster.submission("-t 5 --signal=USR1");
    job.mutable_submit()->mutable_submission()->mutable_request()->mutable_warning()->set_lead(lowest);
    EXPECT_THAT(cluster.ask(job), IsRefused(Denial::InvalidTimeLimit));

    proto::Request partition;
    partition.mutable_update_partition()->set_verb(proto::CREATE);
    encode(Partition{.name = "new", .defaults = {.memory_per_cpu = Mebibytes{lowest}}},
           *partition.mutable_update_partition()->mutable_partition());
    EXPECT_THAT(cluster.ask(partition, root), IsRefused(Denial::InvalidMemory));
}

}  // namespace
}  // namespace berth
