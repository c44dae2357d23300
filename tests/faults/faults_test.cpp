#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include <gmock/gmock.h>

#include "base/text.h"
#include "faults/simulation.h"
#include "support/scratch_folder.h"

namespace berth::faults {
namespace {

std::uint64_t setting(const char* variable, std::uint64_t otherwise) {
    const char* const text = std::getenv(variable);
    return parse_number<std::uint64_t>(text != nullptr ? text : "").value_or(otherwise);
}

std::string how_to_replay(std::uint64_t seed) {
    return fmt::format("to replay: BERTH_FIRST_SEED={} BERTH_SEEDS=1 faults_test --gtest_filter='*EverySeed*'\n", seed);
}

/// Names the seed if it ends the program, as a failed assertion in the product would.
class LastWords {
public:
    explicit LastWords(std::uint64_t seed) {
        text() = how_to_replay(seed);
        for (const int signal : {SIGABRT, SIGSEGV}) std::signal(signal, say);
    }
    LastWords(const LastWords&) = delete;
    ~LastWords() {
        for (const int signal : {SIGABRT, SIGSEGV}) std::signal(signal, SIG_DFL);
    }

private:
    static std::string& text() {
        static std::string words;
        return words;
    }

    static void say(int signal) {
        std::ignore = ::write(STDERR_FILENO, text().data(), text().size());
        std::signal(signal, SIG_DFL);
        std::raise(signal);
    }
};

class Faults : public testing::Test {
protected:
    ScratchFolder folder{"/dev/shm"};  // Where a commit costs no sync.
    Simulation simulation{folder.path()};
};

TEST_F(Faults, EverySeedKeepsThePromises) {
    const std::uint64_t first = setting("BERTH_FIRST_SEED", 1);
    const std::uint64_t count = setting("BERTH_SEEDS", 500);
    Tally total;
    for (std::uint64_t seed = first; seed < first + count; ++seed) {
        const LastWords last_words{seed};
        const Outcome outcome = simulation.play(seed);
        // One trace is enough to read.
        if (outcome.failure ? !HasFailure() : count == 1) fmt::print("{}", outcome.trace);
        EXPECT_FALSE(outcome.failure) << "seed " << seed << ": " << *outcome.failure << '\n' << how_to_replay(seed);
        for (const auto& [what, times] : outcome.tally) total[what] += times;
    }
    for (const auto& [what, times] : total) fmt::print("{:10} {}\n", times, what);
}

TEST_F(Faults, ASeedReplaysStepForStepWhateverCameBefore) {
    std::vector<std::string> traces(20);
    for (std::size_t seed = 0; seed < traces.size(); ++seed) traces[seed] = simulation.play(seed).trace;
    for (std::size_t seed = traces.size(); seed-- > 0;)
        EXPECT_TRUE(simulation.play(seed).trace == traces[seed]) << "seed " << seed;
    EXPECT_TRUE(traces[0] != traces[1]);
}

TEST_F(Faults, AFewSeedsMeetEveryKindOfFault) {
    Tally total;
    for (std::uint64_t seed = 1; seed <= 50; ++seed) total.merge(simulation.play(seed).tally);
    for (const std::string_view what :
         {"crash just before a commit", "crash just after a commit", "commit fails", "commit's answer is lost",
          "commit is fenced off", "agent refuses a deposed leader", "connection breaks", "partition", "clock jumps",
          "agent crashes", "host reboots", "shepherd is killed", "submission is repeated",
          "attempt fails with its node", "controller crashes", "controller pauses", "shepherd cannot be started"})
        EXPECT_TRUE(total.contains(what)) << what;
}

struct Planted {
    const char* name;
    Plant plant;
    const char* harm;  // How the failure begins.
};

class PlantedFault : public Faults, public testing::WithParamInterface<Planted> {};

TEST_P(PlantedFault, IsCaught) {
    const auto& [name, plant, harm] = GetParam();
    for (std::uint64_t seed = 1; seed <= 100; ++seed) {
        const std::string failure = simulation.play(seed, plant).failure.value_or("");
        if (!failure.starts_with(harm)) continue;
        fmt::print("{}, seed {}: {}\n", name, seed, failure);
        EXPECT_EQ(simulation.play(seed, plant).failure, failure);
        EXPECT_EQ(simulation.play(seed).failure, std::nullopt);
        return;
    }
    FAIL() << "no seed came to " << harm;
}

INSTANTIATE_TEST_SUITE_P(Each, PlantedFault,
                         testing::Values(Planted{"AnswerBeforeCommit", Plant::AnswerBeforeCommit, "lost"},
                                         Planted{"LaunchBeforeCommit", Plant::LaunchBeforeCommit, "killed without"},
                                         Planted{"ForgetBeforeCommit", Plant::ForgetBeforeCommit, "run twice"},
                                         Planted{"NoMarker", Plant::NoMarker, "run twice"},
                                         Planted{"SpoolKeepsItsName", Plant::SpoolKeepsItsName, "run twice"},
                                         Planted{"EpochsIgnored", Plant::EpochsIgnored, "killed without"},
                                         Planted{"UnfencedCommit", Plant::UnfencedCommit, "overwritten"},
                                         Planted{"FreshKeyOnRetry", Plant::FreshKeyOnRetry, "a second job"}),
                         [](const auto& each) { return each.param.name; });

}  // namespace
}  // namespace berth::faults
