#include <gmock/gmock.h>

#include "sim/support.h"

namespace berth::sim {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string fault_in(std::string text) { return failure_of(parse_trace(std::move(text), "trace")); }

/// Of a job that has these columns beside the least.
ResourceRequest resources_of(std::string_view columns, std::string_view values) {
    const Trace trace =
        trace_of(fmt::format("JobID|Submit|Elapsed|{}\n1|2030-01-01T00:00:00|00:01:00|{}\n", columns, values));
    return trace[trace.jobs.at(0).request.value()].resources;
}

TEST(Sacct, ColumnsComeInAnyOrderStepsAreSkippedAndEachTaskIsAJob) {
    const Trace trace = trace_of(R"(Timelimit|End|QOS|ncpus|Start|JobID|Submit|Account|User|Partition
1-00:00:00|2030-01-01T02:00:00|Long|4|2030-01-01T00:30:00|7_1|2030-01-01T00:00:00|Physics|ada|comp
|2030-01-01T02:00:00||4|2030-01-01T00:30:00|7_1.batch|2030-01-01T00:30:00|physics||
10:00|2030-01-01T00:10:20|long|4|2030-01-01T00:00:00|7_2|2030-01-01T00:00:00|physics|ada|comp
)");
    ASSERT_EQ(trace.jobs.size(), 2);
    const TraceJob& job = trace.jobs.front();
    EXPECT_EQ(job.run, 90min);
    EXPECT_EQ(job.limit, 24h);
    EXPECT_EQ(job.recorded_wait, 30min);
    EXPECT_EQ(job.processors, 4);
    EXPECT_EQ(trace.jobs.back().run, 10min);
    EXPECT_THAT(trace.users, ElementsAre("ada"));
    EXPECT_THAT(trace.accounts, ElementsAre("physics"));
    ASSERT_EQ(trace.requests.size(), 1);
    EXPECT_EQ(trace.requests.front().partitions, "comp");
    EXPECT_EQ(trace.requests.front().qos, "long");
    EXPECT_EQ(trace.dropped.total(), 0);
}

TEST(Sacct, AJobArrivesWhenItBecameEligible) {
    const Trace trace = trace_of(
        "JobIDRaw|Submit|Eligible|ElapsedRaw|TimelimitRaw|AllocCPUS\n1|1000|1600|30|2|1\n2|1700|Unknown|30|Partition_"
        "Limit|1\n");
    EXPECT_EQ(trace.jobs.at(0).submitted, Time{1600s});
    EXPECT_EQ(trace.jobs.at(0).limit, 2min);
    EXPECT_EQ(trace.jobs.at(1).submitted, Time{1700s});
    EXPECT_EQ(trace.jobs.at(1).limit, std::nullopt);
}

TEST(Sacct, JobsThatDidNotRunToAnEndAreCounted) {
    const Trace trace = trace_of(R"(JobID|Submit|Start|End|State|NCPUS
1|100|None|200|CANCELLED by 0|1
2_[1-9%2]|100|Unknown|Unknown|PENDING|1
3|100|100|Unknown|RUNNING|1
4|100|100|100|COMPLETED|1
5|100|100|160|FAILED|1
JobID|Submit|Start|End|State|NCPUS
5|100|100|160|FAILED|1
)");
    EXPECT_EQ(trace.jobs.size(), 1);
    EXPECT_THAT(reasons_of(trace.dropped), ElementsAre("1 had not ended when the trace was taken", "1 listed twice",
                                                       "2 never started in the trace", "1 no run time"));
}

TEST(Sacct, ListingsPutEndToEndMayDifferAndALaterOneEndsAJob) {
    const Trace trace = trace_of(
        "\ufeffJobID|Submit|Start|End|NCPUS\n1|100|100|Unknown|1\n"
        "\ufeffNCPUS|JobID|Submit|Start|End\n1|1|100|100|160\n4|2|200|200|260\n");
    ASSERT_EQ(trace.jobs.size(), 2);
    EXPECT_EQ(trace.jobs.back().processors, 4);
    EXPECT_EQ(trace.dropped.total(), 0);
}

TEST(Sacct, AJobAsksForWhatItHeldButForTheGpusThatItAskedFor) {
    const ResourceRequest any = resources_of("ReqTRES|AllocTRES",
                                             "billing=2,cpu=2,gres/gpu=2,license/matlab=3,mem=8G,node=1|"
                                             "cpu=48,gres/gpu:v100=4,gres/gpu=4,mem=1.50G,node=2");
    EXPECT_EQ(any, (ResourceRequest{.min_nodes = 2,
                                    .max_nodes = 2,
                                    .tasks = 48,
                                    .memory_per_node = Mebibytes{768},
                                    .gpus = "2",
                                    .licences = "matlab:3"}));
    EXPECT_EQ(resources_of("ReqTRES", "cpu=1,gres/gpu:v100=2,gres/gpu=2").gpus, "v100:2");
    EXPECT_EQ(resources_of("ReqTRES", "cpu=1,gres/gpu:k80=1,gres/gpu:v100=2,gres/gpu=3").gpus, "3");
    EXPECT_EQ(resources_of("ReqTRES", "cpu=1,gres/gpu=3,gres/gpu:k80=1,gres/gpu:v100=2").gpus, "3");
    EXPECT_EQ(resources_of("NCPUS|ReqGRES", "1|gpu:2").gres, "gpu:2");
}

TEST(Sacct, MemoryIsReadAsOldAndNewSlurmsWriteIt) {
    EXPECT_EQ(resources_of("NCPUS|ReqMem", "4|2Gc").memory_per_cpu, Mebibytes{2048});
    EXPECT_EQ(resources_of("NCPUS|ReqMem", "4|500Mn").memory_per_node, Mebibytes{500});
    EXPECT_EQ(resources_of("NCPUS|ReqMem", "4|8G").memory_per_cpu, Mebibytes{2048});
    EXPECT_EQ(resources_of("NCPUS|NNodes|ReqMem", "4096|1K|2T").memory_per_node, Mebibytes{2048});
    EXPECT_EQ(resources_of("NCPUS|ReqMem", "4|0?"), (ResourceRequest{.tasks = 4}));
}

TEST(Sacct, ABarMayBeInAConstraintOrInAName) {
    EXPECT_EQ(resources_of("JobName|NCPUS|Constraints", "run|2|K80|P100"),
              (ResourceRequest{.tasks = 2, .constraint = "K80|P100"}));
    EXPECT_EQ(resources_of("JobName|NCPUS|Constraints", "a|b|2|"), (ResourceRequest{.tasks = 2}));
    EXPECT_EQ(resources_of("JobName|NCPUS|Constraints", "a|b|2|K80|P100"),
              (ResourceRequest{.tasks = 2, .constraint = "K80|P100"}));
    EXPECT_EQ(resources_of("NCPUS|JobName|User|Constraints", "2|a|b|ada|"), (ResourceRequest{.tasks = 2}));
}

TEST(Sacct, OtherWaysOfSavingItReadTheSame) {
    for (const char* const text : {
             "JobID|Submit|Elapsed|NCPUS|\n1|2030-01-01T00:00:00|00:01:00|2|\n||||\n",
             "\ufeffJobID|Submit|Elapsed|NCPUS\r\n1|2030-01-01T00:00:00|00:01:00|2\r\n\r\n",
             "$ sacct -P -o JobID,Submit,Elapsed,NCPUS\nJobID|Submit|Elapsed|NCPUS\n1|2030-01-01 00:00:00|01:00|2",
             "JobID;Submit;Elapsed;NCPUS\n1;2030-01-01T00:00:00;00:01:00;2\n",
             "JobID^|^Submit^|^Elapsed^|^NCPUS\n1^|^2030-01-01T00:00:00^|^00:01:00^|^2\n",
             "JobID|JobIDRaw|Submit|Elapsed|NCPUS\n|1|2030-01-01T00:00:00|00:01:00|2\n",
             "JobID\tSubmit\tElapsed\tNCPUS\n1\t2030-01-01T00:00:00\t00:01:00\t2\n",
         }) {
        const Trace trace = trace_of(text);
        ASSERT_EQ(trace.jobs.size(), 1) << text;
        EXPECT_EQ(trace.jobs.front().run, 1min) << text;
        EXPECT_EQ(trace.jobs.front().processors, 2) << text;
    }
}

TEST(Sacct, ABadLineIsNamed) {
    const std::string header = "JobID|Submit|Elapsed|AllocTRES\n";
    EXPECT_THAT(fault_in(header + "1|100|01:00|cpu=1\n2|01/02/30|01:00|cpu=1"),
                HasSubstr("trace, line 3: Submit is \"01/02/30\", which is not a time"));
    EXPECT_THAT(fault_in(header + "1|100|long|cpu=1"), HasSubstr("line 2: Elapsed is \"long\""));
    EXPECT_THAT(fault_in(header + "1|100|01:00|cpu=many"), HasSubstr("line 2: AllocTRES is \"cpu=many\""));
    EXPECT_THAT(fault_in(header + "1|100"), HasSubstr("line 2: it has 2 values, and the header has 4"));
}

TEST(Sacct, TheWrongKindOfListingIsToldTheRightCommand) {
    EXPECT_THAT(fault_in("JobID|JobName|AllocCPUS|State\n"), HasSubstr("no column for when a job was submitted"));
    EXPECT_THAT(fault_in("1|100|01:00|4\n"), HasSubstr("has no header"));
    EXPECT_THAT(fault_in("JobID,Submit,Elapsed,ReqTRES,Constraints\n"), HasSubstr("commas part both"));
    EXPECT_THAT(fault_in("JobID   Submit   Elapsed   NCPUS\n"), HasSubstr("sacct -aX --parsable2"));
}

}  // namespace
}  // namespace berth::sim
