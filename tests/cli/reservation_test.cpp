#include "cli/facts/reservation.h"

#include <gmock/gmock.h>

#include "cli/fixtures.h"
#include "cli/scontrol/changes.h"

namespace berth::cli::scontrol {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Result<ReservationChanges> create(const std::string& words) {
    return read_reservation_changes(words_of("StartTime=now Duration=60 " + words), nullptr, noon);
}

Result<ReservationChanges> update(const std::string& words) {
    const Reservation present = create("Nodes=n[1-2] Users=alice,bob Accounts=-lab Flags=daily").value().reservation;
    return read_reservation_changes(words_of(words), &present, noon);
}

TEST(Reservations, SignsAddToAndTakeFromWhatIsThere) {
    const Reservation changed =
        update("Users+=carol Users-=alice Accounts-=zoo Nodes+=n3 Nodes-=n1 Duration+=30 Flags=maint Flags-=daily")
            .value()
            .reservation;
    EXPECT_THAT(changed.users, ElementsAre("bob", "carol"));
    EXPECT_THAT(changed.accounts, ElementsAre("-lab", "-zoo"));
    EXPECT_EQ(changed.nodes, "n[2-3]");
    EXPECT_EQ(changed.duration, 90min);
    EXPECT_EQ(format_flags(changed), "MAINT");
    EXPECT_THAT(error_of(update("Users-=carol")), HasSubstr("No reservation update."));
}

TEST(Reservations, ACountOfNodesLetsTheControllerChooseAgain) {
    const ReservationChanges changes = update("NodeCnt=3").value();
    EXPECT_EQ(changes.node_count, 3);
    EXPECT_EQ(changes.reservation.nodes, "");
    EXPECT_EQ(update("Duration=infinite").value().node_count, std::nullopt);
}

TEST(Reservations, APartitionAloneMeansAllOfItsNodes) {
    const Reservation reservation = create("Users=bob PartitionName=main").value().reservation;
    EXPECT_EQ(reservation.nodes, "ALL");
    EXPECT_TRUE(reservation.has(ReservationFlag::PartitionNodes));
}

TEST(Reservations, SkipMovesOnToTheNextTurn) { EXPECT_EQ(update("Skip").value().reservation.start, noon + 24h); }

TEST(Reservations, SkipDoesNotTakeNoForYes) {
    EXPECT_TRUE(update("Skip=yes"));
    EXPECT_THAT(error_of(update("Skip=no")), HasSubstr("Invalid use of"));
}

TEST(Reservations, WhatBerthLacksIsRefusedByName) {
    EXPECT_THAT(error_of(create("Users=bob CoreCnt=2")), HasSubstr("CoreCnt is not supported"));
    EXPECT_THAT(create("Users=bob Nodes=n1 Flags=time_float").error().hint, HasSubstr("TIME_FLOAT is not supported"));
    EXPECT_THAT(error_of(create("Users=bob Nodes=n1 EndTime=now+2hours")), HasSubstr("does not equal"));
}

}  // namespace
}  // namespace berth::cli::scontrol
