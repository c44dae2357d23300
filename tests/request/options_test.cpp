#include <csignal>
#include <set>

#include <gmock/gmock.h>

#include "base/fd.h"
#include "request/launch_command.h"
#include "request/option_table.h"
#include "request/parse_line.h"
#include "support/results.h"

namespace berth {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

constexpr Time now{1'000'000s};

Submission submission_of(std::string_view line) {
    auto submission = parse_job_options(line, now);
    if (!submission) ADD_FAILURE() << line << ": " << submission.error().message;
    return submission.value();
}

JobRequest request_of(std::string_view line) { return submission_of(line).request; }
ResourceRequest resources_of(std::string_view line) { return request_of(line).resources; }

std::string error_of(std::string_view line) { return berth::failure_of(parse_job_options(line, now)); }

TEST(Options, HaveShortLongAndShortenedSpellings) {
    const Submission expected = submission_of("--hold --overcommit --partition=p --cpus-per-task=2");
    EXPECT_TRUE(expected.hold);
    EXPECT_EQ(expected.request.resources, (ResourceRequest{.cpus_per_task = 2, .overcommit = true}));
    for (const char* line : {"-HO -pp -c 2", "-HOpp -c9 -c2", "--hol --overc --part p --cpus-per-t=2"})
        EXPECT_EQ(submission_of(line), expected) << line;
}

TEST(Options, ReachTheirMembers) {
    const Submission submission = submission_of(
        "-J 'my job' -A Physics -t 1:30 --time-min=1 -b now+60 --nice --no-requeue -k --signal=B:USR1@30 -a 1-9%2 -d "
        "afterok:7 "
        "-o none -D sub --open-mode=append --mail-type=fail,abort,begin --mail-type=TIME_LIMIT --wrap 'echo hi'");
    const JobRequest expected{.name = "my job",
                              .account = "physics",
                              .mail_types = "BEGIN,FAIL,TIME_LIMIT",
                              .time_limit = 2min,
                              .min_time = 1min,
                              .begin = now + 60s,
                              .nice = 100,
                              .requeue = false,
                              .survive_node_failure = true,
                              .warning = WarningSignal{SIGUSR1, 30s, true}};
    EXPECT_EQ(submission.request, expected);
    EXPECT_EQ(submission.files,
              (JobFiles{.work_dir = "/sub", .output = "/dev/null", .append = true, .submit_dir = "/"}));
    EXPECT_EQ(submission.array, "1-9%2");
    EXPECT_EQ(submission.dependency, "afterok:7");
    EXPECT_THAT(submission.payload.script, AllOf(StartsWith("#!/bin/sh\n"), testing::EndsWith("\necho hi\n")));
    EXPECT_THAT(submission.payload.environment, HasSubstr("SLURM_JOB_DEPENDENCY=afterok:7"));
}

TEST(Options, ZeroMeansAllTheTimeOrMemory) {
    EXPECT_EQ(request_of("-t 0").time_limit, unlimited);
    EXPECT_EQ(resources_of("--mem-per-cpu=0"), (ResourceRequest{.memory_per_node = Mebibytes{}}));
}

TEST(Options, TheLaterOfTwoOppositesWins) {
    EXPECT_FALSE(resources_of("--exclusive -s").exclusive);
    EXPECT_EQ(request_of("--no-requeue --requeue").requeue, true);
    EXPECT_FALSE(request_of("-k --no-kill=off").survive_node_failure);
    EXPECT_EQ(resources_of("--gres=gpu --gres=none").gres, "");
}

TEST(Counts, NodesShrinkToTheTasks) {
    EXPECT_EQ(resources_of("-N3 -n2"), resources_of("-N2 -n2"));
    EXPECT_EQ(resources_of("-N2-4 -n3"), resources_of("-N2-3 -n3"));
    EXPECT_EQ(resources_of("-w b,a,a -n1"), resources_of("-w a -N1 -n1"));
    EXPECT_EQ(resources_of("-w n2,n1"), (ResourceRequest{.min_nodes = 2, .required_nodes = "n[1-2]"}));
}

TEST(Counts, TasksFollowOnlyFromWhatImpliesThem) {
    EXPECT_EQ(resources_of("-N2").tasks, std::nullopt);
    EXPECT_EQ(resources_of("--sockets-per-node=2").tasks, std::nullopt);
    EXPECT_EQ(resources_of("-N2 --ntasks-per-node=5").tasks, 10);
    EXPECT_EQ(resources_of("-N2 -B 2:3").tasks, 12);
}

TEST(Counts, AHintYieldsToAThreadCount) {
    EXPECT_EQ(resources_of("--hint=nomultithread").threads_per_core, 1);
    EXPECT_EQ(resources_of("--threads-per-core=2 --hint=nomultithread").threads_per_core, 2);
}

TEST(Mistakes, GetSlurmsLine) {
    const std::vector<std::pair<const char*, const char*>> cases{
        {"-t 1h", "Invalid --time specification"},
        {"--mem=lots", "Invalid --mem specification"},
        {"--begin=someday", "Invalid --begin specification"},
        {"--mail-type=soon", "Invalid --mail-type specification"},
        {"-n0", "Invalid numeric value \"0\" for --ntasks."},
        {"-n 99999999999", "More processors requested than permitted"},
        {"-N9999 --ntasks-per-node=9999", "More processors requested than permitted"},
        {"-Nx", "\"x\" is not a valid node count"},
        {"-N3-2", "Maximum node count 2 is less than minimum node count 3"},
        {"-N1 -w a,b", "invalid number of nodes (-N 2-1)"},
        {"--mem=1 --mem-per-cpu=1", "--mem, --mem-per-cpu, and --mem-per-gpu are mutually exclusive."},
        {"--gres=gpu:", "Invalid generic resource (gres) specification"},
        {"-G1 -c2 --cpus-per-gpu=2", "--cpus-per-gpu is mutually exclusive with --cpus-per-task"},
        {"--gpus-per-socket=1", "--gpus-per-socket option requires --sockets-per-node specification"},
        {"--me=1", "option '--me=1' is ambiguous; possibilities: '--mem' '--mem-per-cpu' '--mem-per-gpu' '--mem-bind'"},
        {"--partiton=p", "unrecognized option '--partiton=p'\ndid you mean --partition?"},
        {"-HZ", "invalid option -- 'Z'"},
        {"--hold -J", "option requires an argument -- 'J'"},
        {"--job", "option '--job-name' requires an argument"},
        {"--hold=1", "option '--hold' doesn't allow an argument"},
    };
    for (const auto& [line, message] : cases) EXPECT_THAT(error_of(line), StartsWith(message));
}

TEST(Table, NamesAndLettersAreUnique) {
    for (const JobCommand command : {Sbatch, Salloc, Srun}) {
        std::set<std::string> seen;
        for (const JobOption& option : job_option_table()) {
            if ((option.commands & command) == 0) continue;
            EXPECT_TRUE(seen.insert(option.name).second) << option.name;
            EXPECT_TRUE(option.letter == 0 || seen.insert({option.letter}).second) << option.name;
        }
    }
}

TEST(Table, WhatCannotBeHonouredIsRefusedByName) {
    for (const JobOption& option : job_option_table()) {
        if (option.effect != JobOption::Effect::Refused) continue;
        const std::string name = std::string{"--"} + option.name;
        const std::string word = option.argument.name.empty() ? name : name + "=1";
        const auto read = (option.commands & Srun) != 0 ? read_srun_command : read_salloc_command;
        const Parsed<JobOptions> launch = read({word, "true"}, {}, now);
        ASSERT_FALSE(launch) << name;
        EXPECT_THAT(launch.error().error.message, StartsWith(name + " is not supported"));
        if ((option.commands & Sbatch) == 0) continue;
        EXPECT_THAT(error_of(word), StartsWith(name + " is not supported"));
    }
    EXPECT_THAT(error_of("--exclusive=user"), StartsWith("--exclusive=user is not supported"));
    EXPECT_THAT(error_of("-m arbitrary"), StartsWith("--distribution=arbitrary is not supported"));
}

TEST(Table, TheManualListsEveryOptionThatIsNotHonoured) {
    const std::string batch = read_file(BERTH_SOURCE_DIR "/docs/sbatch.md", 1 << 20).value();
    const std::string steps = read_file(BERTH_SOURCE_DIR "/docs/steps.md", 1 << 20).value();
    for (const JobOption& option : job_option_table()) {
        if (option.effect == JobOption::Effect::Honoured) continue;
        const std::string& manual = (option.commands & Sbatch) != 0 ? batch : steps;
        EXPECT_TRUE(manual.contains(std::string{"`--"} + option.name + "`")) << option.name;
    }
}

}  // namespace
}  // namespace berth
