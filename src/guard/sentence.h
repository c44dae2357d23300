/// Which of a user's processes must go for them to be back within a limit. It does no I/O.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "guard/activity.h"
#include "model/conduct.h"

namespace berth::guard {

struct Sentence {
    std::vector<Process> to_kill;       // The heaviest first.
    std::vector<Process> to_interrupt;  // Shells that run a loop at their prompt.
    std::optional<Process> origin;      // The command that the user gave, which led to the heaviest.
    std::optional<Process> prompt;      // The shell that waits for that, and might go on with a loop.
    bool is_fresh = true;               // Otherwise that was running before the user's last warning. It then goes too.

    bool empty() const { return to_kill.empty() && to_interrupt.empty(); }
};

/// `own` are those of the user's processes that count, examined.
Sentence pass_sentence(Excess excess, std::span<Suspect* const> own, const Suspects& all, const GuardRules& rules);

}  // namespace berth::guard
