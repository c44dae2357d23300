#include "shepherd/doubt.h"

#include <gtest/gtest.h>

namespace berth {
namespace {

TEST(Doubt, ASuccessWaitsForLittleOfItsOwnTime) {
    EXPECT_EQ(time_in_doubt(true, 10ms), 0ms);
    EXPECT_EQ(time_in_doubt(true, 5s), 100ms);
    EXPECT_EQ(time_in_doubt(true, 24h), 250ms);
    EXPECT_EQ(time_in_doubt(true, -1h), 0ms);  // The clock was set back.
}

TEST(Doubt, AFailureWaitsHoweverShortTheJob) { EXPECT_EQ(time_in_doubt(false, 0ms), 2s); }

}  // namespace
}  // namespace berth
