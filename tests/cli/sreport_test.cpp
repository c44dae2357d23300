#include <gmock/gmock.h>

#include "cli/fixtures.h"
#include "cli/sreport/report.h"
#include "syntax/date.h"

namespace berth::cli::sreport {
namespace {

using testing::HasSubstr;

std::string report(std::string_view words, std::string_view unit = "hours") {
    const auto hours = [](double count) { return Quantities{{"cpu", count * 3600}}; };
    const Facts facts{.cluster = "test",
                      .usage = {.rows = {{"gone", "carol", hours(1)},
                                         {"lab", "alice", hours(4)},
                                         {"lab", "bob", hours(5)},
                                         {"physics", "alice", hours(2)}},
                                .allocated = hours(12),
                                .waited = hours(30),
                                .reported = hours(48),
                                .down = hours(6),
                                .planned_down = hours(10)},
                      .accounts = Directory{{.accounts = {{"root"}, {"physics", "root"}, {"lab", "physics"}}}}};
    const Style style{{.form = RuledStyle::Form::Separated, .no_header = true}, find_time_format(unit).value()};
    const auto query = read_query(words_of(words), noon);
    const auto text = query ? render(*query, style, facts) : std::unexpected{query.error()};
    return text ? *text : text.error().message;
}

TEST(Sreport, PlannedTimeIsTheUnusedTimeThatJobsWaitedFor) {
    EXPECT_EQ(report("cluster utilization format=alloc,down,planneddown,planned,idle,over"), "12|6|10|20|0|10\n");
    EXPECT_EQ(report("cluster utilization format=alloc", "minper"), "720(25.00%)\n");
}

TEST(Sreport, AnAccountSumsUpAllBeneathIt) {
    EXPECT_EQ(report("cluster account tree format=account,login,used"),
              "root||12\n gone||1\n  gone|carol|1\n physics||11\n  physics|alice|2\n  lab||9\n   lab|alice|4\n   "
              "lab|bob|5\n");
    EXPECT_EQ(report("cluster account accounts=physics users=bob format=account,login,used"), "lab|bob|5\n");
}

TEST(Sreport, GroupRanksAUserByAllOfTheirAccounts) {
    EXPECT_EQ(report("user top topcount=1 format=login,account,used"), "bob|lab|5\n");
    EXPECT_EQ(report("user top group topcount=1 format=login,account,used"), "alice|lab, physics|6\n");
}

TEST(Sreport, APeriodIsOfWholeHoursAndKeepsThePresentOne) {
    const Time now = parse_date("2027-01-15T12:10", noon, Tense::Past).value();
    const auto period = [&](const std::string& words) {
        const auto [from, until] = read_query(words_of("user top " + words), now).value().period;
        return format_date(from) + ' ' + format_date(until);
    };
    EXPECT_EQ(period(""), "2027-01-14T00:00:00 2027-01-15T00:00:00");
    EXPECT_EQ(period("start=8:20 end=10:40"), "2027-01-15T08:00:00 2027-01-15T11:00:00");
    EXPECT_EQ(period("start=today end=now"), "2027-01-15T00:00:00 2027-01-15T13:00:00");
}

TEST(Sreport, WhatItLacksIsRefusedByName) {
    EXPECT_THAT(report("job sizes"), HasSubstr("job SizesByAccount is not supported"));
    EXPECT_THAT(report("cluster utilization users=bob"), HasSubstr("Unknown condition"));
    EXPECT_THAT(report("user top format=idle"), HasSubstr("Unknown field"));
}

}  // namespace
}  // namespace berth::cli::sreport
