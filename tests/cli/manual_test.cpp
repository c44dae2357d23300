#include <gmock/gmock.h>

#include "cli/manual/completion.h"
#include "cli/manual/page.h"
#include "cli/manual/typed_line.h"

namespace berth::cli {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

Guide guide(std::string usage = "", std::string commands = "") {
    return {.command = "tool",
            .usages = {std::move(usage)},
            .about = "Does a thing. And then another.",
            .commands = std::move(commands),
            .options = {
                {{"partition", "partitions"}, 'p', "NAMES", false, "where", {"TOOL_PARTITION"}},
                {{"parsable"}, 'P', "", false, "bars"},
                {{"constraint"}, 'C', "FEATURES", false, "which"},
                {{"dependency"}, 'd', "LIST", false, "after what"},
                {{"jobs"}, 'j', "LIST", true, "which"},
                {{"nodes"}, 'N', "MIN[-MAX]", false, "how many"},
                {{"output"}, 'o', "PATTERN", false, "where to"},
                {{"units"}, 0, "K|M", false, "sizes"},
                {{"pool"}, 0, "", false, ""},
                {{"power"}, 0, "FLAGS", false, "it is not managed", {}, OptionGuide::Effect::Refused},
            }};
}

std::vector<std::string> names(Topic topic) {
    if (topic == Topic::Partitions) return {"gpu", "comp", "gpu"};
    if (topic == Topic::Features) return {"K80", "P100", "$(reboot)", "two words", "\x1b[2J"};
    if (topic == Topic::Jobs) return {"12", "34"};
    return {"other"};
}

std::vector<std::string> endings(std::string_view line, const Guide& of = guide()) {
    return complete(of, line, names).endings;
}

TEST(TypedLine, IsSplitAsAShellWould) {
    EXPECT_THAT(typed_words(R"(a  "b c"d '\' e\ f '' )"), ElementsAre("a", "b cd", "\\", "e f", "", ""));
    EXPECT_THAT(typed_words("a \"K80|"), ElementsAre("a", "K80|"));
    EXPECT_THAT(typed_words("a \\\n b\\"), ElementsAre("a", "b"));
    EXPECT_THAT(typed_words(""), ElementsAre(""));
}

TEST(Completion, OffersOnlyTheOptionsThatWork) {
    EXPECT_THAT(endings("tool --p"), ElementsAre("arsable", "artition="));
    EXPECT_THAT(endings("tool --jo"), ElementsAre("bs"));
    EXPECT_THAT(endings("tool -- --p"), IsEmpty());
}

TEST(Completion, FindsAValueHoweverItsOptionIsWritten) {
    for (const char* const line : {"tool --partition=g", "tool --partition g", "tool --parti g", "tool -p g",
                                   "tool -pg", "tool -Pp g", "tool --partitions=comp,g", "tool -C -p -p 'g"})
        EXPECT_THAT(endings(line), ElementsAre("pu")) << line;
    for (const char* const line :
         {"tool --par g", "tool -p comp g", "tool -C -p g", "tool --nodes ", "tool --what=", "tool"})
        EXPECT_THAT(endings(line), IsEmpty()) << line;
}

TEST(Completion, KnowsTheSmallLanguages) {
    EXPECT_THAT(endings("tool -p gpu,"), ElementsAre("comp"));
    EXPECT_THAT(endings("tool -C '[K80|P"), ElementsAre("100"));
    EXPECT_THAT(endings("tool -d afterok:12:3"), ElementsAre("4"));
    EXPECT_THAT(endings("tool -d afterok:12,s"), ElementsAre("ingleton"));
    EXPECT_THAT(endings("tool --units="), ElementsAre("K", "M"));
    EXPECT_THAT(endings("tool -j "), ElementsAre("12", "34"));
}

TEST(Completion, OffersNoNameThatAShellWouldActOn) { EXPECT_THAT(endings("tool -C "), ElementsAre("K80", "P100")); }

TEST(Completion, LeavesFilesAndAnotherProgramsArgumentsToTheShell) {
    Guide launcher = guide("PROGRAM [ARGUMENT]...");
    launcher.passes_arguments_on = true;
    EXPECT_EQ(complete(launcher, "tool -p gpu ", names).for_shell, Topic::Programs);
    EXPECT_EQ(format_for_bash(complete(launcher, "tool ls -p ", names), ""), "files\n");
    EXPECT_EQ(complete(guide(), "tool -o ", names).for_shell, Topic::Files);
    EXPECT_EQ(complete(guide(), "tool > ", names).for_shell, Topic::Files);
    EXPECT_EQ(format_for_bash(complete(guide(), "tool -p comp,g", names), "comp,g"), "nothing\ncomp,gpu\n");
}

TEST(Completion, FollowsTheFormsOfOperands) {
    EXPECT_THAT(endings("tool 12 3", guide("[ID | ID_TASK]...")), ElementsAre("4"));
    EXPECT_THAT(endings("tool 12 ", guide("[JOB]")), IsEmpty());
    EXPECT_THAT(endings("tool ", guide("[list | show JOB]")), ElementsAre("list", "show"));
    EXPECT_THAT(endings("tool show ", guide("[list | show JOB]")), ElementsAre("12", "34"));
    EXPECT_THAT(endings("tool list ", guide("[list | show JOB]")), IsEmpty());
    EXPECT_EQ(complete(guide("[SOURCE... DEST]"), "tool a b ", names).for_shell, Topic::Files);
    const Guide verbs =
        guide("[COMMAND]",
              "Commands:\n  show job|partition [NAME]  print\n  hold JOBS  keep\n  update JobId=ID KEY=VALUE...\n"
              "Settings:\n  size  how large\n");
    EXPECT_THAT(endings("tool ", verbs), ElementsAre("hold", "show", "update"));
    EXPECT_THAT(endings("tool -P sho ", verbs), ElementsAre("job", "partition"));
    EXPECT_THAT(endings("tool show partition c", verbs), ElementsAre("omp"));
    EXPECT_THAT(endings("tool hold 1", verbs), ElementsAre("2"));
    EXPECT_THAT(endings("tool update ", verbs), ElementsAre("JobId="));
    EXPECT_THAT(endings("tool update JobId=12 Partition=g", verbs), ElementsAre("pu"));
}

TEST(ManualPage, HasEachOptionUnderItsEffect) {
    EXPECT_THAT(manual_page(guide()),
                AllOf(HasSubstr(".SH NAME\ntool \\- does a thing\n"), HasSubstr("\\fB\\-\\-jobs\\fR[=\\fILIST\\fR]\n"),
                      HasSubstr("REFUSED\n.TP\n\\fB\\-\\-power\\fR"),
                      HasSubstr("\\fBTOOL_PARTITION\\fR\nas \\fB\\-\\-partition\\fR\n"), Not(HasSubstr("pool"))));
}

TEST(ManualPage, KeepsHelpAsText) {
    Guide odd = guide();
    odd.options = {{.names = {"a"}, .help = ".so /etc/motd\n.br"}, {.names = {"b"}, .help = "'\\fI `x"}};
    EXPECT_THAT(manual_page(odd), AllOf(HasSubstr("\n\\&.so /etc/motd?.br\n"), HasSubstr("\n\\(aq\\efI \\(gax\n")));
}

}  // namespace
}  // namespace berth::cli
