#include <nlohmann/json.hpp>

#include <gmock/gmock.h>

#include "sim/figures.h"
#include "sim/html_report.h"
#include "sim/json_report.h"
#include "sim/plots.h"
#include "sim/support.h"
#include "sim/text_report.h"

namespace berth::sim {
namespace {

using enum Discipline;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

std::string small_trace() { return swf(4, {{.size = 3}, {.size = 4, .group = 2}, {.run = 50}, {.run = 0}}); }

TEST(JsonReport, OneTrialIsAnObjectAndSeveralAreAnArray) {
    const auto one = nlohmann::json::parse(json_report(study_of(small_trace(), {.policies = {Fcfs}})));
    EXPECT_EQ(one.at("jobs"), 3);
    EXPECT_EQ(one.at("mean_wait"), 100);
    EXPECT_EQ(one.at("p99_wait"), 200);
    EXPECT_EQ(one.at("max_wait"), 200);
    EXPECT_EQ(one.at("bounded_slowdown"), 8.0 / 3);
    EXPECT_EQ(one.at("utilization"), 0.75);
    EXPECT_EQ(one.at("config"), nullptr);
    EXPECT_EQ(one.at("dropped_reasons").at(0).at("first_job"), 4);
    EXPECT_EQ(one.at("accounts").at(1).at("share"), 400.0 / 750);

    const auto both = nlohmann::json::parse(json_report(study_of(small_trace(), {.policies = {Fcfs, Easy}})));
    EXPECT_EQ(both.at(0), one);
    EXPECT_EQ(both.at(1).at("policy"), "easy");
}

TEST(TextReport, TrialsAreSideBySide) {
    EXPECT_EQ(text_report(study_of(small_trace(), {.policies = {Fcfs, Easy}}), 2), R"(Replay of trace

                        fcfs    easy
------------------------------------
Processors                 4       4
Jobs                       3       3
Mean wait             1m 40s     33s
Median wait           1m 40s      0s
99th percentile wait  3m 20s  1m 40s
Longest wait          3m 20s  1m 40s
Bounded slowdown         2.7     1.3
Utilization            75.0%   93.8%

Account  Jobs  Share  Mean wait (fcfs)  Mean wait (easy)
--------------------------------------------------------
group2      1  53.3%            1m 40s            1m 40s
group1      2  46.7%            1m 40s                0s

Dropped jobs  fcfs  easy
------------------------
no run time      1     1
)");
}

TEST(TextReport, AccountsThatAreLeftOffAreCounted) {
    EXPECT_THAT(text_report(study_of(small_trace()), 1),
                AllOf(HasSubstr("group2"), Not(HasSubstr("group1")), HasSubstr("and 1 more")));
}

TEST(Reports, NoNameBecomesAnEscapeOrATag) {
    const Study study = study_of("JobID|Submit|Start|End|NCPUS|Account\n1|0|0|9|1|\x1b[2J\xc2\x9b\xff<script>\"&\n");
    EXPECT_THAT(text_report(study, 1), HasSubstr("?[2j?\?<script>\"&"));
    EXPECT_THAT(json_report(study), HasSubstr(R"("\u001b[2j\u009b\ufffd<script>\"&")"));
    EXPECT_THAT(html_report(study), AllOf(HasSubstr("?[2j?\?&lt;script&gt;&quot;&amp;"), Not(HasSubstr("<script"))));
}

TEST(HtmlReport, ItNeedsNoOtherFileAndEvenOneInstantCanBePlotted) {
    const std::string page = html_report(study_of(swf(1, {{.run = 1, .wait = 0}}), {.adds_recorded = true}));
    EXPECT_THAT(page, AllOf(HasSubstr("<polyline"), Not(HasSubstr("http:")), Not(HasSubstr("https:")),
                            Not(HasSubstr("src=")), Not(HasSubstr("nan")), Not(HasSubstr("inf"))));
}

TEST(HtmlReport, ThePlotsOverTimeFollowTheSchedule) {
    const std::vector<Plot> plots = plots_of(study_of(swf(4, {{.run = 120, .size = 4}, {.run = 120}})));
    const auto points_of = [&](std::string_view title) {
        return std::ranges::find(plots, title, &Plot::title)->curves.at(0).points;
    };
    EXPECT_EQ(points_of("Processors in use").front().y, 1);
    EXPECT_EQ(points_of("Processors in use").back().y, 0.25);
    EXPECT_EQ(points_of("Jobs waiting").front().y, 1);
    EXPECT_EQ(points_of("Jobs waiting").back().y, 0);
    EXPECT_EQ(points_of("How soon jobs start").front().y, 0.5);
    EXPECT_EQ(points_of("Mean wait by size").front().y, 120);
}

TEST(Figures, RoundingCarriesIntoTheLargerUnit) {
    EXPECT_EQ(format_length(Seconds{59.6}), "1m 00s");
    EXPECT_EQ(format_length(2h - 10s), "2h 00m");
    EXPECT_EQ(format_length(24h - 10s), "1d 00h");
    EXPECT_EQ(format_count(1'002'003), "1,002,003");
}

}  // namespace
}  // namespace berth::sim
