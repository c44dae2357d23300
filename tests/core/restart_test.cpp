/// What holds when a controller or an agent goes away and comes back.

#include "support/job_matchers.h"
#include "support/test_cluster.h"

namespace berth {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

TEST(Restart, JobsKeepTheirPlacesAndNoneIsLaunchedTwice) {
    TestCluster cluster{"NodeName=n1 CPUs=2"};
    const JobId running = cluster.submit("-n2");
    cluster.submit("-n2");
    cluster.submit("--hold");
    cluster.restart();

    EXPECT_THAT(cluster.queue(), ElementsAre(RunsOn("n1"), Waits(Reason::Resources), Waits(Reason::JobHeldUser)));
    EXPECT_THAT(cluster.agent().launches, ElementsAre(running));
}

TEST(Restart, AnAgentOfAProtocolThatIsNotSpokenIsGivenNothing) {
    TestCluster cluster{"NodeName=n1 CPUs=1"};
    proto::FromAgent message;
    message.mutable_hello()->set_oldest_protocol(protocol_version + 1);
    const JobId job = cluster.submit("");
    cluster.tell(message);

    EXPECT_THAT(cluster.job(job), RunsOn("n1"));
    EXPECT_THAT(cluster.agent().launches, ElementsAre(job));
}

TEST(Restart, IdsAreNotUsedAgain) {
    TestCluster cluster{"NodeName=n1 CPUs=1"};
    const JobId first = cluster.submit("");
    cluster.end(first);
    cluster.restart();

    EXPECT_GT(cluster.submit(""), first);
}

TEST(Restart, ARepeatedSubmissionMakesNoSecondJob) {
    TestCluster cluster{"NodeName=n1 CPUs=4"};
    proto::Request request = cluster.submission("");
    request.mutable_submit()->set_key(0xfeedfacecafebeef);
    const std::uint32_t job = cluster.ask(request)->accepted().job();
    cluster.end(JobId{job});
    cluster.restart();

    EXPECT_EQ(cluster.ask(request)->accepted().job(), job);
    EXPECT_THAT(cluster.queue(), IsEmpty());
    EXPECT_NE(cluster.ask(request, bob)->accepted().job(), job);
}

TEST(Restart, ALaunchThatNeverArrivedIsSentAgainWithAllOfItsTime) {
    TestCluster cluster{"NodeName=n1 CPUs=1"};
    const JobId job = cluster.submit("-t 1");
    cluster.agent().attempts.clear();
    cluster.pass(1h);
    cluster.restart();

    EXPECT_EQ(Time{Duration{cluster.agent().attempts.at(job).deadline()}}, cluster.now() + 1min);
    EXPECT_EQ(cluster.job(job).restarts, 0);
}

TEST(Restart, AHostThatRebootedMayHaveRunTheJobSoItIsANewAttempt) {
    TestCluster cluster{"NodeName=n1 CPUs=2"};
    const JobId again = cluster.submit("");
    const JobId once = cluster.submit("--no-requeue");
    cluster.lose_agent();
    cluster.agent().attempts.clear();
    ++cluster.agent().spool;
    cluster.connect_agent();

    EXPECT_EQ(cluster.job(again).restarts, 1);
    EXPECT_THAT(cluster.job(once), Is(JobState::NodeFail));
}

TEST(Restart, AnAttemptThatTheStoreDoesNotKnowIsStopped) {
    TestCluster cluster{"NodeName=n1 CPUs=1"};
    const JobId stray{42};
    Attempt{stray}.to(*cluster.agent().attempts[stray].mutable_attempt());
    cluster.restart();

    EXPECT_TRUE(cluster.agent().attempts.at(stray).has_stop());
    cluster.end(stray);
    EXPECT_THAT(cluster.agent().attempts, IsEmpty());
}

TEST(Restart, ADrainAndAnAccountOutlastIt) {
    TestCluster cluster{"AccountingStorageEnforce=associations\nNodeName=n[1-2] CPUs=1"};
    EXPECT_THAT(cluster.try_submit(""), IsRefused(Denial::InvalidAccount));
    cluster.load("Account - physics\nParent - physics\nUser - alice");
    cluster.set_node("n1", proto::UpdateNodes::DRAIN);
    cluster.restart();

    const Job job = cluster.job(cluster.submit(""));
    EXPECT_THAT(job, RunsOn("n2"));
    EXPECT_EQ(job.request().account, "physics");
}

TEST(Reconfigure, JobsStayAndNewNodesAreUsedAtOnce) {
    TestCluster cluster{"NodeName=n2 CPUs=1"};
    cluster.submit("");
    cluster.submit("");
    cluster.submit("");
    cluster.reconfigure("NodeName=n[1-2] CPUs=1");

    EXPECT_THAT(cluster.queue(), ElementsAre(RunsOn("n2"), RunsOn("n1"), Waits(Reason::Resources)));
}

TEST(Reconfigure, AJobOutlivesItsNodeAndItsPartition) {
    TestCluster cluster{"NodeName=old CPUs=4\nPartitionName=gone Nodes=ALL Default=YES"};
    const JobId running = cluster.submit("-n4");
    const JobId waiting = cluster.submit("");
    cluster.reconfigure("NodeName=new CPUs=1");

    EXPECT_THAT(cluster.job(waiting), Waits(Reason::PartitionConfig));
    cluster.end(running);
    EXPECT_THAT(cluster.job(running), Is(JobState::Completed));
}

TEST(Reconfigure, ANodeThatShrinksUnderAJobTakesNoOther) {
    TestCluster cluster{"NodeName=n1 CPUs=8"};
    const JobId large = cluster.submit("-n8");
    cluster.reconfigure("NodeName=n1 CPUs=2");
    const JobId small = cluster.submit("");

    EXPECT_THAT(cluster.job(small), Waits(Reason::Resources));
    cluster.end(large);
    EXPECT_THAT(cluster.job(small), RunsOn("n1"));
}

}  // namespace
}  // namespace berth
