/// Who used the processors between one census and the next, even if they have gone since. It does no I/O.
#pragma once

#include <span>
#include <unordered_map>

#include "guard/process.h"

namespace berth::guard {

struct Suspect : Process {
    double cpus = 0;         // Since the last census, with `unseen_cpus`.
    double unseen_cpus = 0;  // What its children used out of any census's sight.

    // Moving means, in cores.
    double own_heat = 0;
    double brood_heat = 0;  // Of its descendants that have gone.

    bool is_in_job = false;
    Nature nature = Nature::Ordinary;  // As last examined, as is `kib`.
    std::int64_t kib = 0;
    Seconds pardoned_for{};       // It has been dealt with, and is given time to die.
    Seconds starts_exempt_for{};  // It has had an exempt descendant lately, so those that go unseen may be so too.
    bool predates_warning = false;

    /// The time of descendants that have gone is about to show in `reaped_cpu`, and what was seen of it has been
    /// counted. A census is not instant, so that may be only in the next.
    Seconds seen_of_gone{};
};

using Suspects = std::unordered_map<pid_t, Suspect>;

/// `memory` is how long the moving means remember. If `before` is empty, no use is known yet.
Suspects follow(const Suspects& before, std::span<const Process> census, Seconds elapsed, Seconds memory);

/// Null if the census missed it.
template <class Map>
auto* parent_of(Map& suspects, const Process& child) {
    const auto parent = suspects.find(child.parent);
    // Its id may have been reused while the census was taken.
    const bool is_elder = parent != suspects.end() && parent->second.birth <= child.birth && child.parent != child.pid;
    return is_elder ? &parent->second : nullptr;
}

}  // namespace berth::guard
