#include <zlib.h>

#include <gmock/gmock.h>

#include "sim/support.h"
#include "support/scratch_folder.h"

namespace berth::sim {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string fault_in(std::string text) { return failure_of(parse_trace(std::move(text), "trace")); }

TEST(Swf, TheRequestedSizeAndLimitComeFirstAndTheRunIsCutToTheLimit) {
    const Trace trace = trace_of(
        "1 0 5 300 8 -1 -1 4 200 -1 1 7 3 -1 -1 -1 -1 -1\n"
        "2 9 -1 300 8 -1 -1 -1 -1 -1 1 -1 -1 -1 -1 -1 -1 -1\n");
    const TraceJob& asked = trace.jobs.at(0);
    EXPECT_EQ(asked.processors, 4);
    EXPECT_EQ(asked.run, 200s);
    EXPECT_EQ(asked.recorded_wait, 5s);
    EXPECT_EQ(trace[asked.user], "user7");
    EXPECT_EQ(trace[asked.account], "group3");

    const TraceJob& silent = trace.jobs.at(1);
    EXPECT_EQ(silent.processors, 8);
    EXPECT_EQ(silent.limit, 300s);
    EXPECT_EQ(silent.recorded_wait, std::nullopt);
    EXPECT_EQ(trace[silent.user], "unknown");
    EXPECT_EQ(trace[silent.account], "");
}

TEST(Swf, FractionsAreCutOffAndAHugeLimitIsNone) {
    const TraceJob job = trace_of("1\t10.9 0 99.99 2.0 1.5e3 -1 -1 1e30 -1 1 1\n").jobs.at(0);
    EXPECT_EQ(job.submitted, Time{10s});
    EXPECT_EQ(job.run, 99s);
    EXPECT_EQ(job.processors, 2);
    EXPECT_EQ(job.limit, unlimited);
}

TEST(Swf, JobsAreOrderedBySubmissionAndThenByNumber) {
    std::vector<std::int64_t> numbers;
    const Trace trace = trace_of("1 50 0 1 1 0 0 1 1 0 1 1\n3 20 0 1 1 0 0 1 1 0 1 1\n2 20 0 1 1 0 0 1 1 0 1 1\n");
    std::ranges::transform(trace.jobs, std::back_inserter(numbers), &TraceJob::number);
    EXPECT_THAT(numbers, ElementsAre(2, 3, 1));
}

TEST(Swf, TheMachineHasMaxProcsOrElseMaxNodes) {
    EXPECT_EQ(trace_of("; MaxNodes: 16\n;  MaxProcs:\t64 (at first)\n; MaxProcs: 99\n").processors, 64);
    EXPECT_EQ(trace_of("; MaxProcs: -1\n; MaxNodes: 16\n").processors, 16);
    EXPECT_EQ(trace_of("; Note: none\n").processors, std::nullopt);
}

TEST(Swf, JobsThatCannotBeReplayedAreCountedByReason) {
    const Trace trace = trace_of(swf(4, {{.submit = -1}, {.run = 0}, {.run = -1}, {.size = -1}, {}}) +
                                 "6 1e17 0 1 1 0 0 1 1 0 1 1\n7 0 0 1 1e12 0 0 -1 1 0 1 1\n");
    EXPECT_EQ(trace.jobs.size(), 1);
    EXPECT_THAT(reasons_of(trace.dropped), ElementsAre("1 a time out of range", "1 more processors than a job may have",
                                                       "1 no processors", "2 no run time", "1 no submit time"));
}

TEST(Swf, LongIdsStayApart) {
    const Trace trace = trace_of("1 0 0 9 1 0 0 1 9 0 1 9007199254740992\n2 0 0 9 1 0 0 1 9 0 1 9007199254740993\n");
    EXPECT_EQ(trace.users.size(), 2);
}

TEST(Swf, ABadLineIsNamed) {
    EXPECT_THAT(fault_in(swf(4, {{}}) + "\n2 5 0 soon 1 0 0 1 1 0 1 1\n"),
                HasSubstr("trace, line 4: field 4 is \"soon\", which is not a number"));
    EXPECT_THAT(fault_in(swf(4, {{}}) + "2 5 0 10"), HasSubstr("trace, line 3: it has only 4 fields"));
    EXPECT_THAT(fault_in("1 0 0 nan 1 0 0 1 1 0 1 1"), HasSubstr("line 1: field 4"));
    const std::string line = "1 0 0 60 2 0 0 2 90 0 1 1 5 -1 -1 -1 -1 -1";
    EXPECT_THAT(fault_in(line + line), HasSubstr("line 1: it has 35 fields"));
}

TEST(Swf, AFileSavedOnWindowsWithOddBytesInItsCommentsReadsTheSame) {
    const Trace trace =
        trace_of("\ufeff; MaxProcs: 4\r\n; Caf\xe9 | JobID\r\n1 0 0 60 2 0 0 2 90 0 1 1 5\r\n \r\n\r\n");
    EXPECT_EQ(trace.processors, 4);
    EXPECT_EQ(trace[trace.jobs.at(0).account], "group5");
}

TEST(TraceFile, GzipIsKnownByItsContentAndAShortOneIsRefused) {
    const ScratchFolder folder;
    const std::string path = folder.path() + "/packed";
    gzFile file = ::gzopen(path.c_str(), "wb");
    ::gzputs(file, swf(4, {{}, {}}).c_str());
    ::gzclose(file);
    EXPECT_EQ(must(read_trace(path)).jobs.size(), 2);

    std::filesystem::resize_file(path, std::filesystem::file_size(path) - 10);
    EXPECT_THAT(failure_of(read_trace(path)), HasSubstr("packed: the gzip data is cut short"));
}

TEST(TraceFile, WhatCannotBeReadIsNamed) {
    const ScratchFolder folder;
    EXPECT_THAT(failure_of(read_trace(folder.path() + "/absent")), HasSubstr("absent: No such file"));
    EXPECT_THAT(failure_of(read_trace(folder.path())), HasSubstr("Is a directory"));
    const std::string huge = folder.write("huge", "");
    std::filesystem::resize_file(huge, std::uintmax_t{5} << 30);
    EXPECT_THAT(failure_of(read_trace(huge)), HasSubstr("holds more than 4 GiB"));
}

}  // namespace
}  // namespace berth::sim
