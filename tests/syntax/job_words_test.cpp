#include <csignal>

#include <gmock/gmock.h>

#include "syntax/dependency.h"
#include "syntax/file_pattern.h"
#include "syntax/job_ref.h"
#include "syntax/signal.h"

namespace berth {
namespace {

std::string shown(std::string_view dependency) { return to_string(parse_dependency(dependency).value()); }

TEST(JobRef, NamesJobsTasksAndSteps) {
    for (const char* text : {"12", "12_4", "12_[1-5]", "12.batch", "12_4.0"})
        EXPECT_EQ(to_string(parse_job_ref(text).value()), text);
    EXPECT_EQ(parse_job_ref("12_[3-9%2]").value(), parse_job_ref("12_3-9").value());
    EXPECT_EQ(parse_job_ref("12_*").value(), JobRef{JobId{12}});
    for (const char* text : {"", "0", "x", "12_", "12.", "12+1", "-1", "4294967296"})
        EXPECT_FALSE(parse_job_ref(text)) << text;
}

TEST(Dependency, ShowsOneConditionForEachJob) {
    EXPECT_EQ(shown("0"), "");
    EXPECT_EQ(shown("12"), "afterany:12(unfulfilled)");
    EXPECT_EQ(shown("AFTEROK:12:13_*:12"), "afterok:12(unfulfilled),afterok:13_*(unfulfilled)");
    EXPECT_EQ(shown("after:12+30?singleton"), "after:12+30(unfulfilled)?singleton(unfulfilled)");
    EXPECT_EQ(shown("afterok:12_[1,3]"), "afterok:12_1(unfulfilled),afterok:12_3(unfulfilled)");
}

TEST(Dependency, ReadsBackWhatItShows) {
    const std::string text = shown("afternotok:12_3,after:13+5,aftercorr:14_*,singleton");
    EXPECT_EQ(shown(text), text);
}

TEST(Dependency, RefusesWhatIsMalformedOrTooLarge) {
    for (const char* text : {"afterok", "afterok:", "afterok:12:", "afterok:12,", "12:13", "singleton:1", "afterok:0",
                             "later:12", "after:12+x", "afterok:12.0", "afterok:12_[0-4000000]"}) {
        EXPECT_FALSE(parse_dependency(text)) << text;
    }
}

TEST(FilePattern, FillsInLetters) {
    const PatternValues values{JobId{12}, JobId{10}, 3, "fit", "alice", "n1"};
    EXPECT_EQ(expand_file_pattern("%x_%A_%3a.%u", values), "fit_10_003.alice");
    EXPECT_EQ(expand_file_pattern("%J.%s.%N.%n.%t", values), "12.batch.n1.0.0");
    EXPECT_EQ(expand_file_pattern("%99j", values), "0000000012");
    EXPECT_EQ(expand_file_pattern("100%%j %z %", values), "100%j %z %");
    EXPECT_EQ(expand_file_pattern("a\\%j%j", values), "a%j%j");
    EXPECT_EQ(expand_file_pattern("%N-%a", {}), "%N-4294967294");
}

TEST(Signal, HasANameOrANumber) {
    for (const char* text : {"USR1", "sigusr1", "10"}) EXPECT_EQ(parse_signal(text), SIGUSR1);
    for (const char* text : {"", "0", "65", "SIG", "NOPE"}) EXPECT_FALSE(parse_signal(text)) << text;
    EXPECT_EQ(signal_name(SIGKILL), "SIGKILL");
    EXPECT_EQ(signal_name(40), "signal 40");
}

TEST(Signal, AWarningHasALeadAndATarget) {
    EXPECT_EQ(parse_warning_signal("USR2").value(), (WarningSignal{SIGUSR2, 60s, false}));
    EXPECT_EQ(parse_warning_signal("B:TERM@90").value(), (WarningSignal{SIGTERM, 90s, true}));
    for (const char* text : {"X:USR1", "USR1@70000", "USR1@soon", "@5"})
        EXPECT_FALSE(parse_warning_signal(text)) << text;
}

}  // namespace
}  // namespace berth
