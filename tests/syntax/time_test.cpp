#include <cstdlib>
#include <ctime>

#include <gmock/gmock.h>

#include "syntax/date.h"
#include "syntax/duration.h"

namespace berth {
namespace {

TEST(Duration, HasSixSpellings) {
    EXPECT_EQ(parse_duration("90"), 90min);
    EXPECT_EQ(parse_duration("5:30"), 5min + 30s);
    EXPECT_EQ(parse_duration("36:00:01"), 36h + 1s);
    EXPECT_EQ(parse_duration("1-12"), 36h);
    EXPECT_EQ(parse_duration("1-2:30"), 26h + 30min);
    EXPECT_EQ(parse_duration("1-02:03:04"), 26h + 3min + 4s);
    for (const char* text : {"", "1h", "1.5", ":5", "5:", "1::2", "1:2:3:4", "1-2:3:4:5", "-5", "1-2-3"}) {
        EXPECT_FALSE(parse_duration(text)) << text;
    }
}

TEST(Duration, ALimitIsRoundedUpAndMayBeAbsent) {
    EXPECT_EQ(parse_time_limit("0:01"), 1min);
    for (const char* text : {"infinite", "UNLIMITED", "-1", "4000000000-0"})
        EXPECT_EQ(parse_time_limit(text), unlimited);
}

TEST(Duration, PrintsBothWays) {
    EXPECT_EQ(format_duration(0s), "0:00");
    EXPECT_EQ(format_duration(90min), "1:30:00");
    EXPECT_EQ(format_duration(48h + 5s), "2-00:00:05");
    EXPECT_EQ(format_duration_padded(5min), "00:05:00");
    EXPECT_EQ(format_duration_padded(unlimited), "UNLIMITED");
}

/// In Melbourne, on the evening before its clocks go forward.
class Date : public testing::Test {
protected:
    void SetUp() override {
        ::setenv("TZ", "AEST-10AEDT,M10.1.0,M4.1.0/3", 1);
        ::tzset();
    }

    static std::string read(std::string_view text, Tense tense = Tense::Future) {
        using namespace std::chrono;
        const auto time = parse_date(text, sys_days{2026y / October / 3} + 8h + 30min, tense);
        return time ? format_date(*time) : "refused";
    }
};

TEST_F(Date, CountsFromNow) {
    EXPECT_EQ(read("now"), "2026-10-03T18:30:00");
    EXPECT_EQ(read("now+90"), "2026-10-03T18:31:30");
    EXPECT_EQ(read("NOW - 2hours"), "2026-10-03T16:30:00");
    EXPECT_EQ(read("now+1day"), "2026-10-04T19:30:00");
}

TEST_F(Date, ATimeOfDayIsTheNextOneOrTodays) {
    EXPECT_EQ(read("19:00"), "2026-10-03T19:00:00");
    EXPECT_EQ(read("4:00 PM"), "2026-10-04T16:00:00");
    EXPECT_EQ(read("4pm", Tense::Past), "2026-10-03T16:00:00");
    EXPECT_EQ(read("12:00am"), "2026-10-04T00:00:00");
    EXPECT_EQ(read("teatime"), "2026-10-04T16:00:00");
    EXPECT_EQ(read("tomorrow noon"), "2026-10-04T12:00:00");
    EXPECT_EQ(read("noon tomorrow"), "2026-10-04T12:00:00");
    EXPECT_EQ(read("tomorrowT10:00"), "2026-10-04T10:00:00");
}

TEST_F(Date, HasSeveralSpellings) {
    EXPECT_EQ(read("2099-03-04T05:06:07"), "2099-03-04T05:06:07");
    EXPECT_EQ(read("2099-03-04 05:06"), "2099-03-04T05:06:00");
    for (const char* text : {"123127", "12/31/27", "12.31.27", "2027-12-31"})
        EXPECT_EQ(read(text), "2027-12-31T00:00:00");
    EXPECT_EQ(read("12/31/27-10:00"), "2027-12-31T10:00:00");
    EXPECT_EQ(read("uts0"), "1970-01-01T11:00:00");
}

TEST_F(Date, AMissingYearFollowsTheTense) {
    EXPECT_EQ(read("01/05"), "2027-01-05T00:00:00");
    EXPECT_EQ(read("01/05", Tense::Past), "2026-01-05T00:00:00");
    EXPECT_EQ(read("1231"), "2026-12-31T00:00:00");
    EXPECT_EQ(read("1231", Tense::Past), "2025-12-31T00:00:00");
}

TEST_F(Date, RefusesWhatIsNoMoment) {
    for (const char* text : {"", "someday", "now+", "now+1h", "25:00", "9:5", "13:00pm", "2099-02-31", "2099-03-04T05",
                             "2099-3-4", "12/31/2027", "13/01", "now+999999999weeks", "today tomorrow"}) {
        EXPECT_EQ(read(text), "refused") << text;
    }
}

}  // namespace
}  // namespace berth
