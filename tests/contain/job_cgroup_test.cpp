// Against the kernel's cgroups, of whichever version it has, beneath this process's own.
#include "contain/job_cgroup.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <functional>
#include <thread>

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "base/fd.h"

namespace berth {
namespace {

class Contained : public testing::Test {
protected:
    void SetUp() override {
        claim_hierarchy();
        hierarchy = find_hierarchy(::getpid());
        if (const auto lack = shortfall(hierarchy, {.cores = true, .memory = true, .devices = true}))
            GTEST_SKIP() << *lack;
    }

    void TearDown() override {
        for (int tries = 0; cgroup && !dissolve_cgroup(cgroup->folders()); ++tries) {
            ASSERT_LT(tries, 30'000) << "the cgroup stays";
            std::this_thread::sleep_for(1ms);
        }
    }

    void make(Bounds bounds) {
        const Result<> made =
            cgroup.emplace(hierarchy, fmt::format("berth-test{}", ::getpid()), std::move(bounds)).create();
        ASSERT_TRUE(made) << made.error().message;
    }

    /// The status, as a shell gives it.
    int run(const std::function<int()>& work) {
        const pid_t child = cgroup->fork().value();
        if (child == 0) ::_exit(cgroup->join() ? work() : 126);
        int status = 0;
        ::waitpid(child, &status, 0);
        return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    }

    Hierarchy hierarchy;
    std::optional<JobCgroup> cgroup;
};

int touch(std::size_t mebibytes) {
    const std::string bytes(mebibytes << 20, 'x');
    return bytes.back() == 'x' ? 0 : 1;
}

TEST_F(Contained, AProcessCannotWidenItsCpus) {
    const auto own = static_cast<std::uint32_t>(::sched_getcpu());
    make({.cpus = IndexSet{{own, own}}});
    EXPECT_EQ(run([] {
                  cpu_set_t cpus;
                  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) CPU_SET(cpu, &cpus);
                  ::sched_setaffinity(0, sizeof cpus, &cpus);
                  ::sched_getaffinity(0, sizeof cpus, &cpus);
                  return CPU_COUNT(&cpus);
              }),
              1);
}

TEST_F(Contained, AProcessThatOutgrowsItsMemoryIsKilledAndCounted) {
    make({.memory = Mebibytes{32}, .swap = Mebibytes{0}});
    EXPECT_EQ(run([] { return touch(16); }), 0);
    EXPECT_EQ(cgroup->memory_kills(), 0);
    EXPECT_NEAR(cgroup->memory_peak().count(), 18, 3);

    EXPECT_EQ(run([] { return touch(64); }), 128 + SIGKILL);
    EXPECT_EQ(cgroup->memory_kills(), 1);
    EXPECT_NEAR(cgroup->memory_peak().count(), 32, 1);
}

TEST_F(Contained, ForbiddenDevicesDoNotOpenAndOthersDo) {
    make({.forbidden = {*device_at("/dev/zero"), *device_at("/dev/full")}});
    const auto error_of = [&](const char* path) { return run([&] { return ::open(path, O_RDONLY) < 0 ? errno : 0; }); };
    EXPECT_EQ(error_of("/dev/zero"), EPERM);
    EXPECT_EQ(error_of("/dev/full"), EPERM);
    EXPECT_EQ(error_of("/dev/null"), 0);
}

TEST_F(Contained, DissolvingKillsADaemonThatKeepsForking) {
    make({.memory = Mebibytes{64}});
    Pipe alive = make_pipe().value();
    ASSERT_EQ(run([] {
                  if (::fork() != 0) return 0;
                  ::setsid();
                  for (int generation = 0; generation < 2000 && ::fork() == 0; ++generation) ::usleep(1000);
                  return 0;
              }),
              0);
    alive.writer = Fd{};
    TearDown();
    ::fcntl(alive.reader.get(), F_SETFL, O_NONBLOCK);
    EXPECT_TRUE(read_all(alive.reader.get(), 1));
    for (const std::string& folder : cgroup->folders()) EXPECT_FALSE(std::filesystem::exists(folder));
}

TEST_F(Contained, ACgroupThatWasLeftBehindIsReplaced) {
    make({.memory = Mebibytes{8}});
    make({.memory = Mebibytes{64}});
    EXPECT_EQ(run([] { return touch(16); }), 0);
}

}  // namespace
}  // namespace berth
