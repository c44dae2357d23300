#include <fmt/format.h>

#include "support/job_matchers.h"
#include "support/test_cluster.h"

namespace berth {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

NodeCondition condition_of(const TestCluster& cluster, const std::string& node) {
    return cluster.state().shown_condition(*cluster.state().site().find_node(node));
}

void report(TestCluster& cluster, const std::string& node, const std::string& fault, const std::string& feature = "") {
    proto::FromAgent message;
    proto::Checkup::Finding& finding = *message.mutable_checkup()->add_findings();
    finding.set_node(node);
    finding.set_fault(fault);
    if (!feature.empty()) finding.add_features(feature);
    cluster.tell(message, node);
}

TEST(Hosts, AJobHoldsItsNodesUntilEveryHostHasClearedIt) {
    auto cluster = TestCluster::of_hosts("NodeName=n[1-2]");
    const JobId wide = cluster.submit("-N2");
    const JobId next = cluster.submit("-w n2");
    cluster.end(wide, 3, "n1");
    EXPECT_THAT(cluster.job(wide), Is(JobState::Completing));
    EXPECT_TRUE(cluster.agent("n2").attempts.at(wide).has_stop());
    EXPECT_THAT(cluster.job(next), Is(JobState::Pending));

    cluster.end(wide, 0, "n2");
    EXPECT_THAT(cluster.job(wide), Is(JobState::Failed));
    EXPECT_EQ(cluster.job(wide).ending->exit.code, 3);
    EXPECT_THAT(cluster.job(next), RunsOn("n2"));
}

TEST(Hosts, ASilentNodeGoesDownOnlyAfterSlurmdTimeout) {
    auto cluster = TestCluster::of_hosts("SlurmdTimeout=60\nNodeName=n1");
    const JobId job = cluster.submit("--no-requeue");
    cluster.agent("n1").is_silent = true;
    cluster.pass(55s);
    EXPECT_THAT(cluster.job(job), RunsOn("n1"));
    EXPECT_THAT(cluster.why(job), HasSubstr("n1 is not responding"));

    cluster.pass(15s);
    EXPECT_THAT(cluster.job(job), Is(JobState::NodeFail));
    EXPECT_TRUE(condition_of(cluster, "n1").down);
    EXPECT_EQ(condition_of(cluster, "n1").reason, "Not responding");
}

TEST(Hosts, ANodeThatComesBackInTimeKeepsItsJob) {
    auto cluster = TestCluster::of_hosts("SlurmdTimeout=60\nNodeName=n1");
    const JobId job = cluster.submit("");
    cluster.agent("n1").is_silent = true;
    cluster.pass(50s);
    cluster.connect_agent("n1");
    cluster.pass(100s);
    EXPECT_THAT(cluster.job(job), RunsOn("n1"));
    EXPECT_THAT(cluster.agent("n1").launches, ElementsAre(job));
}

TEST(Hosts, ARestartedControllerGivesEachNodeItsWholeTimeOutAgain) {
    auto cluster = TestCluster::of_hosts("SlurmdTimeout=60\nNodeName=n1");
    const JobId job = cluster.submit("--no-requeue");
    cluster.agent("n1").is_silent = true;
    cluster.pass(50s);
    cluster.restart();
    cluster.pass(50s);
    EXPECT_THAT(cluster.job(job), RunsOn("n1"));
    cluster.pass(20s);
    EXPECT_THAT(cluster.job(job), Is(JobState::NodeFail));
}

TEST(Hosts, ANodeThatReturnsTakesNoWorkUntilItsStaleJobIsDead) {
    auto cluster = TestCluster::of_hosts("SlurmdTimeout=20\nReturnToService=1\nNodeName=n[1-2]");
    const JobId moved = cluster.submit("--requeue");
    cluster.agent("n1").is_silent = true;
    cluster.pass(30s);
    EXPECT_THAT(cluster.job(moved), RunsOn("n2"));

    const JobId next = cluster.submit("");
    cluster.connect_agent("n1");
    EXPECT_TRUE(cluster.agent("n1").attempts.at(moved).at_once());
    EXPECT_THAT(cluster.job(next), Is(JobState::Pending));

    cluster.end(moved, 137, "n1");
    EXPECT_THAT(cluster.job(next), RunsOn("n1"));
    EXPECT_THAT(cluster.job(moved), RunsOn("n2"));
}

TEST(Hosts, ReturnToServiceZeroLeavesANodeDownForTheAdmin) {
    auto cluster = TestCluster::of_hosts("SlurmdTimeout=20\nReturnToService=0\nNodeName=n1");
    cluster.agent("n1").is_silent = true;
    cluster.pass(30s);
    cluster.connect_agent("n1");
    const JobId job = cluster.submit("");
    EXPECT_THAT(cluster.job(job), Is(JobState::Pending));
    cluster.set_node("n1", proto::UpdateNodes::RESUME);
    EXPECT_THAT(cluster.job(job), RunsOn("n1"));
}

TEST(Hosts, LosingOneHostStopsAJobOnTheOthersUnlessItAsksToSurvive) {
    auto cluster = TestCluster::of_hosts("SlurmdTimeout=20\nNodeName=n[1-2] CPUs=2");
    const JobId frail = cluster.submit("-N2 --no-requeue");
    const JobId hardy = cluster.submit("-N2 --no-kill");
    cluster.agent("n2").is_silent = true;
    cluster.pass(30s);
    cluster.end(frail, 143, "n1");
    EXPECT_THAT(cluster.job(frail), Is(JobState::NodeFail));
    EXPECT_THAT(cluster.why(frail), HasSubstr("n2 stopped responding"));

    EXPECT_THAT(cluster.job(hardy), Is(JobState::Running));
    cluster.end(hardy, 0, "n1");
    EXPECT_THAT(cluster.job(hardy), Is(JobState::Completed));
}

TEST(Hosts, ANodeIsDrainedForAsLongAsItsAgentFindsAFault) {
    auto cluster = TestCluster::of_hosts("NodeName=n1");
    report(cluster, "n1", "/home is missing");
    const JobId job = cluster.submit("");
    EXPECT_THAT(cluster.job(job), Is(JobState::Pending));
    EXPECT_EQ(condition_of(cluster, "n1").reason, "/home is missing");

    report(cluster, "n1", "");
    EXPECT_THAT(cluster.job(job), RunsOn("n1"));
    EXPECT_FALSE(condition_of(cluster, "n1").drain);
}

TEST(Hosts, AFeatureThatAnAgentFindsCanBeAskedForWhileItIsAway) {
    auto cluster = TestCluster::of_hosts("NodeName=n[1-2]");
    EXPECT_THAT(cluster.try_submit("-C skylake"), IsRefused(Denial::InvalidFeature));
    report(cluster, "n2", "", "skylake");
    EXPECT_THAT(cluster.job(cluster.submit("-C skylake")), RunsOn("n2"));

    cluster.agent("n2").is_silent = true;
    cluster.restart();
    EXPECT_TRUE(cluster.try_submit("-C skylake"));
}

TEST(Hosts, AFailedPrologDrainsItsNodeAndHoldsTheJob) {
    auto cluster = TestCluster::of_hosts("NodeName=n[1-2]");
    const JobId job = cluster.submit("--requeue");
    cluster.end_as(job, {.outcome = JobState::Requeued, .explanation = "Prolog error"}, "n1", "Prolog error");
    EXPECT_THAT(cluster.job(job), Waits(Reason::RequeueHeld));
    EXPECT_EQ(condition_of(cluster, "n1").reason, "Prolog error");
    EXPECT_THAT(cluster.agent("n2").launches, IsEmpty());

    ASSERT_TRUE(cluster.act(fmt::to_string(job), &proto::ActOnJobs::mutable_release));
    EXPECT_THAT(cluster.job(job), RunsOn("n2"));
}

TEST(Hosts, AKillForMemoryOnAnyHostIsWhatWhyTells) {
    auto cluster = TestCluster::of_hosts("NodeName=n[1-2] RealMemory=1000");
    const JobId job = cluster.submit("-N2 --mem=100");
    cluster.end(job, 1, "n1");
    cluster.end_as(job, {.memory_kill = MemoryKill{"n2", Mebibytes{99}, Mebibytes{100}}}, "n2");
    EXPECT_THAT(cluster.job(job), Is(JobState::OutOfMemory));
    EXPECT_THAT(cluster.why(job), HasSubstr("On n2 it reached a peak of 99 MB against its limit of 100 MB"));
}

}  // namespace
}  // namespace berth
