#include <gmock/gmock.h>

#include "cli/fixtures.h"
#include "cli/squeue/report.h"

namespace berth::cli::squeue {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Options options_of(std::string_view line) { return parse_line(parse_options, line).value(); }

std::string listing(std::string_view line, const std::vector<Job>& jobs) {
    const Options options = options_of(line);
    std::string out;
    Report::compile(options).value().write(jobs, {.notation = {.now = noon}}, out, [](std::string&) {});
    return out;
}

TEST(Squeue, ShowsNodesForARunningJobAndTheReasonForAWaitingOne) {
    const std::vector jobs{started(waiting_job(1, "-J simulation -p main"), noon - 65s, "n1"),
                           waiting_job(2, "-J next -p main")};
    EXPECT_EQ(listing("squeue", jobs),
              "             JOBID PARTITION     NAME     USER ST       TIME  NODES NODELIST(REASON)\n"
              "                 2      main     next    alice PD       0:00      1 (Priority)\n"
              "                 1      main simulati    alice  R       1:05      1 n1\n");
}

TEST(Squeue, AWidthPadsOrCutsAndADotAlignsRight) {
    const std::vector jobs{waiting_job(7, "-J alignment")};
    EXPECT_EQ(listing("squeue -h -o '<%4j|%.11j|%3i>'", jobs), "<alig|  alignment|7  >\n");
    EXPECT_EQ(listing("squeue -h -O JobID:.3,Name:###,UserName", jobs), "  7alignment###alice               \n");
}

TEST(Squeue, ATimeLimitRunsOverAColumnThatIsAlignedRight) {
    EXPECT_EQ(listing("squeue -o %.9l|%9l", {waiting_job(1, "-t 2-12")}),
              "TIME_LIMI|TIME_LIMI\n2-12:00:00|2-12:00:0\n");
}

TEST(Squeue, ACutFallsBetweenCharacters) {
    EXPECT_EQ(listing("squeue -h -o %3j|", {waiting_job(1, "-J ééé")}), "é |\n");
}

TEST(Squeue, ANameCannotForgeARowOrDriveATerminal) {
    Job job = waiting_job(1, "");
    JobSpec spec = *job.spec;
    spec.request.name = "a\nb\x1b[2J";
    job.spec = pack(spec);
    EXPECT_EQ(listing("squeue -h -o %j", {job}), "a?b?[2J\n");
}

TEST(Squeue, SortsLengthsOfTimeByValueAndNotAsText) {
    const std::vector jobs{waiting_job(1, "-t 100"), waiting_job(2, "-t 9"), waiting_job(3, ""),
                           waiting_job(4, "-t 20")};
    EXPECT_EQ(listing("squeue -h -S l -o %l", jobs), "9:00\n20:00\n1:40:00\nUNLIMITED\n");
    EXPECT_EQ(listing("squeue -h -S u,-i -o %i", jobs), "4\n3\n2\n1\n");
}

TEST(Squeue, ARangeIsOneLineUnlessItsTasksAreAskedFor) {
    const std::vector jobs{as_range(waiting_job(5, ""), "1-2,9", 2)};
    EXPECT_EQ(listing("squeue -h -o %i", jobs), "5_[1-2,9%2]\n");
    EXPECT_EQ(listing("squeue -hr -o %i", jobs), "5_1\n5_2\n5_9\n");
}

TEST(Squeue, AsksTheControllerOnlyForWhatItsColumnsShow) {
    const Options plain = options_of("squeue");
    const Options sorted = options_of("squeue -S S -O WorkDir");
    for (const Need need : {Need::Files, Need::Forecasts}) {
        EXPECT_FALSE(Report::compile(plain)->needs(need));
        EXPECT_TRUE(Report::compile(sorted)->needs(need));
    }
}

TEST(Squeue, AnUnknownFieldIsReportedAndStopsNothing) {
    const Options options = options_of("squeue -O Colour,JobID");
    EXPECT_THAT(Report::compile(options)->complaints(), ElementsAre("Invalid job format specification: Colour"));
}

TEST(Squeue, AStateThatNoJobCanHaveSelectsNothing) {
    EXPECT_TRUE(options_of("squeue -t CF").is_void);
    EXPECT_THAT(options_of("squeue -t CF,r").states, ElementsAre(JobState::Running));
    EXPECT_THAT(error_of(parse_line(parse_options, "squeue -t asleep")),
                HasSubstr("Invalid job state specified: asleep"));
}

TEST(Squeue, RefusesAnOptionByName) {
    EXPECT_EQ(error_of(parse_line(parse_options, "squeue --json")), "squeue: error: --json is not supported");
}

}  // namespace
}  // namespace berth::cli::squeue
