#include <fmt/format.h>

#include "support/job_matchers.h"
#include "support/test_cluster.h"

namespace berth {
namespace {

using enum ReservationFlag;
using testing::HasSubstr;

constexpr std::string_view site = "Licenses=matlab:3\nNodeName=n[1-2] CPUs=4";

/// For alice.
Reservation course(const TestCluster& cluster, Duration in, std::string nodes,
                   std::vector<ReservationFlag> flags = {}) {
    return {.name = "course",
            .start = cluster.now() + in,
            .duration = 1h,
            .nodes = std::move(nodes),
            .users = {"alice"},
            .flags = std::move(flags)};
}

TEST(Reservation, BackfillFillsTheGapBeforeMaintenance) {
    TestCluster cluster{site};
    ASSERT_TRUE(cluster.reserve(course(cluster, 2h, "ALL", {Maintenance})));
    const JobId longer = cluster.submit("-N2 --exclusive -t 121", bob);
    EXPECT_THAT(cluster.job(longer), Waits(Reason::ReservedForMaintenance));
    EXPECT_EQ(cluster.job(longer).forecast->start, cluster.now() + 3h);
    EXPECT_THAT(cluster.why(longer), HasSubstr("course keeps 2 nodes (n[1-2]) for maintenance"));

    EXPECT_THAT(cluster.job(cluster.submit("-t 120", bob)), RunsOn("n1"));
    EXPECT_EQ(cluster.job(cluster.submit("--time-min=30 -t 600", bob)).time_limit, 2h);
    cluster.pass(2h);
    cluster.end_overdue();
    cluster.restart();
    cluster.pass(1h - 1s);
    EXPECT_THAT(cluster.job(longer), Is(JobState::Pending));
    cluster.pass(1s);
    EXPECT_THAT(cluster.job(longer), RunsOn("n[1-2]"));
}

TEST(Reservation, ItsJobStartsWhenItBeginsAndEndsWithIt) {
    TestCluster cluster{fmt::format("ResvOverRun=5\n{}", site)};
    Reservation reservation = course(cluster, 1h, "n2");
    ASSERT_TRUE(cluster.reserve(reservation));
    const JobId job = cluster.submit("--reservation=course -t 600");
    EXPECT_EQ(cluster.job(job).forecast->start, reservation.start);
    cluster.pass(1h);
    EXPECT_THAT(cluster.job(job), RunsOn("n2"));
    const auto deadline = [&] { return Time{Duration{cluster.agent().attempts.at(job).deadline()}}; };
    EXPECT_EQ(deadline(), reservation.start + 65min);

    reservation.duration = 2h;
    ASSERT_TRUE(cluster.reserve(reservation));
    EXPECT_EQ(deadline(), reservation.start + 125min);
    reservation.start += 1h;
    EXPECT_THAT(cluster.reserve(reservation), IsRefused(Denial::ReservationInUse));
}

TEST(Reservation, ItsJobsOverrunIntoNoOtherAndEndEvenIfSuspended) {
    TestCluster cluster{fmt::format("ResvOverRun=UNLIMITED\n{}", site)};
    ASSERT_TRUE(cluster.reserve(course(cluster, 0s, "n2")));
    Reservation repair = course(cluster, 2h, "ALL", {Maintenance});
    repair.name = "repair";
    ASSERT_TRUE(cluster.reserve(repair));
    const JobId job = cluster.submit("--reservation=course -t 600");
    ASSERT_TRUE(cluster.act("1", &proto::ActOnJobs::mutable_suspend, root));
    cluster.pass(2h - 1s);
    EXPECT_THAT(cluster.job(job), Is(JobState::Suspended));
    cluster.pass(1s);
    cluster.end_overdue();
    EXPECT_THAT(cluster.job(job), Is(JobState::Timeout));
}

TEST(Reservation, JobsThatWaitForOneHoldUpNoOthers) {
    for (const char* const scheduler : {"builtin", "backfill"}) {
        TestCluster cluster{fmt::format("SchedulerType=sched/{}\n{}", scheduler, site), 2};
        ASSERT_TRUE(cluster.reserve(course(cluster, 100h, "n2")));
        for (int job = 0; job < 3; ++job) cluster.submit("--reservation=course -t 10");
        EXPECT_THAT(cluster.job(cluster.submit("-t 10")), RunsOn("n1"));
        EXPECT_TRUE(cluster.job(cluster.submit("-N2 --exclusive -t 10")).forecast);
    }
}

TEST(Reservation, ItKeepsSomethingAndSoDoesItsPartition) {
    TestCluster cluster{site};
    ASSERT_TRUE(cluster.reserve(course(cluster, 1h, ""), 1));
    Reservation emptied = cluster.state().reservations.at(0);
    emptied.nodes.clear();
    EXPECT_THAT(cluster.reserve(emptied), IsRefused(Denial::InvalidReservation));

    proto::Request request;
    request.mutable_update_partition()->set_verb(proto::DELETE);
    request.mutable_update_partition()->mutable_partition()->set_name("main");
    EXPECT_THAT(cluster.ask(request, root), IsRefused(Denial::Disabled));
}

TEST(Reservation, AJobThatItLeavesBehindIsHeldOrFreed) {
    for (const bool frees : {false, true}) {
        TestCluster cluster{site};
        ASSERT_TRUE(cluster.reserve(
            course(cluster, 0s, "n2", frees ? std::vector{FreesJobs} : std::vector<ReservationFlag>{})));
        cluster.submit("--reservation=course -c4");
        const JobId left = cluster.submit("--reservation=course -c4");
        cluster.pass(1h);
        EXPECT_THAT(cluster.job(left), testing::Conditional(frees, RunsOn("n1"), Waits(Reason::ReservationDeleted)));
    }
}

TEST(Reservation, OneThatRecursComesBackOnItsDays) {
    // The clock starts on a Tuesday.
    TestCluster cluster{site};
    ASSERT_TRUE(cluster.reserve(course(cluster, 9h, "ALL", {Weekday})));
    const Time friday = cluster.now() + std::chrono::days{3};
    EXPECT_THAT(cluster.job(cluster.submit("-t 9:00:00", bob)), RunsOn("n1"));
    EXPECT_EQ(cluster.job(cluster.submit("-t 23:00:00", bob)).forecast->start, cluster.now() + 10h);
    EXPECT_EQ(cluster.job(cluster.submit("-t 48:00:00", bob)).forecast->start, friday + 10h);
    const JobId never = cluster.submit("-t 72:00:00", bob);
    EXPECT_THAT(cluster.why(never), HasSubstr("no gap that is long enough"));

    cluster.pass(friday + 11h - cluster.now());
    cluster.end_overdue();
    cluster.restart();
    EXPECT_EQ(cluster.job(cluster.submit("--reservation=course")).forecast->start, friday + std::chrono::days{3} + 9h);
}

TEST(Reservation, ItsLicencesAreKeptForItsJobs) {
    TestCluster cluster{site};
    Reservation licences = course(cluster, 1h, "");
    licences.licences = "matlab:2";
    ASSERT_TRUE(cluster.reserve(licences));
    EXPECT_THAT(cluster.job(cluster.submit("-L matlab -t 600", bob)), Is(JobState::Running));
    const JobId outsider = cluster.submit("-L matlab -t 61", bob);
    EXPECT_EQ(cluster.job(outsider).forecast->start, cluster.now() + 2h);
    const JobId brief = cluster.submit("-L matlab -t 60", bob);
    EXPECT_THAT(cluster.job(brief), Is(JobState::Running));

    cluster.pass(1h);
    cluster.end(brief);
    EXPECT_THAT(cluster.job(outsider), Waits(Reason::Licenses));
    EXPECT_THAT(cluster.job(cluster.submit("--reservation=course -L matlab:2 -t 30")), Is(JobState::Running));
}

TEST(Reservation, WhatItsJobsHoldOfItsLicencesIsNotKeptTwice) {
    TestCluster cluster{site};
    Reservation licences = course(cluster, 0s, "");
    licences.licences = "matlab:2";
    ASSERT_TRUE(cluster.reserve(licences));
    cluster.submit("--reservation=course -L matlab:2 -t 30");
    EXPECT_THAT(cluster.job(cluster.submit("-L matlab", bob)), Is(JobState::Running));
}

TEST(Reservation, AMagneticOneDrawsItsGuestsAndAFlexibleOneLetsThemOut) {
    TestCluster cluster{site};
    ASSERT_TRUE(cluster.reserve(course(cluster, 0s, "n2", {Flexible, Magnetic})));
    const Job drawn = cluster.job(cluster.submit("-c4 -t 10"));
    EXPECT_THAT(drawn, RunsOn("n2"));
    EXPECT_EQ(drawn.reservation(), "course");
    EXPECT_THAT(cluster.job(cluster.submit("--reservation=course -t 600")), RunsOn("n1"));
}

TEST(Reservation, AJobThatIsMovedIntoOneKeepsItUntilTheJobEnds) {
    TestCluster cluster{site};
    ASSERT_TRUE(cluster.reserve(course(cluster, 1h, "n2")));
    const JobId job = cluster.submit("--hold -t 10");
    ASSERT_TRUE(cluster.update(job, [](proto::JobRequest& request) { request.set_reservation("course"); }));
    proto::Request remove;
    remove.mutable_update_reservation()->set_verb(proto::DELETE);
    remove.mutable_update_reservation()->mutable_reservation()->set_name("course");
    EXPECT_THAT(cluster.ask(remove, root), IsRefused(Denial::ReservationInUse));

    ASSERT_TRUE(cluster.cancel(job));
    EXPECT_TRUE(cluster.state().census.empty());
    EXPECT_TRUE(cluster.ask(remove, root));
}

TEST(Reservation, ACountTakesNodesThatAreFreeByThen) {
    TestCluster cluster{"NodeName=n[1-4]"};
    cluster.submit("-w n1 -t 120");
    cluster.submit("-w n2 -t 60");
    cluster.set_node("n3", proto::UpdateNodes::DRAIN);
    EXPECT_THAT(cluster.reserve(course(cluster, 1h, ""), 3), IsRefused(Denial::NodesBusy));
    ASSERT_TRUE(cluster.reserve(course(cluster, 1h, ""), 2));
    EXPECT_EQ(cluster.state().reservations.at(0).nodes, "n[2,4]");
}

TEST(Reservation, TwoThatRecurMayNotMeetOnAnyDay) {
    TestCluster cluster{site};
    ASSERT_TRUE(cluster.reserve(course(cluster, 9h, "n1", {Weekly})));
    Reservation other = course(cluster, 33h + 30min, "n[1-2]", {Daily});
    other.name = "other";
    EXPECT_THAT(cluster.reserve(other), IsRefused(Denial::ReservationOverlaps));
    other.start += 30min;
    EXPECT_TRUE(cluster.reserve(other));
}

TEST(Reservation, EachOfItsListsMustLetAJobIn) {
    TestCluster cluster{site};
    cluster.load("Account - science\nParent - science\nAccount - physics\nParent - physics\nUser - alice\nUser - bob");
    ASSERT_TRUE(cluster.reserve({.name = "r",
                                 .start = cluster.now(),
                                 .duration = 1h,
                                 .nodes = "n1",
                                 .groups = {"-dgx"},
                                 .accounts = {"science"}}));
    EXPECT_TRUE(cluster.try_submit("--reservation=r", alice));
    EXPECT_THAT(cluster.try_submit("--reservation=r", bob), IsRefused(Denial::ReservationDenied));
    EXPECT_THAT(cluster.try_submit("--reservation=r", carol), IsRefused(Denial::ReservationDenied));
    EXPECT_THAT(cluster.try_submit("--reservation=r -N2"), IsRefused(Denial::NoSuchNodes));
}

TEST(Reservation, APartitionCanRequireOne) {
    TestCluster cluster{"NodeName=n1\nPartitionName=main Nodes=ALL Default=YES ReqResv=YES"};
    EXPECT_THAT(cluster.try_submit(""), IsRefused(Denial::NeedsReservation));
    ASSERT_TRUE(cluster.reserve(course(cluster, 0s, "n1")));
    EXPECT_TRUE(cluster.try_submit("--reservation=course"));
}

TEST(Reservation, AnEndTimeAheadOfItsOwnHoldsForItsJob) {
    TestCluster cluster{site};
    ASSERT_TRUE(cluster.reserve(course(cluster, 0s, "n2")));
    const JobId job = cluster.submit("--reservation=course -t 600");
    cluster.pass(10min);
    const Time end = cluster.now() + 20min;
    ASSERT_TRUE(cluster.act(
        "1", [&](proto::ActOnJobs& action) { action.mutable_update()->set_end_time(end.time_since_epoch().count()); }));
    EXPECT_EQ(cluster.job(job).time_limit, 30min);
}

TEST(Reservation, OneWithoutANameIsCalledAfterItsFirstUser) {
    TestCluster cluster{site};
    ASSERT_TRUE(cluster.reserve({.start = cluster.now(), .duration = 1h, .nodes = "n1", .users = {"alice"}}));
    EXPECT_EQ(cluster.state().reservations.at(0).name, "alice_1");
}

}  // namespace
}  // namespace berth
