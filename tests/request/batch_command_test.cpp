#include "request/batch_command.h"

#include <sys/resource.h>

#include <gmock/gmock.h>

#include "base/text.h"
#include "support/scratch_folder.h"
#include "syntax/hostlist.h"

namespace berth {
namespace {

using namespace std::string_literals;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::UnorderedElementsAre;

class Batch : public testing::Test, public ScratchFolder {
protected:
    using Words = std::vector<std::string>;

    Parsed<JobOptions> run(std::string_view script, Words words = {}) {
        words.push_back(write("job.sh", script));
        return read_batch_command(std::move(words), environment, Time{});
    }

    Submission submit(std::string_view script, Words words = {}) {
        auto options = run(script, std::move(words));
        if (!options) ADD_FAILURE() << script << options.error().error.message;
        return options.value().submission;
    }

    /// For a script of these lines alone.
    JobRequest request(const std::string& lines, Words words = {}) {
        return submit("#!/bin/sh\n" + lines, std::move(words)).request;
    }

    std::string failure(std::string_view script, Words words = {}) {
        const auto options = run(script, std::move(words));
        return options ? "no failure" : options.error().error.message + "\n" + options.error().error.hint;
    }

    Words exported(const std::string& option) {
        const std::string block = submit("#!/bin/sh", {option}).payload.environment;
        const auto entries = split(block, '\0');
        return {entries.begin(), entries.end() - 1};
    }

    std::vector<const char*> environment;
};

TEST_F(Batch, TheCommandLineBeatsVariablesWhichBeatTheScript) {
    environment = {"SBATCH_JOB_NAME=env", "SBATCH_TIMELIMIT=20", "SBATCH_NO_REQUEUE=0", "SBATCH_EXCLUSIVE="};
    const JobRequest job = request("#SBATCH -J script -t 10 -p short", {"-J", "typed"});
    EXPECT_EQ(job.name, "typed");
    EXPECT_EQ(job.time_limit, 20min);
    EXPECT_EQ(job.partitions, "short");
    EXPECT_EQ(job.requeue, std::nullopt);
    EXPECT_TRUE(job.resources.exclusive);
}

TEST_F(Batch, AVariableYieldsToARivalOption) {
    environment = {"SBATCH_MEM_PER_NODE=5"};
    EXPECT_EQ(request("#SBATCH --mem-per-cpu=7").resources, (ResourceRequest{.memory_per_cpu = Mebibytes{7}}));
}

TEST_F(Batch, WordsAfterTheScriptAreItsArguments) {
    const std::string script = write("fit.sh", "#!/bin/sh");
    const Submission submission = read_batch_command({"-H", script, "-J", ""}, {}, Time{}).value().submission;
    EXPECT_THAT(submission.payload.arguments, ElementsAre("-J", ""));
    EXPECT_EQ(submission.request.name, "fit.sh");
    EXPECT_EQ(submission.files.command, script + " -J ");
    EXPECT_EQ(submission.files.work_dir, std::filesystem::current_path());
}

TEST_F(Batch, AScriptIsFoundOnPath) {
    const std::string script = write("berth-test-job", "#!/bin/sh");
    const std::string variable = "PATH=/nowhere:" + path();
    environment = {variable.c_str()};
    EXPECT_EQ(read_batch_command({"berth-test-job"}, environment, Time{}).value().submission.files.command, script);
}

TEST_F(Batch, DirectivesHaveQuotesAndComments) {
    const JobRequest job =
        request("#SBATCH -J a\\ b --comment='#1 of $N'# it's --mem=9G\n#SBATCH\t--wckey \"it’s 1–2\"");
    EXPECT_EQ(job.name, "a b");
    EXPECT_EQ(job.comment, "#1 of $N");
    EXPECT_EQ(job.wckey, "it’s 1–2");
    EXPECT_EQ(job.resources, ResourceRequest{});
    EXPECT_EQ(request("#SBATCH -J Bob’s --comment=‘Bob’s run’").comment, "Bob's run");
}

TEST_F(Batch, DirectivesThatDoNotCountArePointedOut) {
    const JobOptions options =
        run("#!/bin/sh\n##SBATCH -t 1\n  #SBATCH -t 2\n#sbatch -t 3\n\n#SBATCH -J kept\nset -e\n#SBATCH -t 4").value();
    EXPECT_EQ(options.submission.request.name, "kept");
    EXPECT_EQ(options.submission.request.time_limit, std::nullopt);
    EXPECT_THAT(options.advice,
                ElementsAre(HasSubstr("line 3"), HasSubstr("line 4"), AllOf(HasSubstr("line 8"), HasSubstr("line 7"))));
}

TEST_F(Batch, AScriptSavedElsewhereGivesTheCleanOnesSubmission) {
    const Submission clean = submit("#!/bin/sh\n#SBATCH -t 5\necho 'a'\n");
    EXPECT_EQ(submit("\ufeff#!/bin/sh\r\n#SBATCH -t 5\r\necho 'a'\r\n"), clean);
    EXPECT_EQ(submit("#!/bin/sh\n#SBATCH -t 5\r\r\necho 'a'\n"), clean);
    EXPECT_EQ(submit("#!/bin/sh\r#SBATCH -t 5\recho 'a'\r"), clean);
    EXPECT_THAT(submit("#!/bin/sh\necho “a”\r–").payload.script, HasSubstr("echo “a”\r–"));
}

TEST_F(Batch, PastedDirectivesCountAsTypedOnes) {
    const JobRequest clean = request("#SBATCH --time=1-00 -N 2 -pm3g --job-name='my run' -C \"V100-16G|a\" --nice=-5");
    for (const char* line : {
             "#SBATCH –-time=1–00 –N 2 –pm3g ––job-name=‘my run’ -C “V100–16G|a” --nice=−5",
             "#SBATCH —time=1-00 -N\u00a02 -pm3g\u200b –job‑name=„my\u00a0run“ -C \"V100‑16G|a\" --nice=-5",
             "#SBATCH\u00a0--time=1-00\u202f-N 2 -pm3g --job-name=’my run' -C \"V100-16G|a” --nice=-5\u00a0",
         }) {
        EXPECT_EQ(request(line), clean) << line;
    }
}

TEST_F(Batch, ABadDirectiveIsNamedByItsLine) {
    for (const char* line : {"-J two words", "--ntasks = 4", "--colour=red", "-t soon", "-J \"open", "-J\n#SBATCH -t 5",
                             "--wrap=true", "hetjob"}) {
        EXPECT_THAT(failure("#!/bin/sh\n\n#SBATCH "s + line), HasSubstr("line 3")) << line;
    }
    EXPECT_THAT(failure("#!/bin/sh\n#SBATCH hetjob"), HasSubstr("heterogeneous"));
}

TEST_F(Batch, OtherSchedulersDirectivesAreTranslatedOrRefused) {
    EXPECT_EQ(request("#PBS -N fit -m ae\n#PBS -lwalltime=1:00:00,nodes=2:ppn=8,mem=4gb\n#PBS is what we had"),
              request("#SBATCH -J fit --mail-type=END,FAIL -t 60 -N2 --ntasks-per-node=8 --mem=4G"));
    EXPECT_EQ(request("#SBATCH -J own\n#BSUB -J other -W 1:30"), request("#SBATCH -J own -t 90"));
    EXPECT_THAT(failure("#!/bin/sh\n#PBS -l place=scatter"),
                AllOf(HasSubstr("-l place=scatter is not supported"), HasSubstr("line 2")));
    EXPECT_EQ(request("#PBS -N fit -l place=scatter\n#SBATCH --ignore-pbs").name, "job.sh");
}

TEST_F(Batch, WhatIsNoScriptIsRefused) {
    EXPECT_THAT(failure(""), HasSubstr("Batch script is empty!"));
    EXPECT_THAT(failure(" \n"), HasSubstr("only whitespace"));
    EXPECT_THAT(failure("hostname"), HasSubstr("does not look like a batch script"));
    EXPECT_THAT(failure("\xff\xfe#\0!\0"s), HasSubstr("UTF-16"));
    EXPECT_THAT(failure("#!/bin/sh", {"--wrap=true"}), HasSubstr("not permitted with --wrap"));
    EXPECT_THAT(failure("#!/bin/sh", {"-n1", ":", "-n2"}), HasSubstr("heterogeneous"));
}

TEST_F(Batch, WhatIsPastALimitIsRefused) {
    std::string script = "#!/bin/sh\n";
    script.resize(max_script_bytes, '#');
    EXPECT_TRUE(run(script));
    EXPECT_THAT(failure(script + "#"), HasSubstr("4 MiB"));
    EXPECT_THAT(failure("#!/bin/sh\n#SBATCH -J " + std::string(70'000, 'x')), HasSubstr("64 KiB"));

    const std::string large = "A=" + std::string(max_environment_bytes, 'x');
    environment = {large.c_str()};
    EXPECT_THAT(failure("#!/bin/sh"), HasSubstr("4 MiB"));
    EXPECT_TRUE(run("#!/bin/sh", {"--export=NONE"}));
}

TEST_F(Batch, ExportPicksTheVariables) {
    environment = {"A=a", "B=b", "SLURM_X=x", "SLURM_JOB_DEPENDENCY=afterok:1"};
    EXPECT_THAT(exported("-H"), UnorderedElementsAre("A=a", "B=b", "SLURM_X=x"));
    EXPECT_THAT(exported("--export=NONE"), UnorderedElementsAre("SLURM_X=x", "SLURM_EXPORT_ENV=NONE"));
    EXPECT_THAT(exported("--export=A,C='p,q',D"),
                UnorderedElementsAre("A=a", "C='p,q'", "SLURM_X=x", "SLURM_EXPORT_ENV=A,C='p,q',D"));
    EXPECT_THAT(exported("--export=ALL,A=new"),
                UnorderedElementsAre("A=new", "B=b", "SLURM_X=x", "SLURM_EXPORT_ENV=ALL,A=new"));
    EXPECT_THAT(exported("--export-file=" + write("variables", "F=1\n2\0G=\0"s)), UnorderedElementsAre("F=1\n2", "G="));
}

TEST_F(Batch, AJobWithoutAllOfTheCallersVariablesGetsTheLoginOnes) {
    const auto logs_in = [&](const char* option) { return submit("#!/bin/sh", {option}).payload.login_environment; };
    EXPECT_TRUE(logs_in("--export=NONE") && logs_in("--export=A") && logs_in("--get-user-env=10L"));
    EXPECT_FALSE(logs_in("-H") || logs_in("--export=ALL,A=1") || logs_in("--export=NIL"));
}

TEST_F(Batch, LimitsAndUmaskGoWithTheJob) {
    rlimit stack{};
    ASSERT_EQ(::getrlimit(RLIMIT_STACK, &stack), 0);
    environment = {"SLURM_UMASK=0027"};
    const Payload payload = submit("#!/bin/sh", {"--propagate=stack"}).payload;
    EXPECT_THAT(payload.limits, ElementsAre(ProcessLimit{RLIMIT_STACK, stack.rlim_cur}));
    EXPECT_EQ(payload.umask, 027);
    EXPECT_EQ(submit("#!/bin/sh").payload.limits.size(), 10);
    EXPECT_EQ(submit("#!/bin/sh", {"--propagate=NONE"}).payload.limits.size(), 0);
}

TEST_F(Batch, NodesMayBeListedInAFile) {
    const std::string file = write("nodes", "# mine\r\nn3*2,n[1,5]\r\nn3\r\n");
    for (const char* option : {"-F", "-w"}) EXPECT_EQ(request("", {option, file}).resources.required_nodes, "n[1,3,5]");
}

TEST_F(Batch, TheExampleScriptAsksForItsFeature) {
    const auto options = read_batch_command({BERTH_SOURCE_DIR "/examples/monash-m3/job.sh"}, {}, Time{});
    EXPECT_EQ(options.value().submission.request.resources,
              (ResourceRequest{.tasks = 4, .tasks_per_node = 2, .constraint = "skylake"}));
}

TEST_F(Batch, AScriptThatAsksForTheVersionIsSubmitted) {
    const JobOptions options = run("#!/bin/sh\n#SBATCH -V\n#SBATCH --help --usage\ntrue").value();
    EXPECT_FALSE(options.is_answered());
    EXPECT_THAT(options.advice, testing::Contains(HasSubstr("line 2: --version has no effect")));
}

TEST_F(Batch, RepeatedNodesKeepTheirBracketsAndHaveALimit) {
    EXPECT_EQ(expand_hostlist(request("#SBATCH -w n[1,3]*2").resources.required_nodes).value().back(), "n3");
    EXPECT_THAT(failure("#!/bin/sh", {"-w", std::string(100'000, 'n') + "*262144"}), HasSubstr("4 MiB at most"));
}

TEST_F(Batch, ABindingThatStepsWouldRefuseIsNotPassedOn) {
    environment = {"HOME=/home/alice"};
    EXPECT_THAT(exported("--mem-bind=local"), testing::Contains("SLURM_MEM_BIND=local"));
    EXPECT_THAT(exported("--mem-bind=rank"), testing::Not(testing::Contains(HasSubstr("SLURM_MEM_BIND"))));
}

TEST_F(Batch, ADelayThatIsNotHeededGetsAdvice) {
    EXPECT_THAT(run("#!/bin/sh", {"-d", "afterok:12+30"}).value().advice, ElementsAre(HasSubstr("+MINUTES")));
    EXPECT_THAT(run("#!/bin/sh", {"-d", "after:12+30"}).value().advice, ElementsAre());
}

}  // namespace
}  // namespace berth
