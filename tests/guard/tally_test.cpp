/// The guard's judgement, on a host whose processes and clock the test plays. tests/hosts has it on real ones.

#include "guard/tally.h"

#include <set>

#include <gmock/gmock.h>

namespace berth::guard {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;
using testing::UnorderedElementsAre;

constexpr Uid alice{5001};
constexpr Uid bob{5002};
constexpr Seconds interval = 10s;

struct Program {
    double cpus = 0;
    std::int64_t mebibytes = 1;
    Nature nature = Nature::Ordinary;
    double unseen_cpus = 0;  // Of children that come and go between censuses.
    std::int64_t sharers = 1;
};

class Guard : public testing::Test, public Examiner {
public:
    bool is_exempt(Uid user) override { return exempt.contains(user); }
    Nature nature_of(const Process& process) override { return programs.at(process.pid).nature; }
    std::int64_t kib_of(const Process& process) override {
        return process.resident_kib / programs.at(process.pid).sharers;
    }

protected:
    Guard() {
        start(0, {}, Uid::Root);
        shell = start(init, {.nature = Nature::Shell});
        pass(interval);
    }

    pid_t start(pid_t parent, Program program, Uid uid = alice) {
        const pid_t pid = ++last_pid;
        processes[pid] = {.pid = pid,
                          .parent = parent,
                          .uid = uid,
                          .birth = static_cast<std::uint64_t>(pid),
                          .resident_kib = program.mebibytes * 1024};
        programs[pid] = program;
        return pid;
    }

    void reap(pid_t pid) {
        const Process gone = processes.extract(pid).mapped();
        processes.at(gone.parent).reaped_cpu += gone.own_cpu + gone.reaped_cpu;
        for (auto& [id, each] : processes) each.parent = each.parent == pid ? init : each.parent;
    }

    /// Returns what is killed meanwhile.
    std::vector<pid_t> pass(Seconds time) {
        std::vector<pid_t> killed;
        for (; time > 0s; time -= interval) {
            std::vector<Process> census;
            for (auto& [pid, process] : processes) {
                process.own_cpu += programs.at(pid).cpus * interval;
                process.reaped_cpu += programs.at(pid).unseen_cpus * interval;
                census.push_back(process);
            }
            for (Finding& finding : tally.review(census, interval, scarce_total, rules, *this)) {
                for (const Process& process : finding.sentence.to_kill) killed.push_back(process.pid);
                findings.push_back(std::move(finding));
            }
            for (const pid_t pid : killed) {
                if (processes.contains(pid) && rules.mode == GuardMode::Enforce) reap(pid);
            }
        }
        return killed;
    }

    static constexpr pid_t init = 1;
    pid_t shell = 0;
    pid_t last_pid = 0;
    std::map<pid_t, Process> processes;
    std::map<pid_t, Program> programs;
    std::set<Uid> exempt;
    std::optional<Mebibytes> scarce_total;
    GuardRules rules{GuardMode::Enforce};
    Tally tally;
    std::vector<Finding> findings;
};

TEST_F(Guard, HeavyWorkGoesAfterTheWindowAndLightWorkStays) {
    start(shell, {.cpus = 0.05, .nature = Nature::Spared});
    start(shell, {.cpus = 0.02});
    start(init, {.cpus = 0.9}, bob);
    const pid_t heavy = start(shell, {.cpus = 4});
    EXPECT_THAT(pass(10min), IsEmpty());
    EXPECT_THAT(pass(interval), ElementsAre(heavy));
    EXPECT_NEAR(findings.at(0).cpus, 4.07, 0.001);
    EXPECT_EQ(findings.at(0).sentence.origin->pid, heavy);
    EXPECT_THAT(pass(1h), IsEmpty());
}

TEST_F(Guard, OneBusyThreadIsNotAboveOneCore) {
    start(shell, {.cpus = 1.02});
    EXPECT_THAT(pass(5h), IsEmpty());
}

TEST_F(Guard, ABuildNowAndThenIsLeftAloneAndAPulsingLoadIsNot) {
    const pid_t work = start(shell, {});
    const auto pulse = [&](Seconds on, Seconds off) {
        programs[work].cpus = 32;
        pass(on);
        programs[work].cpus = 0;
        pass(off);
    };
    for (int times = 0; times < 10; ++times) pulse(2min, 3min);
    EXPECT_THAT(findings, IsEmpty());
    for (int times = 0; times < 12; ++times) pulse(20s, 40s);
    EXPECT_THAT(findings, SizeIs(1));
}

TEST_F(Guard, ManySmallProcessesCountLikeOneLarge) {
    const pid_t pool = start(shell, {});
    for (int count = 0; count < 200; ++count) processes[start(pool, {.cpus = 0.01})].is_bare_fork = true;
    EXPECT_THAT(pass(11min), SizeIs(200));
    EXPECT_EQ(findings.at(0).sentence.origin->pid, pool);
}

TEST_F(Guard, ShortLivedChildrenCountAndGoWithWhatStartsThem) {
    const pid_t script = start(shell, {.unseen_cpus = 3});
    pass(10min);
    const pid_t newborn = start(script, {});
    EXPECT_THAT(pass(interval), ElementsAre(script, newborn));
}

TEST_F(Guard, AChildThatWasSeenIsNotCountedAgainWhenItIsReaped) {
    const pid_t script = start(shell, {});
    for (const double cpus : {0.9, 1.5}) {
        for (int times = 0; times < 30 && findings.empty(); ++times) {
            const pid_t child = start(script, {.cpus = cpus});
            pass(30s);
            if (processes.contains(child)) reap(child);
        }
        EXPECT_EQ(processes.contains(script), cpus < 1);
    }
    EXPECT_NEAR(findings.at(0).cpus, 1.5, 0.001);
}

TEST_F(Guard, NorIfTheCensusMissesItsParentsWait) {
    rules.window = 20s;
    start(shell, {.cpus = 0.5});
    for (int times = 0; times < 10; ++times) {
        const pid_t child = start(shell, {.cpus = 0.5});
        pass(5min);
        const Seconds used = processes.extract(child).mapped().own_cpu;
        pass(interval);
        processes[shell].reaped_cpu += used;
    }
    EXPECT_THAT(findings, IsEmpty());
}

TEST_F(Guard, AScriptThatGoesOnAfterAWarningIsStoppedAndEarnsNoStrike) {
    const pid_t script = start(shell, {});
    const pid_t first = start(script, {.cpus = 2});
    EXPECT_THAT(pass(11min), ElementsAre(first));
    const pid_t second = start(script, {.cpus = 2});
    EXPECT_THAT(pass(11min), ElementsAre(second, script));
    start(start(shell, {}), {.cpus = 2});
    pass(11min);
    const auto is_fresh = [&](std::size_t place) { return findings.at(place).sentence.is_fresh; };
    EXPECT_EQ(std::tuple(is_fresh(0), is_fresh(1), is_fresh(2)), std::tuple(true, false, true));
}

TEST_F(Guard, ManyShortRunsOfAnExemptProgramAreExemptToo) {
    const pid_t xargs = start(shell, {.unseen_cpus = 4});
    for (int times = 0; times < 30; ++times) {
        const pid_t rsync = start(xargs, {.nature = Nature::Exempt});
        pass(interval);
        reap(rsync);
        pass(1min);
    }
    EXPECT_THAT(findings, IsEmpty());
}

TEST_F(Guard, ALoopAtThePromptIsInterruptedAndItsShellLives) {
    programs[shell].unseen_cpus = 2;
    EXPECT_THAT(pass(11min), IsEmpty());
    EXPECT_EQ(findings.at(0).sentence.to_interrupt.at(0).pid, shell);
    EXPECT_FALSE(findings.at(0).sentence.origin);
}

TEST_F(Guard, RootSystemUsersJobsAndTheExemptAreNeverTouched) {
    const Program hog{.cpus = 8, .mebibytes = 9000};
    for (const Uid uid : {Uid::Root, Uid{999}, Uid{65534}, bob}) start(init, hog, uid);
    exempt.insert(bob);
    const pid_t shepherd = start(init, {}, Uid::Root);
    processes[shepherd].is_shepherd = true;
    start(start(shepherd, {}), hog);
    const pid_t copier = start(shell, {.cpus = 8, .mebibytes = 9000, .nature = Nature::Exempt});
    scarce_total = Mebibytes{16000};
    EXPECT_THAT(pass(1h), IsEmpty());

    const pid_t child = start(copier, {.cpus = 2});
    EXPECT_THAT(pass(1h), ElementsAre(child));
}

TEST_F(Guard, MemoryIsSummedAndWhatIsSharedCountsOnce) {
    for (int count = 0; count < 8; ++count) start(shell, {.mebibytes = 2000, .sharers = 8});
    EXPECT_THAT(pass(1h), IsEmpty());
    const pid_t one = start(shell, {.mebibytes = 3000});
    const pid_t other = start(shell, {.mebibytes = 2500});
    EXPECT_THAT(pass(11min), testing::IsSupersetOf({one, other}));
    EXPECT_EQ(findings.at(0).excess, Excess::Memory);
    EXPECT_TRUE(processes.contains(shell));
}

TEST_F(Guard, WhenMemoryRunsOutTheLargestUserIsDealtWithAtOnce) {
    start(init, {.mebibytes = 5000}, bob);
    start(shell, {.mebibytes = 300, .nature = Nature::Spared});
    const pid_t hog = start(shell, {.mebibytes = 50'000});
    EXPECT_THAT(pass(1min), IsEmpty());
    scarce_total = Mebibytes{64'000};
    EXPECT_THAT(pass(interval), UnorderedElementsAre(hog));
    EXPECT_EQ(findings.at(0).excess, Excess::Exhaustion);
}

TEST_F(Guard, AnEditorGoesOnlyIfItIsWhatFillsTheHost) {
    start(shell, {.mebibytes = 20});
    const pid_t editor = start(shell, {.cpus = 2, .mebibytes = 50'000, .nature = Nature::Spared});
    EXPECT_THAT(pass(1h), IsEmpty());
    scarce_total = Mebibytes{64'000};
    EXPECT_THAT(pass(interval), ElementsAre(editor));
}

TEST_F(Guard, WhatDoesNotDieIsReportedOnceAWindowAtMost) {
    rules.mode = GuardMode::Watch;
    start(shell, {.mebibytes = 50'000});
    scarce_total = Mebibytes{64'000};
    pass(25min);
    EXPECT_THAT(findings, SizeIs(3));
}

TEST_F(Guard, AReusedIdIsANewProcess) {
    const pid_t pid = start(shell, {.cpus = 0.5});
    pass(1h);
    reap(pid);
    last_pid = pid - 1;
    processes[start(shell, {.cpus = 2})].birth = 1000;
    EXPECT_THAT(pass(10min), IsEmpty());
    EXPECT_THAT(pass(interval), ElementsAre(pid));
    EXPECT_NEAR(findings.at(0).cpus, 2, 0.001);
}

}  // namespace
}  // namespace berth::guard
