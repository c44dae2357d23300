#include "contain/hierarchy.h"

#include <gmock/gmock.h>

namespace berth {
namespace {

using testing::HasSubstr;
using testing::Optional;

constexpr std::string_view v2_mounts =
    "30 23 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate\n";

TEST(Hierarchy, OnV2JobsGoBesideTheDaemonsLeaf) {
    const std::string base = "/sys/fs/cgroup/system.slice/agent.scope";
    const Hierarchy expected{true, base, base, base, base};
    EXPECT_EQ(parse_hierarchy(v2_mounts, "0::/system.slice/agent.scope\n"), expected);
    EXPECT_EQ(parse_hierarchy(v2_mounts, "0::/system.slice/agent.scope/berth.daemons\n"), expected);
    EXPECT_EQ(parse_hierarchy(v2_mounts, "0::/\n").tracking, "/sys/fs/cgroup");
}

TEST(Hierarchy, AHostWithBothVersionsHasItsControllersOnV1) {
    const Hierarchy found = parse_hierarchy(
        "1 0 0:1 / /cg/unified rw - cgroup2 cgroup2 rw\n"
        "2 0 0:2 / /cg/freezer rw - cgroup cgroup rw,freezer\n"
        "3 0 0:3 / /cg/cpu rw - cgroup cgroup rw,cpu\n"
        "4 0 0:4 / /cg/both rw - cgroup cgroup rw,cpuset,memory\n",
        "4:cpuset,memory:/a:b\n3:cpu:/c\n2:freezer:/\n0::/d\n");
    EXPECT_EQ(found, (Hierarchy{false, "/cg/freezer", "/cg/both/a:b", "/cg/both/a:b", ""}));
}

TEST(Hierarchy, AContainerMayHaveOnlyItsOwnPartMounted) {
    constexpr std::string_view mounts = "2 0 0:2 /box/1 /cg/freezer rw - cgroup cgroup rw,freezer\n";
    EXPECT_EQ(parse_hierarchy(mounts, "2:freezer:/box/1/agent\n").tracking, "/cg/freezer/agent");
    EXPECT_EQ(parse_hierarchy(mounts, "2:freezer:/box/1\n").tracking, "/cg/freezer");
    EXPECT_EQ(parse_hierarchy(mounts, "2:freezer:/box/10\n"), Hierarchy{});
    EXPECT_EQ(parse_hierarchy(v2_mounts, "0::/../outside\n"), Hierarchy{});
    EXPECT_EQ(parse_hierarchy("", ""), Hierarchy{});
}

TEST(Hierarchy, ItSaysWhatIsWantedAndNotEnforced) {
    const Containment all{.cores = true, .memory = true, .devices = true};
    EXPECT_EQ(shortfall({true, "/a", "/a", "/a", "/a"}, all), std::nullopt);
    EXPECT_EQ(shortfall({true, "/a"}, {}), std::nullopt);
    EXPECT_THAT(shortfall({true, "/a", "", "/a", "/a"}, all), Optional(HasSubstr("not enforced on memory:")));
    EXPECT_THAT(shortfall({}, all), Optional(HasSubstr("cores, memory, devices, and a job's processes are tracked")));
}

}  // namespace
}  // namespace berth
