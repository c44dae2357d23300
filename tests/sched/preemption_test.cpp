#include <fmt/format.h>

#include "sched/workload.h"
#include "support/job_matchers.h"
#include "support/test_cluster.h"

namespace berth {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

std::string by_partition(std::string_view nodes, std::string_view low = "PreemptMode=REQUEUE") {
    return fmt::format(R"(
        PreemptType=preempt/partition_prio
        Licenses=matlab:1
        {}
        PartitionName=high Nodes=ALL Default=YES PriorityTier=2
        PartitionName=low Nodes=ALL {})",
                       nodes, low);
}

constexpr std::string_view by_qos = R"(
    PreemptType=preempt/qos
    PreemptMode=REQUEUE
    AccountingStorageEnforce=limits
    PriorityType=priority/multifactor
    PriorityWeightQOS=1000
    NodeName=n1 CPUs=4)";

/// The QOS that may be preempted has the higher priority.
constexpr std::string_view qos = R"(
    QOS - irq:Priority=200
    QOS - rtq:Priority=100:Preempt=irq:MaxJobsPerUser=2
    Account - all:QOS=normal,irq,rtq
    Parent - all
    User - alice
    User - bob)";

std::vector<JobId> being_stopped(TestCluster& cluster) {
    std::vector<JobId> jobs;
    for (const auto& [job, control] : cluster.agent().attempts) {
        if (control.has_stop()) jobs.push_back(job);
    }
    return jobs;
}

TEST(Preemption, TheJobThatHasDoneLeastGoesBackToTheQueue) {
    TestCluster cluster{by_partition("NodeName=n[1-2] CPUs=4")};
    cluster.submit("-p low -c4");
    cluster.pass(1h);
    const JobId young = cluster.submit("-p low -c4");
    const JobId owner = cluster.submit("-c2");
    ASSERT_THAT(being_stopped(cluster), ElementsAre(young));
    EXPECT_THAT(cluster.why(owner), testing::HasSubstr("is preempted"));

    cluster.end_overdue();
    EXPECT_THAT(cluster.job(owner), RunsOn("n2"));
    EXPECT_THAT(cluster.job(young), Waits(Reason::Resources));
    EXPECT_EQ(cluster.history(true).at(1).ending->outcome, JobState::Preempted);
}

TEST(Preemption, UnderCancelOrWithoutRequeueItEnds) {
    for (const auto& [mode, option] : {std::pair{"PreemptMode=CANCEL", ""}, {"PreemptMode=REQUEUE", "--no-requeue"}}) {
        TestCluster cluster{by_partition("NodeName=n1", mode)};
        const JobId low = cluster.submit(fmt::format("-p low {}", option));
        cluster.submit("");
        cluster.end_overdue();
        EXPECT_THAT(cluster.job(low), Is(JobState::Preempted));
        EXPECT_THAT(cluster.why(low), testing::HasSubstr("was preempted by job 2"));
    }
}

TEST(Preemption, NothingIsStoppedUnlessThatStartsTheJob) {
    TestCluster cluster{by_partition("NodeName=n1 CPUs=4")};
    cluster.submit("-c1");
    cluster.submit("-p low -c3");
    const JobId wide = cluster.submit("-c4");
    EXPECT_THAT(being_stopped(cluster), IsEmpty());

    cluster.end(JobId{1});
    cluster.end_overdue();
    EXPECT_THAT(cluster.job(wide), RunsOn("n1"));
}

TEST(Preemption, NoMoreAreStoppedWhileTheFirstAreLeaving) {
    TestCluster cluster{by_partition("NodeName=n[1-3] CPUs=4")};
    cluster.submit("-p low -c4 --array=1-3");
    cluster.submit("-c2");
    cluster.submit("-c2");
    cluster.pass(10s);
    cluster.restart();
    EXPECT_THAT(being_stopped(cluster), testing::SizeIs(1));
}

TEST(Preemption, JobsThatAreShorterThanTheGraceTimeDoNotQueueForOneVictim) {
    TestCluster cluster{by_partition("NodeName=n[1-3]", "PreemptMode=REQUEUE GraceTime=600")};
    cluster.submit("-p low --array=1-3");
    for (int job = 0; job < 3; ++job) cluster.submit("-t 5");
    cluster.pass(10min);
    EXPECT_THAT(being_stopped(cluster), testing::SizeIs(3));
}

TEST(Preemption, AJobThatIsChangedLosesTheRoomThatItMade) {
    TestCluster cluster{by_qos};
    cluster.load(qos);
    const JobId victim = cluster.submit("-q irq -c4", bob);
    const JobId changeling = cluster.submit("-q rtq");
    ASSERT_TRUE(cluster.update(changeling, [](proto::JobRequest& request) { request.set_qos("normal"); }));
    cluster.end_overdue();
    EXPECT_THAT(cluster.job(victim), RunsOn("n1"));
}

TEST(Preemption, ALicenceIsTakenBackToo) {
    TestCluster cluster{by_partition("NodeName=n[1-3]")};
    cluster.submit("-p low");
    const JobId holder = cluster.submit("-p low -L matlab");
    cluster.submit("-L matlab");
    EXPECT_THAT(being_stopped(cluster), ElementsAre(holder));
}

TEST(Preemption, InItsGraceTimeAJobsStepsAreWarnedAndItRunsOn) {
    TestCluster cluster{by_partition("NodeName=n1", "PreemptMode=REQUEUE GraceTime=120")};
    const JobId low = cluster.submit("-p low");
    const JobId high = cluster.submit("");
    ASSERT_THAT(cluster.agent().signals, testing::SizeIs(1));
    EXPECT_FALSE(cluster.agent().signals[0].to_script());
    cluster.pass(119s);
    cluster.restart();
    EXPECT_THAT(being_stopped(cluster), IsEmpty());

    cluster.pass(1s);
    EXPECT_THAT(being_stopped(cluster), ElementsAre(low));
    cluster.end_overdue();
    EXPECT_THAT(cluster.job(high), RunsOn("n1"));
}

TEST(Preemption, AJobThatSavesItsWorkAndLeavesInItsGraceTimeIsRequeued) {
    TestCluster cluster{by_partition("NodeName=n1", "PreemptMode=REQUEUE GraceTime=120")};
    const JobId low = cluster.submit("-p low");
    cluster.submit("");
    cluster.end(low, 0);
    EXPECT_THAT(cluster.job(low), Waits(Reason::Resources));
}

TEST(Preemption, AnExemptTimeIsWaitedOut) {
    TestCluster cluster{"PreemptExemptTime=10" + by_partition("NodeName=n1")};
    const JobId low = cluster.submit("-p low");
    cluster.submit("");
    cluster.pass(9min);
    EXPECT_THAT(being_stopped(cluster), IsEmpty());
    cluster.pass(1min);
    EXPECT_THAT(being_stopped(cluster), ElementsAre(low));
}

TEST(Preemption, TheRoomGoesToThePreemptorThoughOthersHaveMorePriority) {
    TestCluster cluster{by_qos};
    cluster.load(qos);
    cluster.submit("-q irq -c4 --array=1-100", bob);
    const JobId urgent = cluster.submit("-q rtq -c4");
    cluster.end_overdue();

    EXPECT_THAT(cluster.job(urgent), RunsOn("n1"));
    EXPECT_THAT(cluster.agent().launches, testing::SizeIs(2));
}

TEST(Preemption, AnArrayPreemptsOnlyForTheTasksThatItsLimitsLetStart) {
    for (const auto& [array, victims] : {std::pair{"1-4", 2}, {"1-4%1", 1}}) {
        TestCluster cluster{by_qos};
        cluster.load(qos);
        cluster.submit("-q irq --array=1-4", bob);
        cluster.submit(fmt::format("-q rtq --array={}", array));
        EXPECT_THAT(being_stopped(cluster), testing::SizeIs(victims)) << array;
        cluster.end_overdue();
        EXPECT_THAT(being_stopped(cluster), IsEmpty());
    }
}

TEST(Preemption, OnlyTheQosThatIsListedIsPreempted) {
    TestCluster cluster{by_qos};
    cluster.load(qos);
    cluster.submit("-c2", bob);
    cluster.submit("-q irq -c2", bob);
    cluster.submit("-q rtq -c3");
    cluster.submit("-q normal -c2");
    EXPECT_THAT(being_stopped(cluster), IsEmpty());
}

/// The CPU time that is lost by stopping these, if that makes room for so many CPUs on each of so many nodes.
std::optional<std::int64_t> loss(const std::vector<Job>& running, const std::function<bool(std::size_t)>& is_stopped,
                                 int nodes, std::uint32_t cpus, Time now) {
    std::map<std::string, std::uint32_t> free{{"n1", 8}, {"n2", 8}, {"n3", 8}};
    std::int64_t lost = 0;
    for (std::size_t place = 0; place < running.size(); ++place) {
        const Run& run = *running[place].run;
        if (is_stopped(place)) lost += run.held.cpus * (now - run.started + 60s).count();
        for (const NodeShare& share : run.shares) free[share.node] -= is_stopped(place) ? 0 : share.cpus.size();
    }
    const bool fits = std::ranges::count_if(free, [&](const auto& node) { return node.second >= cpus; }) >= nodes;
    return fits ? std::optional{lost} : std::nullopt;
}

TEST(PreemptionProperty, NoOtherChoiceLosesLessWork) {
    int evictions = 0;
    for (unsigned seed = 1; seed <= 60; ++seed) {
        Workload random{seed};
        TestCluster cluster{by_partition("NodeName=n[1-3] CPUs=8")};
        for (int job = 0; job < 10; ++job) {
            const JobId id =
                cluster.submit("-p low " + random.one_of({"-c1", "-c2", "-c3", "-c5", "-N2 -c1", "-N2 -c2"}));
            if (!cluster.job(id).run) std::ignore = cluster.cancel(id);
            cluster.pass(Duration{random.between(0, 2000)});
        }
        const std::vector<Job> running = cluster.queue();
        const int nodes = random.between(1, 2);
        const std::uint32_t cpus = random.between(2, 8);
        cluster.submit(fmt::format("-N{} -c{}", nodes, cpus));

        std::int64_t least = std::numeric_limits<std::int64_t>::max();
        for (unsigned subset = 0; subset < 1U << running.size(); ++subset) {
            const auto is_in = [&](std::size_t place) { return (subset >> place & 1) != 0; };
            least = std::min(least, loss(running, is_in, nodes, cpus, cluster.now()).value_or(least));
        }
        const auto is_stopped = [&](std::size_t place) {
            return cluster.agent().attempts.at(running[place].id).has_stop();
        };
        EXPECT_EQ(loss(running, is_stopped, nodes, cpus, cluster.now()), least) << "seed " << seed;
        evictions += least > 0 ? 1 : 0;
    }
    EXPECT_GT(evictions, 30);
}

TEST(Preemption, AmongThousandsItStopsOnlyTheJobsInItsWay) {
    TestCluster cluster{by_partition("NodeName=n[1-40] CPUs=32")};
    cluster.together([&] {
        for (int job = 0; job < 40 * 32; ++job) cluster.send(cluster.submission("-p low"));
    });
    const JobId wide = cluster.submit("-N36 -c10");
    EXPECT_EQ(being_stopped(cluster).size(), 36 * 10);
    cluster.together([&] { cluster.end_overdue(); });
    EXPECT_THAT(cluster.job(wide), Is(JobState::Running));
}

}  // namespace
}  // namespace berth
