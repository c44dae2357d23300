#include "request/launch_command.h"

#include <gmock/gmock.h>

#include "base/text.h"

namespace berth {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Parsed<JobOptions> srun(std::string_view line, std::vector<const char*> environment = {}) {
    const auto words = split(line, ' ');
    return read_srun_command({words.begin(), words.end()}, environment, Time{});
}

/// What a step asks for inside job 7, of 4 tasks with 3 CPUs each on 2 nodes.
ResourceRequest inside_job(std::string_view line) {
    return srun(line, {"SLURM_JOB_ID=7", "SLURM_NTASKS=4", "SLURM_JOB_NUM_NODES=2", "SLURM_CPUS_PER_TASK=3",
                       "SLURM_MEM_PER_NODE=1000", "SLURM_JOB_NAME=outer"})
        .value()
        .step.resources;
}

TEST(Srun, OptionsEndAtTheProgram) {
    const JobOptions options = srun("-n2 /bin/echo -n3 :").value();
    EXPECT_THAT(options.launch.command, ElementsAre("/bin/echo", "-n3", ":"));
    EXPECT_EQ(options.submission.request.resources.tasks, 2);
    EXPECT_EQ(options.submission.request.name, "echo");
    EXPECT_FALSE(options.launch.job);
}

TEST(Srun, InheritsTheJobsCountsButNotItsMemory) {
    const ResourceRequest step = inside_job("true");
    EXPECT_EQ(step.tasks, 4);
    EXPECT_EQ(step.min_nodes, 2);
    EXPECT_EQ(step.cpus_per_task, 3);
    EXPECT_EQ(step.memory_per_node, std::nullopt);
}

TEST(Srun, WhatIsTypedWins) {
    const ResourceRequest step = inside_job("-n1 -c2 true");
    EXPECT_EQ(step.tasks, 1);
    EXPECT_EQ(step.min_nodes, 1);
    EXPECT_EQ(step.cpus_per_task, 2);
}

TEST(Srun, InheritsNothingForAnotherJob) {
    const ResourceRequest step = inside_job("--jobid=8 true");
    EXPECT_EQ(step.tasks, std::nullopt);
    EXPECT_EQ(step.cpus_per_task, std::nullopt);
}

TEST(Srun, RefusesWhatCannotWork) {
    EXPECT_THAT(srun("-n2").error().error.message, HasSubstr("No command given"));
    EXPECT_THAT(srun("--pty -o out bash").error().error.message, HasSubstr("incompatible with --pty"));
    EXPECT_THAT(srun("--multi-prog /no/such/file").error().error.message, HasSubstr("Could not open multi_prog"));
    EXPECT_FALSE(srun("-n1 : -n2 true"));
    EXPECT_FALSE(srun("--mpi=pmi2 true"));
}

TEST(Srun, AnOldSpellingFollowsItsOptionsRules) {
    EXPECT_EQ(srun("-m arbitrary -w a,b,c --tasks=2 true").value().step.resources.tasks, 2);
    EXPECT_TRUE(srun("--tasks-per-node=1 true", {"SLURM_JOB_ID=7", "SLURM_NTASKS_PER_GPU=2"}));
}

TEST(Srun, AStepSaysWhichOptionsAreForAJob) {
    EXPECT_THAT(srun("--mail-type=END --tmp=1G true", {"SLURM_JOB_ID=7"}).value().advice,
                ElementsAre(HasSubstr("--mail-type is for a new job"), HasSubstr("--tmp is for a new job")));
}

}  // namespace
}  // namespace berth
