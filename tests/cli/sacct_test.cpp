#include <csignal>

#include <gmock/gmock.h>

#include "cli/fixtures.h"
#include "cli/sacct/report.h"

namespace berth::cli::sacct {
namespace {

Options options_of(std::string_view line) { return parse_line(parse_options, line).value(); }

std::string listing(std::string_view line, std::vector<Job> jobs) {
    const Options options = options_of(line);
    const Table table = compile_table(options).value();
    const Interval window{noon - 10min, noon};
    Context context{
        .notation = {.now = noon, .pads_lengths = true}, .sizes = options, .with_steps = !options.allocations_only};
    if (options.truncate) context.truncate_to = window;
    std::string out;
    table.append_header(out);
    Report report{options, table, context, window};
    report.add(jobs, out);
    report.finish(out);
    return out;
}

Job half_hour_job(Ending ending) {
    ending.time = noon - 5min;
    return ended(started(waiting_job(12, "-J a-rather-long-name -p main"), noon - 35min, "n1"), ending);
}

TEST(Sacct, AJobThatRanHasABatchStep) {
    EXPECT_EQ(listing("sacct -b", {half_hour_job({.outcome = JobState::Failed, .exit = {.code = 3}})}),
              "JobID             State ExitCode \n"
              "------------ ---------- -------- \n"
              "12               FAILED      3:0 \n"
              "12.batch         FAILED      3:0 \n");
}

TEST(Sacct, OnlyTheStepOfACancelledJobShowsTheSignal) {
    const Job job =
        half_hour_job({.outcome = JobState::Cancelled, .exit = {.signal = SIGTERM}, .cancelled_by = Uid{5001}});
    EXPECT_EQ(listing("sacct -nPb", {job}), "12|CANCELLED by 5001|0:0\n12.batch|CANCELLED|0:15\n");
}

TEST(Sacct, APlusMarksACutAndAMinusAlignsLeft) {
    EXPECT_EQ(listing("sacct -nX -o jobname,state%-11,part%6", {half_hour_job({})}),
              "a-rather-+ COMPLETED     main \n");
}

TEST(Sacct, UsageBelongsToTheStepAndFollowsTheUnits) {
    const Job job = half_hour_job({.usage = {.user_cpu = 61'500ms, .max_rss_kib = 1536 << 10}});
    EXPECT_EQ(listing("sacct -nP -o MaxRSS,TotalCPU", {job}), "|01:01.500\n1.50G|01:01.500\n");
    EXPECT_EQ(listing("sacct -nP --units=M -o MaxRSS,ReqMem", {job}), "|1024M\n1536M|\n");
}

TEST(Sacct, TruncationCutsTheTimeToTheWindow) {
    EXPECT_EQ(listing("sacct -nPX -o Elapsed", {half_hour_job({})}), "00:30:00\n");
    EXPECT_EQ(listing("sacct -nPXT -o Elapsed", {half_hour_job({})}), "00:05:00\n");
}

TEST(Sacct, AStepCanBeAskedForAlone) {
    EXPECT_EQ(listing("sacct -nP -j 12.batch -o JobID", {half_hour_job({})}), "12.batch\n");
}

TEST(Sacct, TheWindowDependsOnJobsAndStates) {
    EXPECT_EQ(options_of("sacct -j 1").window(noon)->from, Time{});
    EXPECT_EQ(options_of("sacct -s R").window(noon)->from, noon);
    EXPECT_EQ(options_of("sacct -s R -S now-1hour").window(noon)->until, noon - 1h);
    EXPECT_EQ(options_of("sacct -S now-1hour").window(noon)->until, noon);
    EXPECT_THAT(error_of(options_of("sacct -S now+1hour").window(noon)), testing::HasSubstr("is after end time"));
}

TEST(Sacct, EveryFieldIsFoundByItsOwnName) {
    for (const Field& field : fields()) {
        const auto table = compile_table(options_of("sacct -o " + std::string{field.header}));
        EXPECT_EQ(table.value().columns().at(0).field, &field) << field.header;
    }
    EXPECT_EQ(compile_table(options_of("sacct -o Elapsde")).error().hint, "did you mean Elapsed?");
}

}  // namespace
}  // namespace berth::cli::sacct
