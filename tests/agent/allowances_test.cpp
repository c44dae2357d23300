#include "agent/allowances.h"

#include <gmock/gmock.h>

namespace berth {
namespace {

using testing::ElementsAre;

constexpr Uid alice{5001};
constexpr Uid bob{5002};

class AllowancesTest : public testing::Test {
protected:
    void ask(const std::shared_ptr<Allowances::Seat>& seat, std::uint64_t channel) {
        allowances.in_turn(seat, 1, [this, channel] {
            sent.push_back(channel);
            return channel;
        });
    }

    Loop loop;
    Allowances allowances{loop, {.connections = 2, .bytes = 100, .unanswered = 2}};
    std::vector<std::uint64_t> sent;
};

TEST_F(AllowancesTest, EachUserHasSoManyConnections) {
    const auto first = allowances.seat(alice);
    auto second = allowances.seat(alice);
    EXPECT_EQ(allowances.seat(alice), nullptr);
    EXPECT_NE(allowances.seat(bob), nullptr);
    second.reset();
    EXPECT_NE(allowances.seat(alice), nullptr);
}

TEST_F(AllowancesTest, BytesCountAcrossAUsersConnections) {
    auto first = allowances.seat(alice);
    const auto second = allowances.seat(alice);
    EXPECT_TRUE(first->hold(60));
    EXPECT_FALSE(second->hold(41));
    EXPECT_TRUE(allowances.seat(bob)->hold(100));
    first.reset();
    EXPECT_TRUE(second->hold(100));
}

TEST_F(AllowancesTest, AFloodWaitsForItsAnswersWhileOthersPass) {
    const auto flooder = allowances.seat(alice);
    for (const std::uint64_t channel : {1, 2, 3, 4}) ask(flooder, channel);
    ask(allowances.seat(bob), 9);
    EXPECT_THAT(sent, ElementsAre(1, 2, 9));
    allowances.note_answer(2);
    EXPECT_THAT(sent, ElementsAre(1, 2, 9, 3));
}

TEST_F(AllowancesTest, HangingUpFreesNoTurnAndSendsNothing) {
    for (const std::uint64_t channel : {1, 2, 3}) ask(allowances.seat(alice), channel);
    const auto patient = allowances.seat(alice);
    ask(patient, 4);
    EXPECT_THAT(sent, ElementsAre(1, 2));
    allowances.note_answer(1);
    EXPECT_THAT(sent, ElementsAre(1, 2, 4));
}

TEST(Allowances, WhatPassesTheRateIsSentLater) {
    Loop loop;
    Allowances allowances{loop, {.requests_per_second = 50}};
    const auto seat = allowances.seat(alice);
    const auto start = std::chrono::steady_clock::now();
    int sent = 0;
    for (int count = 0; count < 40; ++count) {
        allowances.in_turn(seat, 1, [&] {
            if (++sent == 40) loop.stop();
            return std::nullopt;
        });
    }
    if (sent < 40) loop.run();
    EXPECT_EQ(sent, 40);
    EXPECT_GE(std::chrono::steady_clock::now() - start,
              std::chrono::milliseconds{250});  // The first 25 may go at once.
}

}  // namespace
}  // namespace berth
