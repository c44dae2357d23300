#include <cmath>

#include <fmt/format.h>

#include "support/job_matchers.h"
#include "support/test_cluster.h"

namespace berth {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

/// Alice coordinates physics, which has bob and the account optics. Carol is in biology.
struct Faculty : TestCluster {
    explicit Faculty(std::string_view settings = "")
        : TestCluster{fmt::format("AccountingStorageEnforce=limits,qos\nNodeName=n1\n{}", settings)} {
        load(R"(
            QOS - gold
            Account - physics:MaxJobs=5
            Account - biology
            Parent - physics
            Account - optics
            User - alice:Coordinator=physics
            User - bob
            Parent - biology
            User - carol)");
    }
};

void remove_bob(Directory& directory) {
    directory.users.erase("bob");
    directory.associations.erase({"physics", "bob"});
}

TEST(Accounts, ARequestThatIsRepeatedIsJudgedAsThingsNowAre) {
    Faculty cluster;
    ASSERT_TRUE(cluster.cancel(cluster.submit("-H", bob), bob));
    cluster.load("Parent - biology\nUser - bob:DefaultAccount=biology");
    EXPECT_EQ(cluster.job(cluster.submit("-H", bob)).request().account, "biology");

    Identity elsewhere = bob;
    elsewhere.home = "/scratch/bob";
    EXPECT_EQ(cluster.job(cluster.submit("-H", elsewhere)).owner().home, "/scratch/bob");

    const proto::Request by_a_deadline = cluster.submission("-H -t 5 --deadline=now+10minutes");
    EXPECT_TRUE(cluster.ask(by_a_deadline, bob));
    cluster.pass(6min);
    EXPECT_THAT(cluster.ask(by_a_deadline, bob), IsRefused(Denial::InvalidTimeLimit));
}

TEST(Accounts, WhatAnUnfinishedJobUsesCannotBeDeleted) {
    Faculty cluster;
    cluster.load("Parent - physics\nUser - bob:QOS=+gold");
    const JobId job = cluster.submit("-H -q gold", bob);
    const auto remove_gold = [](Directory& directory) {
        directory.qos.erase("gold");
        directory.associations.at({"physics", "bob"}).qos.clear();
    };
    EXPECT_THAT(cluster.change_accounts(remove_bob), IsRefused(Denial::HasJobs));
    EXPECT_THAT(cluster.change_accounts(remove_gold), IsRefused(Denial::HasJobs));

    ASSERT_TRUE(cluster.cancel(job, bob));
    EXPECT_TRUE(cluster.change_accounts(remove_gold));
    EXPECT_TRUE(cluster.change_accounts(remove_bob));
}

TEST(Accounts, AChangeThatLeavesThemUnsoundChangesNothing) {
    const std::vector<std::function<void(Directory&)>> faults{
        [](Directory& d) { d.accounts.at("physics").parent = "optics"; },
        [](Directory& d) { d.accounts.erase("physics"); },
        [](Directory& d) { d.associations.erase({"biology", "carol"}); },
        [](Directory& d) { d.associations.at({"biology"}).default_qos = "gold"; },
        [](Directory& d) { d.associations.at({"biology"}).limits = {{LimitKind{200}, "cpu", 1}}; },
        [](Directory& d) { d.qos.at("gold").preempts = {"gold"}; },
        [](Directory& d) { d.qos.at("gold").usage_factor = std::nan(""); },
        [](Directory& d) { d.qos["a|b"].name = "a|b"; },
        [](Directory& d) { d.accounts.at("optics").description = "two\nlines"; },
        [](Directory& d) { d.users.at("root").admin_level = AdminLevel::None; },
    };
    Faculty cluster;
    const AccountTree before = cluster.state().directory.to_tree();
    for (const auto& fault : faults) {
        const auto change = [&](Directory& directory) {
            directory.accounts.at("biology").description = "sound";
            fault(directory);
        };
        EXPECT_THAT(cluster.change_accounts(change), IsRefused(Denial::InvalidChange)) << &fault - faults.data();
    }
    cluster.restart();
    EXPECT_EQ(cluster.state().directory.to_tree(), before);
}

TEST(Accounts, OfTwoChangesToOneRecordTheSecondMustStartOver) {
    Faculty cluster;
    Directory changed = cluster.state().directory;
    changed.associations.at({"physics"}).shares = 7;
    proto::Request stale;
    encode(difference(cluster.state().directory, changed), *stale.mutable_change_accounts()->mutable_change());
    cluster.load("Account - physics:MaxJobs=9");

    EXPECT_THAT(cluster.ask(stale, root), IsRefused(Denial::Overtaken));
}

TEST(Accounts, AnIdIsNeverGivenTwice) {
    Faculty cluster;
    const std::uint32_t last = cluster.state().serials.association;
    ASSERT_TRUE(cluster.change_accounts(remove_bob));
    cluster.restart();
    cluster.load("Parent - physics\nUser - bob");
    EXPECT_EQ(cluster.share("physics", "bob").id, last + 1);
}

TEST(Accounts, AWaitingJobFeelsAChangeAtOnce) {
    Faculty cluster;
    cluster.load("Parent - physics\nUser - bob:QOS=+gold:MaxJobs=0");
    const JobId job = cluster.submit("-q gold", bob);
    cluster.load("Parent - physics\nUser - bob:QOS=normal:MaxJobs=1");
    EXPECT_THAT(cluster.job(job), Waits(Reason::QosNotAllowed));
    cluster.load("Parent - physics\nUser - bob:QOS=gold");
    EXPECT_THAT(cluster.job(job), RunsOn("n1"));
}

TEST(Accounts, NewSharesReorderTheQueueAtOnce) {
    Faculty cluster{"PriorityType=priority/multifactor\nPriorityWeightFairshare=1000"};
    for (const Identity& user : {bob, carol}) {
        const JobId job = cluster.submit("", user);
        cluster.pass(1h);
        cluster.end(job);
    }
    const JobId running = cluster.submit("", root);
    cluster.submit("", bob);
    const JobId carols = cluster.submit("", carol);
    cluster.load("Account - biology:Fairshare=2");
    cluster.end(running);
    EXPECT_THAT(cluster.job(carols), RunsOn("n1"));
}

TEST(Accounts, AnAssociationForOnePartitionCountsThereAlone) {
    Faculty cluster{"PartitionName=main Nodes=ALL Default=YES\nPartitionName=other Nodes=ALL"};
    cluster.load("Parent - optics\nUser - carol:Partition=other");
    EXPECT_THAT(cluster.try_submit("-A optics", carol), IsRefused(Denial::InvalidAccount));
    EXPECT_TRUE(cluster.try_submit("-A optics -p other", carol));
}

TEST(Rights, ACoordinatorRulesBeneathTheirAccountWithinWhatItHas) {
    Faculty cluster;
    for (const char* const allowed :
         {"Parent - physics\nUser - bob:MaxJobs=4:Fairshare=9", "Parent - optics\nUser - dave",
          "Parent - optics\nAccount - lasers\nParent - lasers\nUser - bob"}) {
        EXPECT_TRUE(cluster.try_load(allowed, alice)) << allowed;
        EXPECT_THAT(cluster.try_load("Parent - physics\nUser - bob:MaxJobs=1", bob), IsRefused(Denial::AccessDenied));
    }
    for (const char* const forbidden :
         {"Account - physics:Fairshare=100", "Account - mine", "Parent - biology\nUser - alice",
          "QOS - gold:Priority=9", "Parent - physics\nUser - alice:MaxJobs=6",
          "Parent - physics\nUser - alice:QOS=+gold", "Parent - physics\nUser - alice:Priority=1",
          "Parent - physics\nUser - alice:AdminLevel=Operator", "Parent - physics\nUser - alice:Coordinator=biology",
          "Parent - physics\nAccount - biology"}) {
        EXPECT_THAT(cluster.try_load(forbidden, alice), IsRefused(Denial::AccessDenied)) << forbidden;
    }
    const auto remove_carol = [](Directory& directory) {
        directory.users.erase("carol");
        directory.associations.erase({"biology", "carol"});
    };
    EXPECT_THAT(cluster.change_accounts(remove_carol, alice), IsRefused(Denial::AccessDenied));
    EXPECT_TRUE(cluster.change_accounts([](Directory& d) { d.users.at("bob").default_account = "lasers"; }, bob));
}

TEST(Rights, ACoordinatorCannotTakeOverAStrangersDefaultAccount) {
    Faculty cluster;
    ASSERT_TRUE(cluster.try_load("Parent - physics\nUser - carol", alice));
    const auto take_over = [](Directory& directory) { directory.users.at("carol").default_account = "physics"; };
    EXPECT_THAT(cluster.change_accounts(take_over, alice), IsRefused(Denial::AccessDenied));
    EXPECT_TRUE(cluster.change_accounts(take_over, carol));
}

TEST(Rights, ACoordinatorCannotCarryAGrantIntoAnotherAccount) {
    Faculty cluster;
    cluster.load("Account - biology:MaxJobs=1\nParent - physics\nUser - alice:Coordinator=physics,biology");
    ASSERT_TRUE(cluster.try_load("Parent - optics\nUser - bob:MaxJobs=5", alice));
    const auto move = [](Directory& directory) { directory.accounts.at("optics").parent = "biology"; };
    EXPECT_THAT(cluster.change_accounts(move, alice), IsRefused(Denial::AccessDenied));

    ASSERT_TRUE(cluster.try_load("Parent - optics\nUser - bob:MaxJobs=1", alice));
    EXPECT_TRUE(cluster.change_accounts(move, alice));
}

TEST(Rights, AnOperatorManagesJobsAndAccountsButOnlyFromAnAdminHost) {
    Faculty cluster;
    cluster.load("Parent - biology\nUser - carol:AdminLevel=Operator");
    const JobId job = cluster.submit("-H", bob);
    EXPECT_TRUE(cluster.try_load("QOS - gold:Priority=9", carol));
    EXPECT_THAT(cluster.try_load("Parent - biology\nUser - carol:AdminLevel=Admin", carol),
                IsRefused(Denial::AccessDenied));
    const auto redirect = [](proto::ActOnJobs& action) { action.mutable_update()->mutable_files()->set_output("/x"); };
    EXPECT_THAT(cluster.act("1", redirect, carol), IsRefused(Denial::AccessDenied));
    const auto rename = [](proto::JobRequest& request) { request.set_name("../x"); };
    EXPECT_THAT(cluster.update(job, rename, carol), IsRefused(Denial::AccessDenied));
    EXPECT_TRUE(cluster.act("1", &proto::ActOnJobs::mutable_hold, carol));

    cluster.agent().speaks_for_root = false;
    cluster.connect_agent();
    EXPECT_THAT(cluster.cancel(job, carol), IsRefused(Denial::AccessDenied));
}

TEST(Privacy, AUserSeesTheirOwnJobsAndACoordinatorTheirAccounts) {
    Faculty cluster{"PrivateData=jobs"};
    const JobId carols = cluster.submit("-t 10", carol);
    const JobId bobs = cluster.submit("-t 10", bob);
    const auto only = [](JobId id) { return ElementsAre(testing::Field(&Job::id, id)); };

    EXPECT_THAT(cluster.queue(carol), only(carols));
    EXPECT_THAT(cluster.queue(alice), only(bobs));
    EXPECT_THAT(cluster.why(bobs, bob), testing::AllOf(HasSubstr("another user's job"), Not(HasSubstr("carol"))));
    EXPECT_ANY_THROW(cluster.why(carols, bob));
    const JobId curious = cluster.submit(fmt::format("-d afterany:{}", carols), bob);
    EXPECT_THAT(cluster.why(curious, bob), Not(HasSubstr("running")));
    EXPECT_THAT(cluster.cancel(carols, bob).error().hint, Not(HasSubstr("carol")));

    proto::Request sacct;
    sacct.mutable_list_history();
    EXPECT_EQ(cluster.ask(sacct, bob)->jobs().jobs_size(), 2);
}

TEST(Privacy, SoItIsWithUseUsersAndAccounts) {
    Faculty cluster{"PrivateData=usage,users,accounts"};
    cluster.submit("", carol);
    cluster.pass(1h);
    const auto seen_by_bob = [&](auto choose) {
        proto::Request request;
        choose(request);
        return cluster.ask(request, bob)->SerializeAsString();
    };
    const auto is_his_own = testing::AllOf(HasSubstr("physics"), Not(HasSubstr("carol")), Not(HasSubstr("biology")));

    EXPECT_THAT(seen_by_bob([](proto::Request& r) { r.mutable_list_shares()->set_all_users(true); }), is_his_own);
    EXPECT_THAT(seen_by_bob([](proto::Request& r) { r.mutable_list_accounts(); }), is_his_own);
    EXPECT_THAT(seen_by_bob([](proto::Request& r) { r.mutable_sum_usage()->set_until(1LL << 40); }),
                Not(HasSubstr("carol")));
}

TEST(Report, ItCountsEachSecondOfThePeriodOnce) {
    TestCluster cluster{"NodeName=n[1-3] CPUs=2"};
    const Time start = cluster.now();
    const JobId job = cluster.submit("-c2");
    ASSERT_TRUE(cluster.reserve({.name = "repair",
                                 .start = start + 2h,
                                 .duration = 1h,
                                 .nodes = "n3",
                                 .users = {"root"},
                                 .flags = {ReservationFlag::Maintenance}}));
    for (int hour = 0; hour < 4; ++hour) {
        if (hour == 1) cluster.set_node("n2", proto::UpdateNodes::DRAIN);
        if (hour == 2) cluster.end(job);
        cluster.pass(1h);
        cluster.restart();
    }
    proto::Request request;
    request.mutable_sum_usage()->set_since((start + 30min).time_since_epoch().count());
    request.mutable_sum_usage()->set_until((start + 24h).time_since_epoch().count());
    const auto report = decoded<UsageReport>(cluster.ask(request)->usage());
    const auto hours = [](const Quantities& seconds) { return amount_of(seconds, "cpu") / 3600; };

    EXPECT_EQ(hours(report.reported), 6 * 3.5);
    EXPECT_EQ(hours(report.rows.at(0).used), 2 * 1.5);
    EXPECT_EQ(hours(report.down), 2 * 3);
    EXPECT_EQ(hours(report.planned_down), 2 * 1);
}

}  // namespace
}  // namespace berth
