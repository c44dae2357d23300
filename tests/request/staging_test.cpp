#include <gmock/gmock.h>

#include "request/batch_command.h"
#include "support/scratch_folder.h"

namespace berth {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class StagingLines : public testing::Test, public ScratchFolder {
protected:
    Parsed<JobOptions> read(const std::string& lines) {
        return read_batch_command({"--chdir=/work", write("job.sh", "#!/bin/sh\n" + lines)}, {}, Time{});
    }

    std::vector<Copy> stage_in(const std::string& lines) { return read(lines).value().submission.stage_in; }

    std::string failure(const std::string& lines) {
        const auto options = read(lines);
        return options ? "no failure" : options.error().error.message + "\n" + options.error().error.hint;
    }
};

TEST_F(StagingLines, RelativePathsAreInTheJobsFolder) {
    const Submission submission = read(
                                      "#BERTH --stage-in me@far:data/ .\n"
                                      "#SBATCH -n2\n"
                                      "#BERTH --stage-in=/shared/ref ./ref  # The genome.\n"
                                      "#BERTH --stage-out out/ far:\n")
                                      .value()
                                      .submission;
    EXPECT_THAT(submission.stage_in, ElementsAre(Copy{"me@far:data/", "/work/"}, Copy{"/shared/ref", "/work/ref"}));
    EXPECT_THAT(submission.stage_out, ElementsAre(Copy{"/work/out/", "far:"}));
}

TEST_F(StagingLines, OddNamesAreJustNames) {
    EXPECT_THAT(stage_in(R"(#BERTH --stage-in "far:my 'own' data" --delete)"),
                ElementsAre(Copy{"far:my 'own' data", "/work/--delete"}));
    EXPECT_THAT(stage_in(R"x(#BERTH --stage-in ./a:b './$(c);*')x"), ElementsAre(Copy{"/work/a:b", "/work/$(c);*"}));
}

TEST_F(StagingLines, ALineAsAWordProcessorSavesItMeansTheSame) {
    EXPECT_THAT(stage_in("#BERTH\u00a0\u2013stage-in \u201c/my data\u201d in\r\n"),
                ElementsAre(Copy{"/my data", "/work/in"}));
}

TEST_F(StagingLines, ABadLineIsRefusedWithItsPlaceAndCause) {
    for (const auto& [line, cause] : std::initializer_list<std::pair<const char*, const char*>>{
             {"#BERTH --stagein a b", "no option"},
             {"#BERTH --stage-in a", "a source and a destination"},
             {"#BERTH --stage-in my data in", "needs quotes"},
             {"#BERTH --stage-in '' in", "empty"},
             {"#BERTH --stage-in $HOME/a in", "not expanded"},
             {"#BERTH --stage-out a ~/b", "not expanded"},
             {"#BERTH --stage-in far:a near:b", "both ends"},
             {"#BERTH --stage-in -oProxyCommand=x:a in", "[USER@]HOST:"},
             {"#BERTH --stage-in me@-far:a in", "[USER@]HOST:"},
             {"#BERTH --stage-in rsync://far/a in", "go by SSH"},
             {"#BERTH --stage-out . results", "into itself"},
             {"  #BERTH --stage-in a b", "would be ignored"}}) {
        EXPECT_THAT(failure(line), AllOf(HasSubstr("line 2"), HasSubstr(cause)));
    }
    EXPECT_THAT(failure("#BERTH --stage-out a/r all/\n#BERTH --stage-out b/r all"), HasSubstr("two sources called r"));
    EXPECT_THAT(failure("#BERTH --stage-out r far:r[1]"), HasSubstr("for a pattern"));
    EXPECT_THAT(failure("./work\n#BERTH --stage-out a b"), HasSubstr("above the first command"));
}

TEST_F(StagingLines, CommentsAndInnerScriptsAreLeftAlone) {
    EXPECT_THAT(stage_in("##BERTH --stage-in a b\n#BERTH runs this\nsbatch <<END\n#BERTH --stage-in a b\nEND"),
                IsEmpty());
}

}  // namespace
}  // namespace berth
