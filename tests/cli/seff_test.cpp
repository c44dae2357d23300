#include <gmock/gmock.h>

#include "cli/fixtures.h"
#include "cli/seff/efficiency.h"

namespace berth::cli::seff {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// A step of one task on n1, from and to so many minutes after noon.
Step step(int from, int to, std::uint64_t megabytes, Duration cpu = {}) {
    const Usage usage{.user_cpu = cpu, .max_rss_kib = megabytes << 10, .total_rss_kib = megabytes << 10};
    return {.state = JobState::Completed,
            .started = noon + from * 1min,
            .shares = {{.node = "n1", .ranks = IndexSet{{0, 0}}}},
            .tasks = 1,
            .ending = Ending{.time = noon + to * 1min, .usage = usage}};
}

/// It held one CPU and 1 GiB for an hour.
Job job_with(std::string_view options, std::vector<Step> steps, JobState outcome = JobState::Completed) {
    Job job = started(waiting_job(1, options), noon, "n1");
    job.run->steps = std::move(steps);
    return ended(job, {.time = noon + 1h, .outcome = outcome});
}

std::vector<std::string> options_for(const std::vector<Job>& jobs) {
    const std::vector<Suggestion> suggestions = suggest(jobs).value();
    std::vector<std::string> options;
    std::ranges::transform(suggestions, std::back_inserter(options), &Suggestion::option);
    return options;
}

TEST(Seff, MemoryAddsUpOnlyOverStepsThatRanTogether) {
    EXPECT_EQ(consumption_of(job_with("", {step(0, 30, 100), step(30, 60, 200)})).memory_kib, 200 << 10);
    EXPECT_EQ(consumption_of(job_with("", {step(0, 31, 100), step(30, 60, 200)})).memory_kib, 300 << 10);
}

TEST(Seff, SetsUseAgainstWhatWasHeld) {
    const std::string text = describe(job_with("", {step(0, 60, 256, 30min)}), "test", noon + 2h);
    EXPECT_THAT(text, HasSubstr("CPU Efficiency: 50.00% of 01:00:00 core-walltime\n"));
    EXPECT_THAT(text, HasSubstr("Memory Efficiency: 25.00% of 1.00 GB\n"));
}

TEST(Seff, SuggestsLessWithAMargin) {
    EXPECT_THAT(options_for({job_with("-t 1-0", {step(0, 60, 200, 1h)})}),
                ElementsAre("--time=01:30:00", "--mem=300M"));
    EXPECT_THAT(options_for({job_with("-t 90", {step(0, 60, 800, 1h)})}), IsEmpty());
}

TEST(Seff, DoublesALimitThatWasReached) {
    EXPECT_THAT(options_for({job_with("-t 60", {step(0, 60, 800, 1h)}, JobState::Timeout)}),
                ElementsAre("--time=02:00:00"));
    EXPECT_THAT(options_for({job_with("-t 1-0 --mem-per-cpu=1G", {step(0, 60, 1024)}, JobState::OutOfMemory)}),
                ElementsAre("--mem-per-cpu=2100M"));
}

TEST(Seff, AnArrayIsSizedForItsHungriestTask) {
    EXPECT_THAT(options_for({job_with("-t 90", {step(0, 60, 100, 1h)}), job_with("-t 90", {step(0, 60, 400, 1h)})}),
                ElementsAre("--mem=500M"));
}

TEST(Seff, AFailureSaysNothingOfWhatAJobNeeds) {
    EXPECT_EQ(suggest(std::vector{job_with("-t 1-0", {step(0, 60, 1)}, JobState::Failed)}), std::nullopt);
}

}  // namespace
}  // namespace berth::cli::seff
