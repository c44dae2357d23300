#include "support/job_matchers.h"
#include "support/test_cluster.h"

namespace berth {
namespace {

using std::chrono::days;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;

class Record : public testing::Test {
protected:
    static constexpr std::string_view site = R"(
        MailDomain=example.org
        NodeName=n1
        # berth.conf
        LoginNodes=login TransferNodes=dtn Guard=enforce AdminGroup=ops
    )";

    /// For the ten minutes that have just passed.
    proto::FromAgent accusation(const Identity& user = alice, bool is_enforced = true) {
        proto::FromAgent message;
        message.mutable_accusation()->set_uid(std::to_underlying(user.uid));
        message.mutable_accusation()->set_user(user.user);
        encode(Offence{.id = ++last_id,
                       .began = cluster.now() - 10min,
                       .time = cluster.now(),
                       .cpus = 3.9,
                       .memory = Mebibytes{3000},
                       .allowed_cpus = 1,
                       .processes = 4,
                       .commands = {"./fit '\x1b[2J\nSubject: x'"},
                       .rerun = "./fit 'a b'",
                       .is_enforced = is_enforced,
                       .is_strike = true},
               *message.mutable_accusation()->mutable_offence());
        return message;
    }

    void offend(const std::string& host = "") {
        cluster.pass(10min);
        cluster.tell(accusation(), host);
    }

    Verdict<std::vector<Conduct>> list(const Identity& caller, std::optional<Uid> whose = {}) {
        proto::Request request;
        request.mutable_list_conduct();
        if (whose) request.mutable_list_conduct()->set_uid(std::to_underlying(*whose));
        return decoded<Roster>(BERTH_TRY(cluster.ask(request, caller)).roster()).conducts;
    }

    Conduct of_alice() { return list(root, alice.uid).value().at(0); }

    Verdict<proto::Reply> change(const Identity& user, bool revokes, const Identity& caller = root) {
        proto::Request request;
        proto::ChangeAccess& access = *request.mutable_change_access();
        access.set_uid(std::to_underlying(user.uid));
        access.set_user(user.user);
        access.set_revokes(revokes);
        access.set_reason("mining");
        return cluster.ask(request, caller);
    }

    TestCluster cluster = TestCluster::of_hosts(site);
    std::uint64_t last_id = 0;
};

TEST_F(Record, EachHostIsToldItsRole) {
    EXPECT_EQ(cluster.agent().roster.role, HostRole::Login);
    EXPECT_EQ(cluster.agent("dtn").roster.role, HostRole::Transfer);
    EXPECT_EQ(cluster.agent("n1").roster.role, HostRole::Compute);
    EXPECT_EQ(cluster.agent("n1").roster.admin_group, "ops");
}

TEST_F(Record, TheMailSaysWhatWasKilledAndHowToRunIt) {
    offend();
    ASSERT_THAT(cluster.mails, SizeIs(1));
    EXPECT_EQ(cluster.mails[0].recipient, "alice@example.org");
    EXPECT_THAT(
        cluster.mails[0].body,
        AllOf(HasSubstr("stopped 4 of your processes on login:\n    ./fit '?[2J?Subject: x'\n"),
              HasSubstr("3.9 cores for 10:00, against a limit of 1"),
              HasSubstr("srun --cpus-per-task=4 --mem=5G --time=1:00:00 ./fit 'a b'\n"),
              HasSubstr(R"(--wrap='./fit '\''a b'\''')"), HasSubstr("You have 1 strike. 3 strikes within 30 days")));
}

TEST_F(Record, StrikesOnAnyHostAddUpToALockOutThatOnlyAnAdminEnds) {
    const JobId earlier = cluster.submit("");
    offend();
    offend("dtn");
    EXPECT_TRUE(cluster.try_submit("--hold"));
    EXPECT_THAT(cluster.agent("n1").roster.conducts, IsEmpty());
    offend();
    cluster.pass(days{100});
    cluster.restart();

    EXPECT_THAT(cluster.try_submit("").error().hint,
                AllOf(HasSubstr("stopped 3 times"), HasSubstr("berth guard restore alice")));
    EXPECT_TRUE(cluster.agent("n1").roster.find(alice.uid)->revocation);
    EXPECT_THAT(cluster.job(earlier), Is(JobState::Running));
    EXPECT_TRUE(cluster.try_submit("", bob));
    EXPECT_THAT(change(alice, false, alice), IsRefused(Denial::InvalidUser));

    ASSERT_TRUE(change(alice, false));
    EXPECT_TRUE(cluster.try_submit(""));
    EXPECT_THAT(cluster.agent("n1").roster.conducts, IsEmpty());
}

TEST_F(Record, RestoringForgivesTheStrikes) {
    for (int times = 0; times < 3; ++times) offend();
    ASSERT_TRUE(change(alice, false));
    offend();
    EXPECT_EQ(of_alice().strikes(), 1);
    EXPECT_THAT(of_alice().offences, SizeIs(4));
}

TEST_F(Record, WhatBeganBeforeTheWarningIsNoRepeat) {
    offend();
    cluster.pass(1min);
    cluster.tell(accusation(), "dtn");
    EXPECT_THAT(of_alice().offences, SizeIs(2));
    EXPECT_EQ(of_alice().strikes(), 1);
}

TEST_F(Record, AReportThatComesTwiceCountsOnce) {
    const proto::FromAgent report = accusation();
    cluster.tell(report);
    cluster.restart();
    cluster.tell(report);
    EXPECT_THAT(cluster.agent().stored_offences, ElementsAre(1, 1));
    EXPECT_THAT(of_alice().offences, SizeIs(1));
    EXPECT_THAT(cluster.mails, SizeIs(1));
}

TEST_F(Record, OffencesExpire) {
    offend();
    offend();
    cluster.pass(days{30});
    offend();
    EXPECT_EQ(of_alice().strikes(), 1);
    cluster.pass(days{30});
    EXPECT_THAT(list(root).value(), IsEmpty());
    cluster.restart();
    EXPECT_THAT(cluster.state().conducts, IsEmpty());
}

TEST_F(Record, WhatIsOnlyWatchedCostsNothingAndStaysBounded) {
    offend();
    for (int times = 0; times < 50; ++times) {
        cluster.pass(10min);
        cluster.tell(accusation(alice, false));
    }
    EXPECT_EQ(of_alice().strikes(), 1);
    EXPECT_THAT(of_alice().offences, SizeIs(20));
    EXPECT_THAT(cluster.mails, SizeIs(1));
}

TEST_F(Record, WithNoSetCountOnlyAnAdminRevokes) {
    cluster.reconfigure(std::string{site} + "GuardStrikes=0");
    for (int times = 0; times < 5; ++times) offend();
    EXPECT_TRUE(cluster.try_submit(""));
    EXPECT_THAT(change(alice, true, bob), IsRefused(Denial::InvalidUser));
    ASSERT_TRUE(change(alice, true));
    EXPECT_THAT(cluster.try_submit("").error().hint,
                HasSubstr("root has revoked alice's access to this cluster: mining"));
    EXPECT_FALSE(change(alice, true));
    EXPECT_FALSE(change(root, true));
    EXPECT_FALSE(change(bob, false));
}

TEST_F(Record, AComputeHostAccusesNobodyAndNobodyAccusesRoot) {
    cluster.tell(accusation(), "n1");
    cluster.tell(accusation(root));
    EXPECT_THAT(list(root).value(), IsEmpty());
}

TEST_F(Record, UsersSeeOnlyTheirOwnAndHaveThenReadIt) {
    offend();
    EXPECT_THAT(list(bob).value(), IsEmpty());
    EXPECT_THAT(list(bob, alice.uid), IsRefused(Denial::AccessDenied));
    EXPECT_THAT(list(root).value(), Not(IsEmpty()));
    EXPECT_FALSE(cluster.agent().roster.find(alice.uid)->offences[0].is_read);
    EXPECT_THAT(list(alice).value(), SizeIs(1));
    EXPECT_TRUE(cluster.agent().roster.find(alice.uid)->offences[0].is_read);
}

}  // namespace
}  // namespace berth
