/// Each user's use against the limits, from one census to the next. It does no I/O.
#pragma once

#include <map>

#include "guard/sentence.h"

namespace berth::guard {

struct Finding {
    Uid uid{};
    Excess excess = Excess::Cpu;
    Seconds length{};
    double cpus = 0;
    Mebibytes memory;
    Sentence sentence;
};

/// A time over a limit. It outlasts dips, so long as they are short and the mean stays over.
class Stretch {
public:
    /// Returns whether the use is over the limit, and has been for the window.
    bool extend(double use, double limit, Seconds elapsed, Seconds window);

    bool is_on() const { return is_on_; }
    Seconds length() const { return length_; }
    double mean() const { return area_ / length_; }

private:
    bool is_on_ = false;
    Seconds length_{};
    Seconds dip_{};
    Seconds area_{};
};

class Tally {
public:
    /// `scarce_total` is the host's memory, if that is about to run out. Those found are taken to be dealt with.
    std::vector<Finding> review(std::span<const Process> census, Seconds elapsed, std::optional<Mebibytes> scarce_total,
                                const GuardRules& rules, Examiner& examiner);

private:
    struct Stretches {
        Stretch cpu;
        Stretch memory;
    };

    /// A user's processes that count, and their sums.
    struct Load {
        std::vector<Suspect*> own;
        double cpus = 0;
        Mebibytes memory;
    };

    std::map<Uid, Load> weigh(const GuardRules& rules, Mebibytes worth_weighing, Examiner& examiner);
    void find(Uid uid, Excess excess, const Load& load, const GuardRules& rules, std::vector<Finding>& findings);

    Suspects suspects_;
    std::map<Uid, Stretches> stretches_;
};

}  // namespace berth::guard
