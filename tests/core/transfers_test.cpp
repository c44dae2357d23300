#include "support/job_matchers.h"
#include "support/test_cluster.h"

namespace berth {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::SizeIs;

class Transfers : public testing::Test {
protected:
    static constexpr JobId job{1}, in{2}, out{3};

    proto::Request transfer(const Copy& copy = {"/a", "/b"}) const {
        proto::Request request;
        encode(Submission{.request = {.kind = JobKind::Transfer}, .files = {.copies = {copy}}},
               *request.mutable_submit()->mutable_submission());
        return request;
    }

    JobId queue_transfer() { return JobId{cluster.ask(transfer()).value().accepted().job()}; }

    proto::Request staged(std::string_view options = "") const {
        proto::Request request = cluster.submission(options);
        proto::Submission& submission = *request.mutable_submit()->mutable_submission();
        encode(Copy{"far:my data", "/in"}, *submission.add_stage_in());
        encode(Copy{"/out", "far:"}, *submission.add_stage_out());
        return request;
    }

    void fail_copy(JobId id, const std::string& cause) {
        cluster.end_as(id, {.time = cluster.now(), .outcome = JobState::Failed, .exit = {1}, .explanation = cause});
    }

    TestCluster cluster{R"(
        DefMemPerCPU=4096
        NodeName=n[1-2] CPUs=4 RealMemory=16384
        # berth.conf
        TransferNodes=dtn[1-2] TransfersPerNode=2)"};
};

TEST_F(Transfers, TheySpreadOverTheirNodesUpToTheCap) {
    for (const char* const node : {"dtn1", "dtn2", "dtn1", "dtn2"})
        EXPECT_THAT(cluster.job(queue_transfer()), RunsOn(node));
    const JobId fifth = queue_transfer();
    EXPECT_THAT(cluster.job(fifth), Waits(Reason::Resources));
    EXPECT_THAT(cluster.queue(alice), SizeIs(5));
    cluster.end(JobId{2});
    EXPECT_THAT(cluster.job(fifth), RunsOn("dtn2"));
    EXPECT_EQ(cluster.job(fifth).run->held.billing, 0);
}

TEST_F(Transfers, NothingElseRunsOnTheirNodes) {
    EXPECT_THAT(cluster.try_submit("-p main,transfer"), IsRefused(Denial::InvalidPartition));
    EXPECT_FALSE(cluster.try_submit("-w dtn1"));
    const JobId held = cluster.submit("--hold");
    EXPECT_FALSE(cluster.update(held, [](proto::JobRequest& request) { request.set_partitions("transfer"); }));

    const JobId running = queue_transfer();
    proto::Request step;
    step.mutable_attend()->mutable_job()->set_id(std::to_underlying(running));
    step.mutable_attend()->mutable_step();
    EXPECT_THAT(cluster.ask(step), IsRefused(Denial::Disabled));
    EXPECT_THAT(cluster.update(running, [](proto::JobRequest& request) { request.mutable_resources()->set_tasks(2); }),
                IsRefused(Denial::Disabled));
}

TEST_F(Transfers, TheControllerChecksTheCopiesToo) {
    EXPECT_THAT(cluster.ask(transfer({"--rsh=x", "/b"})), IsRefused(Denial::BadRequest));
    TestCluster without{"NodeName=n1"};
    EXPECT_THAT(without.ask(transfer()), IsRefused(Denial::NotSupported));
    EXPECT_THAT(without.ask(staged()).error().hint, AllOf(HasSubstr("--stage-in"), HasSubstr("no transfer nodes")));
    EXPECT_THAT(without.queue(), SizeIs(0));
}

TEST_F(Transfers, AJobCanDependOnOne) {
    const JobId copy = queue_transfer();
    const JobId after = cluster.submit("-d afterok:1");
    EXPECT_THAT(cluster.job(after), Waits(Reason::Dependency));
    cluster.end(copy);
    EXPECT_THAT(cluster.job(after), RunsOn("n1"));
}

TEST_F(Transfers, OneRunsUpToAMaintenanceWindowAndGoesOnAfterIt) {
    ASSERT_TRUE(cluster.reserve({.name = "work",
                                 .start = cluster.now() + 1h,
                                 .duration = 1h,
                                 .nodes = "ALL",
                                 .users = {"root"},
                                 .flags = {ReservationFlag::Maintenance}}));
    const JobId copy = queue_transfer();
    EXPECT_LE(cluster.job(copy).time_limit, 1h);
    cluster.pass(1h);
    cluster.end_as(copy, {.time = cluster.now(), .outcome = JobState::Timeout});
    EXPECT_THAT(cluster.job(copy), Is(JobState::Pending));
    cluster.pass(1h);
    EXPECT_THAT(cluster.job(copy), Is(JobState::Running));
}

TEST_F(Transfers, AStagedJobHoldsNoCoresDuringEitherCopyAndOutlastsRestarts) {
    const proto::Accepted accepted = cluster.ask(staged("-N2 --exclusive")).value().accepted();
    EXPECT_EQ(std::pair(JobId{accepted.stage_in()}, JobId{accepted.stage_out()}), std::pair(in, out));
    cluster.restart();
    EXPECT_THAT(cluster.job(job), Waits(Reason::StageIn));
    EXPECT_THAT(cluster.why(job), HasSubstr("waits for job 2 to stage its files in"));
    EXPECT_THAT(cluster.why(in), HasSubstr("a copy of 'far:my data' to /in"));
    const JobId other = cluster.submit("-N2 --exclusive", bob);
    EXPECT_THAT(cluster.job(other), RunsOn("n[1-2]"));
    cluster.end(other);

    cluster.end(in);
    cluster.restart();
    EXPECT_THAT(cluster.job(job), RunsOn("n[1-2]"));
    EXPECT_THAT(cluster.job(out), Waits(Reason::Dependency));
    cluster.end(job, 1);
    cluster.restart();
    EXPECT_THAT(cluster.job(out), Is(JobState::Running));
    EXPECT_THAT(cluster.job(cluster.submit("-N2 --exclusive", bob)), RunsOn("n[1-2]"));
}

TEST_F(Transfers, ARepeatedSubmissionMakesNoSecondSet) {
    proto::Request request = staged();
    request.mutable_submit()->set_key(7);
    const std::string first = cluster.ask(request).value().SerializeAsString();
    cluster.restart();
    EXPECT_EQ(cluster.ask(request).value().SerializeAsString(), first);
    EXPECT_THAT(cluster.queue(), SizeIs(3));
}

TEST_F(Transfers, AFailedStageInStopsTheJobAndNamesTheFile) {
    ASSERT_TRUE(cluster.ask(staged("--array=1-3")));
    const JobId after = cluster.submit("-d afternotok:1");
    fail_copy(in, "cannot copy far:genome.fa");
    EXPECT_THAT(cluster.job(job), Is(JobState::Failed));
    EXPECT_TRUE(cluster.job(job).eligible);
    EXPECT_THAT(cluster.why(job),
                AllOf(HasSubstr("its stage-in, job 2, failed: cannot copy far:genome.fa"), HasSubstr("never started")));
    EXPECT_THAT(cluster.job(out), Is(JobState::Cancelled));
    EXPECT_THAT(cluster.job(after), Is(JobState::Running));
}

TEST_F(Transfers, CancellingTheJobCancelsItsTransfers) {
    ASSERT_TRUE(cluster.ask(staged()));
    ASSERT_TRUE(cluster.cancel(job));
    cluster.end_overdue();
    EXPECT_THAT(cluster.queue(), SizeIs(0));
    EXPECT_THAT(cluster.why(out), HasSubstr("job 1, whose files it was to stage, was cancelled"));
    EXPECT_THAT(cluster.act("1", &proto::ActOnJobs::mutable_requeue), IsRefused(Denial::Disabled));
}

TEST_F(Transfers, AnArrayThatRanIsStagedOutThoughItsRestIsCancelled) {
    ASSERT_TRUE(cluster.ask(staged("--array=1-9%1")));
    const auto wait_for_stage_out = [](proto::ActOnJobs& action) {
        action.mutable_update()->set_dependency("afterok:3");
    };
    EXPECT_THAT(cluster.act("1", wait_for_stage_out), IsRefused(Denial::CircularDependency));
    cluster.end(in);
    ASSERT_TRUE(cluster.act("1_[2-9]", &proto::ActOnJobs::mutable_hold));
    cluster.end(JobId{4}, 1);
    ASSERT_TRUE(cluster.cancel(job));
    EXPECT_THAT(cluster.job(out), Is(JobState::Running));
}

TEST_F(Transfers, CancellingTheStageInFailsTheJob) {
    ASSERT_TRUE(cluster.ask(staged("--hold")));
    ASSERT_TRUE(cluster.cancel(in));
    EXPECT_THAT(cluster.why(job), HasSubstr("ended as CANCELLED while it was to copy 'far:my data'"));
    EXPECT_THAT(cluster.queue(), SizeIs(0));
}

TEST_F(Transfers, TheStageInWaitsForWhateverTheJobWaitsFor) {
    const JobId producer = cluster.submit("");
    ASSERT_TRUE(cluster.ask(staged("--hold -d afterok:1 --begin=now+60")));
    const JobId stage_in{3};
    ASSERT_TRUE(cluster.act("2", &proto::ActOnJobs::mutable_release));
    cluster.end(producer);
    EXPECT_THAT(cluster.job(stage_in), Waits(Reason::Dependency));
    cluster.pass(1min);
    EXPECT_THAT(cluster.job(stage_in), Is(JobState::Running));
}

TEST_F(Transfers, AnArrayIsStagedOnceAndARequeuedJobIsNotStagedAgain) {
    ASSERT_TRUE(cluster.ask(staged("--array=1-2")));
    cluster.end(in);
    const JobId first_task{4};
    ASSERT_TRUE(cluster.act("4", &proto::ActOnJobs::mutable_requeue));
    cluster.end(first_task);
    EXPECT_THAT(cluster.job(first_task), Is(JobState::Running));
    cluster.end(job);
    EXPECT_THAT(cluster.job(out), Waits(Reason::Dependency));
    cluster.end(first_task);
    EXPECT_THAT(cluster.job(out), Is(JobState::Running));
}

TEST_F(Transfers, TheStageOutSendsMailIfTheJobAsksForThat) {
    ASSERT_TRUE(cluster.ask(staged("--mail-type=STAGE_OUT")));
    for (const JobId each : {in, job, out}) cluster.end(each);
    ASSERT_THAT(cluster.mails, SizeIs(1));
    EXPECT_THAT(cluster.mails[0].subject, HasSubstr("Name=stage-out Ended"));
}

}  // namespace
}  // namespace berth
