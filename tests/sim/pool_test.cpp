#include <gmock/gmock.h>

#include "sim/replay.h"
#include "sim/support.h"

namespace berth::sim {
namespace {

using enum Discipline;
using testing::ElementsAre;
using testing::HasSubstr;

TEST(Pool, AShortJobPassesAWideOneUnlessThePolicyIsFcfs) {
    const Study study = study_of(
        swf(4,
            {{.run = 100, .size = 3}, {.submit = 10, .size = 4}, {.submit = 20, .run = 80}, {.submit = 20, .run = 81}}),
        {.policies = {Fcfs, Easy}});
    EXPECT_THAT(waits_of(study, 0), ElementsAre(0, 90, 180, 180));
    EXPECT_THAT(waits_of(study, 1), ElementsAre(0, 90, 0, 180));
}

TEST(Pool, TheDefaultPolicyAlsoProtectsTheSecondInLine) {
    const std::string trace = swf(4, {{.size = 3}, {.size = 3}, {.size = 4}, {.run = 1000}});
    EXPECT_THAT(waits_of(study_of(trace, {.policies = {Easy}})), ElementsAre(0, 100, 1000, 0));
    const Study study = study_of(trace);
    EXPECT_EQ(study.trials.front().policy, "backfill");
    EXPECT_THAT(waits_of(study), ElementsAre(0, 100, 200, 300));
}

TEST(Pool, AllEndsOfAnInstantComeBeforeAnyStart) {
    // After only one of the ends, the last job would fit before the other's limit.
    const Study study =
        study_of(swf(2, {{.limit = 900}, {.limit = 900}, {.size = 2}, {.run = 50}}), {.policies = {Easy}});
    EXPECT_THAT(waits_of(study), ElementsAre(0, 0, 100, 200));
}

TEST(Pool, MoreJobsThanOneTurnStartsAllStartAtOnce) {
    EXPECT_EQ(study_of(swf(2000, std::vector<SwfJob>(2000))).trials.front().metrics.all.max_wait, 0s);
}

TEST(Pool, ItMayBeLargerThanAnyNodeAndNoJobIsLargerThanIt) {
    const Study study = study_of(swf(200'000, {{.size = 200'000}, {.size = 200'001}, {.size = 70'000}}));
    EXPECT_THAT(waits_of(study), ElementsAre(0, -1, 100));
    EXPECT_THAT(reasons_of(study.trials.front().schedule.dropped), ElementsAre("1 larger than the pool"));
}

TEST(Pool, ItsSizeIsTheOptionsOrTheHeadersOrTheRecordedPeak) {
    EXPECT_EQ(study_of(swf(4, {{}}), {.processors = 9}).trials.front().processors, 9);
    const Study study = study_of("JobID|Submit|Start|End|NCPUS\n1|0|0|50|2\n2|0|10|50|3\n3|0|50|60|4\n");
    EXPECT_EQ(study.trials.front().processors, 5);
    EXPECT_THAT(study.notes, ElementsAre(HasSubstr("held at once")));
    EXPECT_THAT(failure_of(run_study(trace_of(swf(-1, {{}})), {})), HasSubstr("give the size with --processors"));
}

TEST(Pool, ATraceOfWhichNothingRunsIsAnErrorThatGivesTheReasons) {
    EXPECT_THAT(failure_of(run_study(trace_of(swf(4, {{.run = 0}})), {})),
                HasSubstr("has no jobs to replay\n1 dropped: no run time"));
    EXPECT_THAT(failure_of(run_study(trace_of(swf(4, {{.size = 5}})), {})),
                HasSubstr("could run\n1 dropped: larger than the pool"));
}

TEST(Pool, AWatcherSeesTheJobsEnd) {
    std::vector<std::size_t> counts;
    replay(trace_of(swf(1, std::vector<SwfJob>(300))), make_pool(1), false,
           [&](std::size_t done) { counts.push_back(done); });
    EXPECT_TRUE(std::ranges::is_sorted(counts));
    EXPECT_GT(counts.at(counts.size() - 1), 200);
}

TEST(Metrics, EachIsAsDefined) {
    const Study study = study_of(swf(2, {{.submit = 1000, .size = 2},
                                         {.submit = 1000, .run = 5, .group = 2},
                                         {.submit = 1050, .run = 200, .group = 2}}));
    const Metrics& metrics = study.trials.front().metrics;
    EXPECT_EQ(metrics.all.jobs, 3);
    EXPECT_EQ(metrics.all.mean_wait, 50s);
    EXPECT_EQ(metrics.all.median_wait, 50s);
    EXPECT_EQ(metrics.all.max_wait, 100s);
    EXPECT_DOUBLE_EQ(metrics.all.bounded_slowdown, (1 + 10.5 + 1.25) / 3);
    EXPECT_DOUBLE_EQ(metrics.utilization, 405.0 / 600);
    EXPECT_DOUBLE_EQ(metrics.share_of(metrics.accounts.at(1)), 205.0 / 405);
    EXPECT_EQ(metrics.accounts.at(1).mean_wait, 75s);
}

TEST(Metrics, ThePercentileIsByNearestRank) {
    const auto p99_of = [](std::size_t jobs) {
        return study_of(swf(1, std::vector<SwfJob>(jobs, {.run = 1}))).trials.front().metrics.all.p99_wait;
    };
    EXPECT_EQ(p99_of(100), 98s);
    EXPECT_EQ(p99_of(101), 99s);
}

TEST(Metrics, ForecastsAreHeldAgainstTheRealStartsAndChangeNone) {
    // The user's jobs take a tenth of their limits, which the first one shows.
    const std::string trace = swf(1, {{.limit = 1000}, {.submit = 200, .limit = 1000}, {.submit = 210, .limit = 1000}});
    const Study study = study_of(trace, {.checks_forecasts = true});
    const Foresight foresight = study.trials.front().metrics.foresight.value();
    EXPECT_EQ(foresight.jobs, 1);
    EXPECT_EQ(foresight.planned.mean, 900s);
    EXPECT_EQ(foresight.likely.median, 0s);
    EXPECT_EQ(waits_of(study), waits_of(study_of(trace)));
}

TEST(Metrics, TheRecordedScheduleIsMeasuredLikeAReplay) {
    const Study study = study_of(swf(4, {{.wait = 70}, {.wait = -1}}), {.adds_recorded = true});
    EXPECT_THAT(waits_of(study, 1), ElementsAre(70, -1));
    EXPECT_EQ(study.trials.at(1).metrics.all.mean_wait, 70s);
    EXPECT_THAT(reasons_of(study.trials.at(1).schedule.dropped), ElementsAre("1 no recorded start"));
    EXPECT_THAT(failure_of(run_study(trace_of(swf(4, {{}})), {.adds_recorded = true})),
                testing::HasSubstr("does not tell when any job started"));
}

TEST(Pool, TheRecordedScheduleIsNotSqueezedIntoASmallerPool) {
    const Study study =
        study_of("JobID|Submit|Start|End|NCPUS\n1|0|0|100|4\n2|0|0|100|4\n", {.processors = 4, .adds_recorded = true});
    EXPECT_EQ(study.trials.at(1).processors, 8);
}

}  // namespace
}  // namespace berth::sim
