#include "guard/sentence.h"

#include <algorithm>
#include <set>

namespace berth::guard {
namespace {

/// Of the limit. Stopping just beneath it would leave some of a pool's workers running.
constexpr double part_left = 0.25;
/// In cores. Anything can act like a shell, and a real one has no more.
constexpr double one_thread = 1.1;

/// In cores or in mebibytes. A process that is young has had no time to warm up, so the last interval counts too.
double weight_of(const Suspect& suspect, Excess excess) {
    if (excess != Excess::Cpu) return static_cast<double>(suspect.kib) / 1024;
    return std::max(suspect.cpus, suspect.own_heat + suspect.brood_heat);
}

bool is_liable(const Suspect& suspect, Excess excess, double limit) {
    if (suspect.nature == Nature::Ordinary) return true;
    // The kernel's choice would be no kinder to an editor that is what fills the node.
    if (excess == Excess::Exhaustion) return weight_of(suspect, excess) > limit;
    return suspect.nature == Nature::Shell && (excess == Excess::Cpu || weight_of(suspect, excess) > limit);
}

/// The heaviest, until little is left, and then any that are much like the last of those.
std::vector<const Suspect*> heaviest_of(std::span<Suspect* const> own, Excess excess, double limit) {
    const auto weight = [&](const Suspect* suspect) { return weight_of(*suspect, excess); };
    std::vector<const Suspect*> liable;
    double left = 0;
    for (const Suspect* const suspect : own) {
        if (is_liable(*suspect, excess, limit)) left += weight(liable.emplace_back(suspect));
    }
    std::ranges::sort(liable, {}, [&](const Suspect* suspect) { return std::pair{-weight(suspect), suspect->pid}; });

    auto next = liable.begin();
    for (; next != liable.end() && left > part_left * limit; ++next) left -= weight(*next);
    if (next == liable.begin()) return {};
    const double alike = weight(next[-1]) / 2;
    while (next != liable.end() && weight(*next) > alike) ++next;
    liable.erase(next, liable.end());
    return liable;
}

/// Its parent, unless that is where the user's commands come from.
const Suspect* starter_of(const Suspect& suspect, const Suspects& all) {
    const Suspect* const parent = parent_of(all, suspect);
    return parent != nullptr && parent->uid == suspect.uid && parent->nature == Nature::Ordinary ? parent : nullptr;
}

const Suspect* origin_of(const Suspect& heaviest, const Suspects& all) {
    const Suspect* origin = nullptr;
    if (heaviest.nature == Nature::Shell) return origin;
    for (const Suspect* each = &heaviest; each != nullptr; each = starter_of(*each, all)) {
        if (!each->is_bare_fork) origin = each;
    }
    return origin;
}

}  // namespace

Sentence pass_sentence(Excess excess, std::span<Suspect* const> own, const Suspects& all, const GuardRules& rules) {
    const double limit = excess == Excess::Cpu ? rules.cpus : static_cast<double>(rules.memory.count());
    const std::vector<const Suspect*> heaviest = heaviest_of(own, excess, limit);
    if (heaviest.empty()) return {};

    Sentence sentence;
    std::set<pid_t> chosen;
    std::set<pid_t> breeders;
    for (const Suspect* const suspect : heaviest) {
        const bool is_interrupted =
            excess == Excess::Cpu && suspect->nature == Nature::Shell && suspect->own_heat < one_thread;
        (is_interrupted ? sentence.to_interrupt : sentence.to_kill).push_back(*suspect);
        chosen.insert(suspect->pid);
        if (excess == Excess::Cpu && suspect->brood_heat > suspect->own_heat) breeders.insert(suspect->pid);
    }
    if (const Suspect* const origin = origin_of(*heaviest.front(), all)) {
        sentence.origin = *origin;
        sentence.is_fresh = !origin->predates_warning;
        if (!sentence.is_fresh && chosen.insert(origin->pid).second) sentence.to_kill.push_back(*origin);
        const Suspect* const shell = parent_of(all, *origin);
        if (shell != nullptr && shell->nature == Nature::Shell && origin->is_in_foreground &&
            chosen.contains(origin->pid))
            sentence.prompt = *shell;
    }
    // What does its work through short-lived children has some that are too young to weigh anything.
    for (const Suspect* const suspect : own) {
        if (breeders.empty() || chosen.contains(suspect->pid) || suspect->nature != Nature::Ordinary) continue;
        const Suspect* starter = starter_of(*suspect, all);
        while (starter != nullptr && !breeders.contains(starter->pid)) starter = starter_of(*starter, all);
        if (starter != nullptr) sentence.to_kill.push_back(*suspect);
    }
    return sentence;
}

}  // namespace berth::guard
