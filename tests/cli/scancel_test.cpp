#include <gmock/gmock.h>

#include "cli/fixtures.h"
#include "cli/scancel/options.h"

namespace berth::cli::scancel {
namespace {

Result<Options> parsed(std::string_view line) { return parse_line(parse_options, line); }

TEST(Scancel, NeverMeansEveryJob) {
    for (const char* const line : {"scancel", "scancel -v", "scancel -s TERM"})
        EXPECT_EQ(error_of(parsed(line)), "scancel: error: No job identification provided") << line;
    // As from a script whose variable is unset.
    EXPECT_THAT(parsed("scancel -u ''")->users, testing::ElementsAre(""));
    EXPECT_EQ(error_of(parsed("scancel --me ''")), "scancel: error: Invalid job id ");
}

TEST(Scancel, ACommaInsideBracketsBelongsToTheTasks) {
    const std::vector<JobRef> jobs = parsed("scancel 1,2_[3,5-6] 4_7")->jobs;
    ASSERT_EQ(jobs.size(), 3);
    EXPECT_EQ(jobs[1].tasks->to_string(), "3,5-6");
    EXPECT_EQ(to_string(jobs[2]), "4_7");
}

TEST(Scancel, OnlyKillEndsTheJob) {
    EXPECT_TRUE(parsed("scancel 1")->cancels());
    EXPECT_TRUE(parsed("scancel 1 --signal KILL")->cancels());
    EXPECT_FALSE(parsed("scancel 1 --signal TERM")->cancels());
}

}  // namespace
}  // namespace berth::cli::scancel
