#include <gmock/gmock.h>

#include "sim/support.h"
#include "support/scratch_folder.h"

namespace berth::sim {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class ConfiguredSite : public testing::Test {
protected:
    /// Two nodes of four CPUs, of which the second has GPUs.
    std::string configure(std::string_view more = "", const std::string& name = "slurm.conf") const {
        return folder_.write(name, fmt::format(R"(SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
DefMemPerCPU=100
GresTypes=gpu
NodeName=c1 CPUs=4 RealMemory=1000 Features=old
NodeName=g1 CPUs=4 RealMemory=1000 Gres=gpu:V100:2
PartitionName=main Nodes=ALL Default=YES MaxTime=1-0 DefaultTime=5
{}
)",
                                               more));
    }

    void give_settings(std::string_view berth_conf) const { folder_.write("berth.conf", berth_conf); }

    void give_accounts(std::string_view qos, std::string_view accounts) const {
        give_settings("Accounts=accounts.cfg\n");
        folder_.write("accounts.cfg", fmt::format("{}\nCluster - 'berth'\nParent - 'root'\n{}\n", qos, accounts));
    }

    Study replay_on(std::string_view more, std::string trace) const {
        return study_of(std::move(trace), {.configurations = {configure(more)}});
    }

    static std::vector<std::string> drops_of(const Study& study) {
        return reasons_of(study.trials.front().schedule.dropped);
    }

private:
    ScratchFolder folder_;
};

TEST_F(ConfiguredSite, ProcessorsBecomeTasksThatSpanNodes) {
    const Study study = replay_on("", swf(1, {{.size = 6}, {.size = 2}, {.size = 1}}));
    EXPECT_THAT(waits_of(study), ElementsAre(0, 0, 100));
    EXPECT_EQ(study.trials.front().processors, 8);
}

TEST_F(ConfiguredSite, ItsOwnPolicyHoldsUnlessAnotherIsNamed) {
    const std::string path = configure("SchedulerType=sched/builtin");
    const std::string trace = swf(8, {{.size = 7}, {.size = 8}, {.run = 10}});
    const Study own = study_of(trace, {.configurations = {path}});
    EXPECT_EQ(own.trials.front().policy, "fcfs");
    EXPECT_THAT(waits_of(own), ElementsAre(0, 100, 200));
    EXPECT_THAT(waits_of(study_of(trace, {.policies = {Discipline::Easy}, .configurations = {path}})),
                ElementsAre(0, 100, 0));
}

TEST_F(ConfiguredSite, EachConfigurationGetsAColumnUnderItsName) {
    const Study study = study_of(
        swf(8, {{.size = 8}, {.size = 8}}),
        {.configurations = {configure("", "now.conf"), configure("NodeName=x CPUs=8 RealMemory=1000", "more.conf")}});
    EXPECT_EQ(study.trials.at(0).label, "now.conf backfill");
    EXPECT_THAT(waits_of(study, 0), ElementsAre(0, 100));
    EXPECT_EQ(study.trials.at(1).label, "more.conf backfill");
    EXPECT_THAT(waits_of(study, 1), ElementsAre(0, 0));
}

TEST_F(ConfiguredSite, JobsContendForGpusMemoryAndFeatures) {
    const Study study = replay_on("", R"(JobID|Submit|ElapsedRaw|ReqTRES|Constraints
1|0|100|cpu=1,gres/gpu:v100=2,gres/gpu=2|
2|0|100|cpu=1,gres/gpu=1|
3|0|300|cpu=1,mem=900M,node=1|old
4|0|100|cpu=1,mem=200M,node=1|old
)");
    EXPECT_THAT(waits_of(study), ElementsAre(0, 100, 0, 300));
}

TEST_F(ConfiguredSite, WholeNodesCountAsUsed) {
    const Study study = replay_on("PartitionName=whole Nodes=ALL OverSubscribe=EXCLUSIVE AllowGroups=staff",
                                  "JobID|Submit|ElapsedRaw|NCPUS|Partition\n1|0|100|1|whole\n");
    EXPECT_DOUBLE_EQ(study.trials.front().metrics.utilization, 0.5);
}

TEST_F(ConfiguredSite, AJobWithoutALimitIsCutAtItsPartitionsDefault) {
    const Study study =
        replay_on("", "JobID|Submit|ElapsedRaw|NCPUS|Timelimit\n1|0|9000|8|Partition_Limit\n2|0|60|8|01:00\n");
    EXPECT_THAT(waits_of(study), ElementsAre(0, 300));
}

TEST_F(ConfiguredSite, JobsThatAreRefusedOrNeverStartAreCountedByReason) {
    const Study study = replay_on("", R"(JobID|Submit|ElapsedRaw|NCPUS|Partition|Timelimit
1|0|60|1|gone|10:00
2|0|60|1|main|2-00:00:00
3|0|60|1|main|10:00
)");
    EXPECT_THAT(waits_of(study), ElementsAre(-1, -1, 0));
    EXPECT_THAT(drops_of(study),
                ElementsAre("1 never started: PartitionTimeLimit", "1 refused: Invalid partition name specified"));
}

TEST_F(ConfiguredSite, EveryJobOfALongQueueThatNeverMovesIsCounted) {
    const Study study = replay_on("PrivateData=jobs\nPartitionName=shut Nodes=ALL State=DOWN Hidden=YES", [] {
        std::string trace = "JobID|Submit|ElapsedRaw|NCPUS|Partition\n1|0|60|1|main\n";
        for (int job = 2; job <= 9001; ++job) trace += fmt::format("{}|0|60|1|shut\n", job);
        return trace;
    }());
    EXPECT_THAT(drops_of(study), ElementsAre("9000 never started: PartitionDown"));
}

TEST_F(ConfiguredSite, FairShareWorksForUsersThatTheSiteHasNotHeardOf) {
    const Study study = replay_on(
        "AccountingStorageEnforce=associations\nPriorityType=priority/multifactor\nPriorityWeightFairshare=1000",
        swf(8, {{.run = 3600, .size = 8}, {.submit = 1, .size = 8}, {.submit = 2, .size = 8, .user = 2, .group = 2}}));
    EXPECT_THAT(waits_of(study), ElementsAre(0, 3699, 3598));
    EXPECT_THAT(study.notes, ElementsAre(HasSubstr("2 accounts, 2 user associations")));
}

TEST_F(ConfiguredSite, TheAccountsFilesLimitsAndRightsHoldAndAnUnknownQosIsOpen) {
    give_accounts("QOS - 'vip'", "Account - 'lab':GrpJobs=1\nParent - 'lab'\nUser - 'ada'");
    const Study study =
        replay_on("AccountingStorageEnforce=limits,qos", R"(JobID|Submit|ElapsedRaw|NCPUS|User|Account|QOS
1|0|60|1|ada|lab|normal
2|0|60|1|bob|lab|vip
3|0|60|1|ada|lab|vip
4|0|60|1|ada||novel
)");
    EXPECT_THAT(waits_of(study), ElementsAre(0, 60, -1, 120));
    EXPECT_THAT(drops_of(study), ElementsAre("1 refused: Invalid qos specification"));
}

TEST_F(ConfiguredSite, APreemptedJobWaitsUntilItsLastStart) {
    const Study study = replay_on(
        "PreemptType=preempt/partition_prio\nPreemptMode=REQUEUE\nPartitionName=urgent Nodes=ALL PriorityTier=5",
        "JobID|Submit|ElapsedRaw|NCPUS|Partition\n1|0|1000|8|main\n2|100|50|8|urgent\n3|1001|50|8|main\n");
    EXPECT_THAT(waits_of(study), ElementsAre(150, 0, 149));
    EXPECT_EQ(study.trials.front().schedule.preemptions, 1);
}

TEST_F(ConfiguredSite, APreemptionCountsThoughTheJobEndsInItsGraceTime) {
    const Study study = replay_on(
        "PreemptType=preempt/partition_prio\nPreemptMode=CANCEL\nPartitionName=slow Nodes=ALL GraceTime=300\n"
        "PartitionName=urgent Nodes=ALL PriorityTier=5",
        "JobID|Submit|ElapsedRaw|NCPUS|Partition\n1|0|200|8|slow\n2|100|50|8|urgent\n");
    EXPECT_THAT(waits_of(study), ElementsAre(0, 100));
    EXPECT_EQ(study.trials.front().schedule.preemptions, 1);
}

TEST_F(ConfiguredSite, NamingItsOwnPolicyKeepsItsDepth) {
    const std::string path = configure();
    // The fourth would delay the third, which only a second promise protects.
    const std::string trace =
        swf(8, {{.size = 5}, {.submit = 1, .size = 6}, {.submit = 1, .size = 8}, {.submit = 1, .run = 900, .size = 2}});
    const cli::SimOptions options{.policies = {Discipline::Responsive}, .configurations = {path}};
    give_settings("Policy=responsive\nReservationDepth=1\n");
    const std::vector<std::int64_t> shallow = waits_of(study_of(trace, options));
    give_settings("Policy=responsive\nReservationDepth=4\n");
    EXPECT_EQ(waits_of(study_of(trace, options)), waits_of(study_of(trace, {.configurations = {path}})));
    EXPECT_NE(waits_of(study_of(trace, options)), shallow);
}

TEST_F(ConfiguredSite, TheReplayEndsThoughABudgetNeverReturns) {
    give_accounts("", "Account - 'group1':GrpTRESMins=cpu=15");
    const Study study = replay_on(
        "AccountingStorageEnforce=limits,safe\nPriorityType=priority/"
        "multifactor\nPriorityDecayHalfLife=0\nPriorityUsageResetPeriod=NONE",
        swf(8, {{.run = 600}, {.run = 600}}));
    EXPECT_THAT(waits_of(study), ElementsAre(0, -1));
    EXPECT_THAT(drops_of(study), ElementsAre("1 never started: AssocGrpCPUMinutesLimit"));
}

}  // namespace
}  // namespace berth::sim
