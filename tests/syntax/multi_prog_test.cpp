#include "syntax/multi_prog.h"

#include <gmock/gmock.h>

#include "support/results.h"

namespace berth {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

MultiProg file(std::string text) { return MultiProg::parse(std::move(text), "conf").value(); }

std::string error_of(const std::string& text, std::uint32_t tasks = 4) {
    return berth::failure_of([&]() -> Result<> { return BERTH_TRY(MultiProg::parse(text, "conf")).check(tasks); }());
}

TEST(MultiProg, EachRankGetsItsLineWithItsNumberAndOffset) {
    const MultiProg programs = file("# roles\n0 lead\n\n3,1 work %t-%o\n* rest %t\n");
    EXPECT_THAT(programs.command(0), ElementsAre("lead"));
    EXPECT_THAT(programs.command(1), ElementsAre("work", "1-1"));
    EXPECT_THAT(programs.command(3), ElementsAre("work", "3-0"));
    EXPECT_THAT(programs.command(2), ElementsAre("rest", "2"));
    EXPECT_EQ(programs.tasks(), std::nullopt);
    EXPECT_EQ(file("0-4 a\n5 b").tasks(), 6);
}

TEST(MultiProg, QuotesAndBackslashesProtect) {
    EXPECT_THAT(file("0 sh -c 'echo %t' a\\ b '' \\\n more").command(0),
                ElementsAre("sh", "-c", "echo %t", "a b", "", "more"));
}

TEST(MultiProg, AFileFromWindowsReadsAsTheCleanOne) {
    EXPECT_THAT(file("\uFEFF0\u20131 echo a\r\n").command(1), ElementsAre("echo", "a"));
}

TEST(MultiProg, AMistakeNamesItsLine) {
    EXPECT_THAT(error_of("0 a\n0-3 b"), HasSubstr("Duplicate record for task 0\nLine 2 of"));
    EXPECT_THAT(error_of("0-3 a\n\n4 b"), HasSubstr("Invalid task id, 4 >= ntasks\nLine 3 of"));
    EXPECT_THAT(error_of("0,2-3 a"), HasSubstr("no record for task id 1"));
    EXPECT_THAT(error_of("3-0 a"), HasSubstr("Invalid task range specification (3-0)"));
    EXPECT_THAT(error_of("0-99999999999 a"), HasSubstr("Invalid task range"));
    EXPECT_THAT(error_of("* 'a"), HasSubstr("a quote is not closed"));
    EXPECT_THAT(error_of("# nothing\n"), HasSubstr("it names no program"));
}

}  // namespace
}  // namespace berth
