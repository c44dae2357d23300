#include "base/proc.h"

#include <unistd.h>

#include <gtest/gtest.h>

#include "base/fd.h"

namespace berth {
namespace {

TEST(Proc, ANameCannotForgeTheFieldsAfterIt) {
    std::string line = read_file("/proc/self/stat", 4096).value();
    line.replace(0, line.rfind(')'), "7 (a) R 1 (b");
    const StatLine stat = StatLine::parse(line).value();
    EXPECT_EQ(stat.name(), "a) R 1 (b");
    EXPECT_EQ(stat[StatLine::Parent], ::getppid());
    EXPECT_FALSE(StatLine::parse(""));
}

TEST(Proc, AmountsAreFoundByName) {
    constexpr std::string_view status = "Name:\tVmRSS: 9 kB\nVmHWM:\t    2048 kB\nVmRSS:\t    1024 kB\n";
    EXPECT_EQ(kib_under("VmRSS:", status), 1024);
    EXPECT_EQ(kib_under("VmSwap:", status), std::nullopt);
}

}  // namespace
}  // namespace berth
