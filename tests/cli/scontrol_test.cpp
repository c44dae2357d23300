#include <gmock/gmock.h>

#include "cli/fixtures.h"
#include "cli/scontrol/changes.h"
#include "cli/scontrol/job_sheet.h"
#include "cli/scontrol/site_sheets.h"

namespace berth::cli::scontrol {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

SheetStyle plain() { return {.notation = {.now = noon, .pads_lengths = true}}; }

Result<JobChanges> job_changes(std::string_view line) { return read_job_changes(words_of(line), noon); }

Result<PartitionChanges> partition_changes(std::string_view line) {
    return read_partition_changes(words_of(line), {.name = "main", .hidden = true, .default_time = 1h});
}

TEST(ShowJob, TheOneLineFormHasTheSameWords) {
    const Job job = started(waiting_job(3, "-J fit -p main -t 90"), noon - 1min, "n1");
    SheetStyle style = plain();
    const std::string lines = job_sheet(job, style);
    EXPECT_THAT(lines, AllOf(StartsWith("JobId=3 JobName=fit\n   UserId=alice(5001) "),
                             HasSubstr("\n   RunTime=00:01:00 TimeLimit=01:30:00 TimeMin=N/A\n")));
    style.one_line = true;
    std::string line = job_sheet(job, style);
    EXPECT_EQ(std::ranges::count(line, '\n'), 1);
    const auto words = [](std::string text) {
        std::ranges::replace(text, '\n', ' ');
        return words_of(text);
    };
    EXPECT_EQ(words(line), words(lines));
}

TEST(ShowJob, DetailsFoldTheNodesThatHoldTheSame) {
    Job job = started(waiting_job(3, ""), noon, "n1");
    job.run->shares[0].gres = {{{"gpu", "V100", 1}, IndexSet{{2, 2}}}};
    job.run->shares.resize(3, job.run->shares[0]);
    job.run->shares[1].node = "n2";
    job.run->shares[2].node = "n3";
    job.run->shares[2].cpus = IndexSet{{0, 3}};
    SheetStyle style = plain();
    EXPECT_THAT(job_sheet(job, style), Not(HasSubstr("CPU_IDs")));
    style.details = true;
    EXPECT_THAT(job_sheet(job, style), HasSubstr("   JOB_GRES=gpu:V100:3\n"
                                                 "     Nodes=n[1-2] CPU_IDs=0 Mem=1024 GRES=gpu:V100:1(IDX:2)\n"
                                                 "     Nodes=n3 CPU_IDs=0-3 Mem=1024 GRES=gpu:V100:1(IDX:2)\n"));
}

TEST(ShowNode, ANodeThatDoesNotAnswerHasNoLiveFigures) {
    ClusterStatus cluster = small_cluster();
    cluster.nodes[0].report.reset();
    EXPECT_THAT(node_sheet(cluster, cluster.nodes[0], {}, plain()),
                AllOf(HasSubstr("CPULoad=N/A"), HasSubstr("FreeMem=N/A"), HasSubstr("State=IDLE+NOT_RESPONDING")));
}

TEST(ShowPartition, SumsItsNodes) {
    const ClusterStatus cluster = small_cluster();
    EXPECT_THAT(partition_sheet(cluster, cluster.partitions[0], plain()),
                AllOf(HasSubstr("Nodes=n[1-4]\n"), HasSubstr("TRES=cpu=20,mem=32G,node=4,billing=20\n")));
}

TEST(UpdateJob, SendsOnlyWhatWasNamedAndAnEmptyValueClears) {
    const auto update = job_changes("jobid=1 part=quick Features= MinMemoryNode=2G")->update;
    EXPECT_EQ(update.changes().partitions(), "quick");
    EXPECT_EQ(update.changes().resources().memory_per_node(), 2048);
    EXPECT_TRUE(update.changes().resources().has_constraint());
    EXPECT_FALSE(update.changes().has_name());
    EXPECT_FALSE(update.has_dependency());
}

TEST(UpdateJob, ASignedTimeLimitIsAStep) {
    EXPECT_EQ(job_changes("JobId=1 TimeLimit=15")->update.changes().time_limit(), 900);
    EXPECT_EQ(job_changes("JobId=1 TimeLimit=+15")->update.time_limit_change(), 900);
    EXPECT_EQ(job_changes("JobId=1 TimeLimit-=1:00:00")->update.time_limit_change(), -3600);
}

TEST(UpdateJob, ANameChoosesJobsUnlessAnIdDoes) {
    EXPECT_EQ(job_changes("JobName=fit Nice")->name, "fit");
    EXPECT_EQ(job_changes("JobName=fit JobId=1")->update.changes().name(), "fit");
}

TEST(UpdateJob, ATotalOfCpusIsSharedAmongTheTasks) {
    JobChanges changes = job_changes("JobId=1 NumCPUs=8").value();
    EXPECT_FALSE(changes.share_cpus(waiting_job(1, "-n3")));
    ASSERT_TRUE(changes.share_cpus(waiting_job(1, "-n2")));
    EXPECT_EQ(changes.update.changes().resources().cpus_per_task(), 4);
}

TEST(UpdateJob, RefusesWhatItCannotDo) {
    EXPECT_EQ(error_of(job_changes("JobId=1")), "No changes specified");
    EXPECT_EQ(error_of(job_changes("JobId=1 NumNodes='2 --exclusive'")),
              "scontrol: error: Invalid NumNodes value: 2 --exclusive");
    EXPECT_THAT(error_of(job_changes("JobId=1 Reboot=yes")), HasSubstr("not supported: Reboot=yes"));
    EXPECT_EQ(job_changes("JobId=1 Coment=x").error().hint, "did you mean Comment?");
}

TEST(UpdateNode, ClosingANodeNeedsAReason) {
    EXPECT_THAT(error_of(read_node_changes(words_of("NodeName=n1 State=DOWN"))), HasSubstr("must specify a reason"));
    EXPECT_EQ(read_node_changes(words_of("node=n1 state=drain reason='bad disk'"))->state(), proto::UpdateNodes::DRAIN);
}

TEST(UpdatePartition, KeepsWhatIsNotNamed) {
    const PartitionChanges changes = partition_changes("PartitionName=main MaxTime=2-0 AllowAcc=Physics").value();
    EXPECT_EQ(changes.partition.max_time, 48h);
    EXPECT_THAT(changes.partition.allow_accounts, ElementsAre("physics"));
    EXPECT_TRUE(changes.partition.hidden);
    EXPECT_FALSE(changes.nodes);
}

TEST(UpdatePartition, RefusesAKeyThatWouldHaveNoEffect) {
    EXPECT_THAT(error_of(partition_changes("OverSubscribe=FORCE")), HasSubstr("not supported: OverSubscribe"));
    EXPECT_THAT(error_of(partition_changes("MaxTime=soon")), StartsWith("scontrol: error: Invalid input: MaxTime"));
}

TEST(Scontrol, ALineOfInputKeepsItsHashesAndMustCloseItsQuotes) {
    EXPECT_THAT(words_of(R"(Reason=disk#3 Comment="won't boot")"),
                testing::ElementsAre("Reason=disk#3", "Comment=won't boot"));
    EXPECT_THAT(error_of(split_command("Reason=won't boot State=DRAIN")), HasSubstr("never closed"));
}

}  // namespace
}  // namespace berth::cli::scontrol
