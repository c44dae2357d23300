#include <random>

#include <fmt/format.h>

#include "support/job_matchers.h"
#include "support/test_cluster.h"

namespace berth {
namespace {

using testing::AllOf;
using testing::HasSubstr;

MATCHER_P(IsHeldBy, reason, "") { return arg.state == JobState::Pending && to_string(arg.reason) == reason; }  // NOLINT

/// Physics has alice and bob, and lies beneath science.
struct Limited : TestCluster {
    explicit Limited(std::string_view dump, std::string_view settings = "")
        : TestCluster{fmt::format(R"(
            SelectTypeParameters=CR_Core_Memory
            DefMemPerCPU=100
            GresTypes=gpu
            AccountingStorageEnforce=limits,qos
            AccountingStorageTRES=gres/gpu
            PriorityType=priority/multifactor
            PriorityDecayHalfLife=0
            NodeName=n[1-4] CPUs=8 RealMemory=8000 Gres=gpu:2
            PartitionName=main Nodes=ALL Default=YES
            {})",
                                  settings)} {
        load(
            "Account - science\nAccount - other\nParent - other\nUser - carol\nParent - science\nAccount - physics\n"
            "Parent - physics\nUser - alice\nUser - bob");
        load(dump);
    }
};

TEST(Limit, EachKindHoldsTheJobThatWouldPassItWithSlurmsReason) {
    struct Case {
        std::string_view limit, first, second, reason;
    };
    for (const auto& [limit, first, second, reason] : std::to_array<Case>({
             {"Account - science:GrpJobs=1", "", "", "AssocGrpJobsLimit"},
             {"Account - science:GrpTRES=mem=1000", "--mem=600", "--mem=401", "AssocGrpMemLimit"},
             {"Account - science:GrpTRES=billing=4", "-c3", "-c2", "AssocGrpBilling"},
             {"Account - science:GrpTRES=node=1", "-c7", "-c2", "AssocGrpNodeLimit"},
             {"Account - science:GrpTRESRunMins=cpu=100", "-c2 -t 30", "-t 41", "AssocGrpCPURunMinutesLimit"},
             {"Account - science:MaxJobs=1", "", "", "AssocMaxJobsLimit"},
             {"Account - science:MaxTRESPerJob=cpu=7", "-c7", "--exclusive", "AssocMaxCpuPerJobLimit"},
             {"Account - science:MaxTRESPerNode=gres/gpu=1", "-N2 --gres=gpu:1", "--gres=gpu:2", "AssocMaxGRESPerNode"},
             {"Account - science:MaxTRESMinsPerJob=cpu=60", "-c2 -t 30", "-c2 -t 31", "AssocMaxCpuMinutesPerJobLimit"},
             {"QOS - normal:GrpTRES=gres/gpu=3", "--gres=gpu:2", "--gres=gpu:2", "QOSGrpGRES"},
             {"QOS - normal:MaxTRESPerAccount=cpu=4", "-c4", "", "MaxCpuPerAccount"},
             {"QOS - normal:MaxJobsPerAccount=1", "", "", "MaxJobsPerAccount"},
             {"QOS - normal:MaxTRESPerUser=mem=1G", "--mem=1G", "", "QOSMaxMemoryPerUser"},
             {"QOS - normal:MinTRESPerJob=cpu=2", "-c2", "", "QOSMinCpuNotSatisfied"},
         })) {
        SCOPED_TRACE(limit);
        Limited cluster{limit};
        EXPECT_THAT(cluster.job(cluster.submit(first)), Is(JobState::Running));
        const JobId held = cluster.submit(second);
        EXPECT_THAT(cluster.job(held), IsHeldBy(reason));
        cluster.restart();
        EXPECT_THAT(cluster.job(held), IsHeldBy(reason));
    }
}

TEST(Limit, ANodeThatJobsShareCountsOnce) {
    Limited cluster{"QOS - normal:MaxTRESPerUser=node=1"};
    cluster.submit("--array=1-9");
    EXPECT_EQ(cluster.state().planner().running_count(), 8);
}

TEST(Limit, ARangeOfNodesShrinksToIt) {
    Limited cluster{"Account - science:MaxTRESPerJob=node=2"};
    EXPECT_THAT(cluster.job(cluster.submit("-N1-4")), RunsOn("n[1-2]"));
}

TEST(Limit, TasksAreDealtSoThatNoNodePassesIt) {
    Limited cluster{"Account - science:MaxTRESPerNode=cpu=4,mem=1000"};
    EXPECT_THAT(cluster.job(cluster.submit("-N2 -n8")), RunsOn("n[1-2]"));
    EXPECT_THAT(cluster.job(cluster.submit("-n6 --mem-per-cpu=500")), RunsOn("n[1-3]"));
    EXPECT_THAT(cluster.job(cluster.submit("-N2 -n9")), IsHeldBy("AssocMaxCpuPerNode"));
}

TEST(Limit, ATimeMinJobGetsAllTheTimeThatItAllows) {
    Limited cluster{"Account - science:MaxTRESMinsPerJob=cpu=60"};
    EXPECT_EQ(cluster.job(cluster.submit("-c2 --time-min=1 -t 120")).time_limit, 30min);
}

TEST(Limit, ThePartitionsQosComesFirstThenTheJobsThenTheUser) {
    Limited cluster{R"(
        QOS - part:MaxTRESPerJob=cpu=2
        QOS - wide:MaxTRESPerJob=cpu=4
        QOS - over:MaxTRESPerJob=cpu=4:Flags=OverPartQOS
        Account - science:QOS=normal,wide,over:MaxTRESPerJob=cpu=1,mem=500)",
                    "PartitionName=capped Nodes=ALL QOS=part"};
    EXPECT_THAT(cluster.job(cluster.submit("-c2")), IsHeldBy("AssocMaxCpuPerJobLimit"));
    EXPECT_THAT(cluster.job(cluster.submit("-c4 -q wide")), Is(JobState::Running));
    EXPECT_THAT(cluster.job(cluster.submit("-c4 -q wide --mem=501")), IsHeldBy("AssocMaxMemPerJob"));
    EXPECT_THAT(cluster.job(cluster.submit("-c4 -q wide -p capped")), IsHeldBy("QOSMaxCpuPerJobLimit"));
    EXPECT_THAT(cluster.job(cluster.submit("-c4 -q over -p capped")), Is(JobState::Running));
}

TEST(Limit, GroupLimitsHoldAtEveryLevel) {
    Limited cluster{"Account - science:GrpTRES=cpu=4\nParent - physics\nUser - alice:GrpTRES=cpu=100"};
    cluster.submit("-c3", bob);
    const JobId job = cluster.submit("-c2");
    EXPECT_THAT(cluster.why(job),
                AllOf(HasSubstr("account science has GrpTRES=cpu=4, with 3 in use, and the job needs 2 more"),
                      HasSubstr("job 1 of bob")));
    cluster.end(JobId{1});
    EXPECT_THAT(cluster.job(job), Is(JobState::Running));
}

TEST(Limit, AHeldJobIsPromisedNothing) {
    Limited cluster{"Parent - physics\nUser - alice:MaxJobs=1"};
    cluster.submit("-t 10");
    const JobId held = cluster.submit("-N4 --exclusive -t 60");

    EXPECT_THAT(cluster.job(cluster.submit("-N3 --exclusive -t 600", carol)), Is(JobState::Running));
    EXPECT_FALSE(cluster.job(held).forecast);
}

TEST(Limit, NoMoreIsPromisedThanCouldRunAtOnce) {
    Limited cluster{"Parent - physics\nUser - alice:MaxJobs=1"};
    cluster.submit("-N4 --exclusive -t 60", carol);
    EXPECT_TRUE(cluster.job(cluster.submit("-t 60")).forecast);
    EXPECT_FALSE(cluster.job(cluster.submit("-t 60")).forecast);
}

TEST(Limit, RunningMinutesEaseAsTimePasses) {
    Limited cluster{"Account - science:GrpTRESRunMins=cpu=100"};
    cluster.submit("-t 80");
    const JobId job = cluster.submit("-t 50");
    cluster.pass(29min);
    EXPECT_THAT(cluster.job(job), Is(JobState::Pending));
    cluster.pass(1min);
    EXPECT_THAT(cluster.job(job), Is(JobState::Running));
}

TEST(Limit, ASpentBudgetStopsRunningJobsUntilItIsCleared) {
    Limited cluster{"Account - science:GrpTRESMins=cpu=100"};
    const JobId spender = cluster.submit("-c4 -t 60");
    cluster.pass(25min);
    cluster.end_overdue();
    EXPECT_THAT(cluster.job(spender), Is(JobState::Timeout));
    EXPECT_THAT(cluster.why(spender), HasSubstr("GrpTRESMins=cpu=100, with 100 used"));
    const JobId next = cluster.submit("", bob);
    EXPECT_THAT(cluster.job(next), IsHeldBy("AssocGrpCPUMinutesLimit"));

    proto::Request clear;
    clear.mutable_change_accounts()->add_cleared_associations(cluster.share("science").id);
    EXPECT_THAT(cluster.ask(clear, bob), IsRefused(Denial::AccessDenied));
    ASSERT_TRUE(cluster.ask(clear, root));
    EXPECT_THAT(cluster.job(next), Is(JobState::Running));
}

TEST(Limit, UnderSafeAJobStartsOnlyIfTheBudgetCoversAllOfIt) {
    Limited cluster{"Account - science:GrpTRESMins=cpu=100", "AccountingStorageEnforce=safe"};
    const JobId first = cluster.submit("-c2 -t 30");
    const JobId second = cluster.submit("-t 41");
    cluster.pass(29min);
    EXPECT_THAT(cluster.job(second), IsHeldBy("AssocGrpCPUMinutesLimit"));
    cluster.end(first);
    EXPECT_THAT(cluster.job(second), Is(JobState::Running));
}

TEST(Limit, AQosWithoutDecayIsAQuota) {
    Limited cluster{"QOS - normal:Flags=NoDecay:GrpWall=60", "PriorityDecayHalfLife=1:00:00"};
    cluster.submit("-t 60");
    cluster.pass(1h);
    cluster.end_overdue();
    cluster.pass(1000h);
    EXPECT_THAT(cluster.job(cluster.submit("")), IsHeldBy("QOSGrpWallLimit"));
}

TEST(Limit, OnlySoManyJobsGainAge) {
    Limited cluster{"Account - science:MaxJobsAccrue=1", "PriorityWeightAge=700"};
    cluster.submit("-N4 --exclusive", carol);
    const JobId first = cluster.submit("");
    const JobId second = cluster.submit("");
    cluster.pass(24h);
    cluster.restart();
    EXPECT_EQ(cluster.job(first).priority, 100);
    EXPECT_THAT(cluster.why(second), HasSubstr("it does not age yet: user alice in physics has MaxJobsAccrue=1"));

    ASSERT_TRUE(cluster.cancel(first));
    cluster.pass(48h);
    EXPECT_EQ(cluster.job(second).priority, 200);
}

TEST(Limit, AnUpdateCannotSlipPastOneOnSubmissions) {
    Limited cluster{"QOS - few:MaxSubmitJobsPerUser=2\nAccount - science:QOS=normal,few"};
    const JobId few = cluster.submit("-H -q few");
    const JobId array = cluster.submit("-H --array=1-2");
    const auto move = [](proto::JobRequest& request) { request.set_qos("few"); };
    EXPECT_THAT(cluster.update(array, move), IsRefused(Denial::BreaksPolicy));

    ASSERT_TRUE(cluster.cancel(few));
    EXPECT_TRUE(cluster.update(array, move));
    cluster.restart();
    EXPECT_THAT(cluster.try_submit("-q few"), IsRefused(Denial::BreaksPolicy));
}

TEST(Limit, AQosCanLiftAPartitionsLimitsOrScaleAnAssociations) {
    Limited cluster{R"(
        QOS - long:Flags=PartitionTimeLimit,PartitionMaxNodes:LimitFactor=2
        Account - science:QOS=normal,long:MaxTRESPerJob=cpu=1)",
                    "PartitionName=short Nodes=ALL MaxTime=10 MaxNodes=1"};
    EXPECT_THAT(cluster.job(cluster.submit("-p short -t 60")), Waits(Reason::PartitionTimeLimit));
    const Job job = cluster.job(cluster.submit("-p short -t 60 -N2 -q long"));
    EXPECT_THAT(job, RunsOn("n[1-2]"));
    EXPECT_EQ(job.time_limit, 1h);
}

TEST(LimitProperty, NoneIsEverExceededAndEveryJobRunsInTheEnd) {
    const std::vector<std::string> requests{
        "-c1", "-c3", "-n6", "--exclusive", "-N2", "--gres=gpu:1", "-c2 --array=1-3", "-N1-3"};
    for (unsigned seed = 1; seed <= 10; ++seed) {
        std::mt19937 random{seed};
        Limited cluster{"QOS - normal:MaxTRESPerUser=cpu=10,node=3\nAccount - science:GrpTRES=cpu=14,gres/gpu=3"};
        cluster.after_settling = [&] {
            std::map<std::string, Quantities> held;
            for (const Job& job : cluster.state().jobs.all()) {
                for (const std::string& owner : {job.owner().user, job.request().account})
                    add(held[owner], job.run ? quantities_of(job.run->held) : Quantities{});
            }
            EXPECT_LE(std::max(amount_of(held["alice"], "cpu"), amount_of(held["bob"], "cpu")), 10);
            EXPECT_LE(amount_of(held["physics"], "cpu"), 14);
            EXPECT_LE(amount_of(held["physics"], "gres/gpu"), 3);
        };
        for (int step = 0; step < 150; ++step) {
            if (step < 40)
                cluster.submit(requests[random() % requests.size()] + " -t 5",
                               std::array{alice, bob, carol}[random() % 3]);
            if (random() % 30 == 0) cluster.restart();
            cluster.pass(Duration{random() % (step < 40 ? 100 : 600)});
            cluster.end_overdue();
        }
        EXPECT_THAT(cluster.queue(), testing::IsEmpty()) << "seed " << seed;
    }
}

TEST(Limit, AQosLiftsAPartitionsBoundsOnNodesThoughNoneAreAskedFor) {
    Limited cluster{"QOS - normal:Flags=PartitionMaxNodes,PartitionMinNodes",
                    "PartitionName=two Nodes=ALL MinNodes=2 MaxNodes=2"};
    EXPECT_THAT(cluster.job(cluster.submit("-p two -n24")), RunsOn("n[1-3]"));
    EXPECT_THAT(cluster.job(cluster.submit("-p two -n4")), RunsOn("n4"));
}

}  // namespace
}  // namespace berth
