#include "cli/berth/progress_bar.h"

#include <gtest/gtest.h>

#include "base/time.h"

namespace berth::cli {
namespace {

TEST(ProgressBar, ItShowsTheSpeedOfTheLastFewSecondsAndEachPhase) {
    ProgressBar bar;
    const auto at = [&](Duration time, TransferProgress progress, std::size_t copies = 1) {
        return bar.line(progress, copies, ProgressBar::Instant{time});
    };
    EXPECT_EQ(at(0s, {}), "[....................]   0%  0.0 KiB");
    EXPECT_EQ(at(2s, {.percent = 25, .bytes = 256 << 20}),
              "[#####...............]  25%  256.0 MiB  128.0 MiB/s  0:06 left");
    EXPECT_EQ(at(6s, {.percent = 50, .bytes = 512 << 20}),
              "[##########..........]  50%  512.0 MiB  64.0 MiB/s  0:08 left");
    EXPECT_EQ(at(7s, {TransferPhase::Pausing, 0, 1, 50, 512 << 20}),
              "[##########..........]  50%  512.0 MiB  will retry, after 1 failure");
    EXPECT_EQ(at(9s, {TransferPhase::Verifying, 1, 0, 99, 1 << 30}, 3),
              "2/3 [####################] 100%  1.0 GiB  verifying checksums");
}

}  // namespace
}  // namespace berth::cli
