#include "store/election.h"

#include "store/stores.h"

namespace berth {
namespace {

using testing::HasSubstr;

class ElectionTest : public testing::Test {
protected:
    StoreAddress under(Epoch epoch) const { return {.url = url, .epoch = epoch}; }

    /// With the first silent for a lease.
    Epoch depose() {
        EXPECT_EQ(must(second.stand(start)), std::nullopt);
        return must(second.stand(start + Election::lease)).value();
    }

    const std::string url = new_database();
    const Election::Clock::time_point start;
    Election first = must(Election::enter(url, "first"));
    Election second = must(Election::enter(url, "second"));
    const Epoch epoch = must(first.stand(start)).value();
};

TEST_F(ElectionTest, ALeaderThatBeatsKeepsTheLead) {
    for (int turn = 0; turn < 3; ++turn) {
        EXPECT_EQ(must(second.stand(start + turn * Election::lease)), std::nullopt);
        EXPECT_TRUE(must(first.beat(epoch)));
    }
    EXPECT_EQ(second.leader(), "first");
}

TEST_F(ElectionTest, OneThatStopsIsReplacedAfterALeaseAndNoSooner) {
    EXPECT_EQ(must(second.stand(start)), std::nullopt);
    EXPECT_EQ(must(second.stand(start + Election::lease - 1ms)), std::nullopt);
    EXPECT_GT(must(second.stand(start + Election::lease)), epoch);
    EXPECT_FALSE(must(first.beat(epoch)));
}

TEST_F(ElectionTest, OneThatResignsOrStartsAgainIsNotWaitedFor) {
    const Epoch again = must(must(Election::enter(url, "first")).stand(start)).value();
    EXPECT_GT(again, epoch);
    must(first.resign(epoch));
    EXPECT_EQ(must(second.stand(start)), std::nullopt);
    must(first.resign(again));
    EXPECT_GT(must(second.stand(start)), again);
}

TEST_F(ElectionTest, OnlyAnotherThatStandsIsARival) {
    EXPECT_FALSE(must(first.has_rival()));
    EXPECT_EQ(must(second.stand(start)), std::nullopt);
    EXPECT_TRUE(must(first.has_rival()));
}

TEST_F(ElectionTest, ADeposedLeaderCannotCommit) {
    Store old = must(Store::open(under(epoch)));
    must(old.commit(noon, submission_of(1)));
    Store current = must(Store::open(under(depose())));

    for (int tries = 0; tries < 2; ++tries) EXPECT_FALSE(old.commit(noon, submission_of(2, "old")));
    EXPECT_THAT(failure_of(old.commit(noon, submission_of(2, "old"))),
                HasSubstr("another controller has taken the lead"));
    must(current.commit(noon, submission_of(2, "new")));
    EXPECT_EQ(script_in(current, 2), "new");
}

TEST_F(ElectionTest, OneThatIsPausedInATransactionHoldsNobodyUpAndCommitsNothing) {
    const std::unique_ptr<Database> old = must(open_store(under(epoch)));
    EXPECT_FALSE(old->transact([&] {
        must(old->each("INSERT INTO open_submissions VALUES (1), (2)", {}, {}));
        must(must(Store::open(under(depose()))).commit(noon, submission_of(1)));
        return Result<>{};
    }));
    EXPECT_EQ(must(old->number("SELECT count(*) FROM open_submissions")), 1);
}

TEST_F(ElectionTest, AStandbyOfAnEarlierReleaseLeavesALaterFormatAlone) {
    const std::unique_ptr<Database> database = must(open_store(under(epoch)));
    must(database->transact([&] { return database->migrate({}, 999); }));
    must(first.resign(epoch));
    EXPECT_THAT(failure_of(second.stand(start)), HasSubstr("format 999"));
}

}  // namespace
}  // namespace berth
