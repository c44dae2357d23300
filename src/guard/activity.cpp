#include "guard/activity.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace berth::guard {
namespace {

template <class Map>
auto* same_in(Map& suspects, const Process& process) {
    const auto found = suspects.find(process.pid);
    return found != suspects.end() && found->second.birth == process.birth ? &found->second : nullptr;
}

/// Gives what is known of each process that has gone to its nearest ancestor that has not.
void bequeath(const Suspects& before, Suspects& now) {
    for (const auto& [pid, gone] : before) {
        if (same_in(now, gone) != nullptr) continue;
        const Suspect* ancestor = parent_of(before, gone);
        while (ancestor != nullptr && same_in(now, *ancestor) == nullptr) ancestor = parent_of(before, *ancestor);
        if (ancestor == nullptr) continue;
        Suspect& heir = now.at(ancestor->pid);
        heir.seen_of_gone += gone.own_cpu + gone.reaped_cpu + gone.seen_of_gone;
        if (gone.nature != Nature::Exempt && gone.pardoned_for <= Seconds{})
            heir.brood_heat += gone.own_heat + gone.brood_heat;
    }
}

void mark_jobs(Suspects& suspects) {
    if (std::ranges::none_of(suspects, [](const auto& entry) { return entry.second.is_shepherd; })) return;
    std::unordered_multimap<pid_t, Suspect*> children;
    std::vector<const Suspect*> to_visit;
    for (auto& [pid, suspect] : suspects) {
        children.emplace(suspect.parent, &suspect);
        if (suspect.is_shepherd || suspect.is_in_job) to_visit.push_back(&suspect);
    }
    while (!to_visit.empty()) {
        auto [child, end] = children.equal_range(to_visit.back()->pid);
        for (to_visit.pop_back(); child != end; ++child) {
            if (!std::exchange(child->second->is_in_job, true)) to_visit.push_back(child->second);
        }
    }
}

}  // namespace

Suspects follow(const Suspects& before, std::span<const Process> census, Seconds elapsed, Seconds memory) {
    Suspects now;
    now.reserve(census.size());
    for (const Process& process : census) now.emplace(process.pid, Suspect{process});
    bequeath(before, now);

    const double kept = std::exp(-elapsed / memory);
    for (auto& [pid, suspect] : now) {
        if (before.empty()) break;
        const Suspect* const known = same_in(before, suspect);
        const Suspect last = known != nullptr ? *known : Suspect{};
        const Seconds unexplained = std::max(Seconds{}, suspect.reaped_cpu - last.reaped_cpu - last.seen_of_gone);
        const Seconds explained = std::min(unexplained, suspect.seen_of_gone);
        suspect.seen_of_gone -= explained;

        const double own = (suspect.own_cpu - last.own_cpu) / elapsed;
        suspect.starts_exempt_for = last.starts_exempt_for - elapsed;
        const double brood = suspect.unseen_cpus = (unexplained - explained) / elapsed;
        suspect.cpus = own + brood;
        suspect.own_heat = std::lerp(own, last.own_heat, kept);
        suspect.brood_heat = std::lerp(brood, last.brood_heat + suspect.brood_heat, kept);
        suspect.is_in_job = last.is_in_job;
        suspect.predates_warning = last.predates_warning;
        suspect.pardoned_for = last.pardoned_for - elapsed;
    }
    mark_jobs(now);
    return now;
}

}  // namespace berth::guard
