#include "guard/tally.h"

#include <algorithm>

namespace berth::guard {
namespace {

/// The kernel counts in ticks, and one busy thread must not seem to be more than one core.
constexpr double cpu_tolerance = 1.05;
/// Of the window: the longest dip, and how long a process's heat lasts.
constexpr double short_while = 0.25;

double cpus_of(std::span<Suspect* const> own) {
    double cpus = 0;
    for (const Suspect* const suspect : own) cpus += suspect->cpus;
    return cpus;
}

/// Many short runs of an exempt program show only in what starts them.
void excuse_starters(std::span<Suspect* const> own, Suspects& all, Seconds for_how_long) {
    for (const Suspect* const suspect : own) {
        Suspect* starter = suspect->nature == Nature::Exempt ? parent_of(all, *suspect) : nullptr;
        for (; starter != nullptr && starter->uid == suspect->uid; starter = parent_of(all, *starter))
            starter->starts_exempt_for = for_how_long;
    }
    for (Suspect* const suspect : own) {
        if (suspect->starts_exempt_for <= Seconds{}) continue;
        suspect->cpus -= std::exchange(suspect->unseen_cpus, 0);
        suspect->brood_heat = 0;
    }
}

Mebibytes memory_of(std::span<Suspect* const> own) {
    std::int64_t kib = 0;
    for (const Suspect* const suspect : own) kib += suspect->kib;
    return Mebibytes{kib / 1024};
}

}  // namespace

bool Stretch::extend(double use, double limit, Seconds elapsed, Seconds window) {
    if (!is_on_) {
        is_on_ = use > limit;
        return false;
    }
    length_ += elapsed;
    area_ += use * elapsed;
    dip_ = use > limit ? Seconds{} : dip_ + elapsed;
    if (mean() <= limit || dip_ > short_while * window) *this = {};
    return use > limit && length_ >= window;
}

std::vector<Finding> Tally::review(std::span<const Process> census, Seconds elapsed,
                                   std::optional<Mebibytes> scarce_total, const GuardRules& rules, Examiner& examiner) {
    suspects_ = follow(suspects_, census, elapsed, short_while * rules.window);
    // On a small host, the limit may be more than there is.
    const Mebibytes too_much =
        scarce_total ? std::min(rules.memory, Mebibytes{scarce_total->count() / 2}) : rules.memory;
    std::map<Uid, Load> loads = weigh(rules, too_much, examiner);
    for (const auto& [uid, stretches] : stretches_) loads[uid];

    std::vector<Finding> findings;
    const auto largest = std::ranges::max_element(loads, {}, [](const auto& entry) { return entry.second.memory; });
    if (scarce_total && largest != loads.end() && largest->second.memory > too_much) {
        find(largest->first, Excess::Exhaustion, largest->second, rules, findings);
        if (!findings.empty()) loads.erase(largest);
    }
    for (const auto& [uid, load] : loads) {
        Stretches& stretches = stretches_[uid];
        const bool is_hot = stretches.cpu.extend(load.cpus, cpu_tolerance * rules.cpus, elapsed, rules.window);
        const bool is_large = stretches.memory.extend(static_cast<double>(load.memory.count()),
                                                      static_cast<double>(rules.memory.count()), elapsed, rules.window);
        const std::size_t before = findings.size();
        if (is_hot) find(uid, Excess::Cpu, load, rules, findings);
        if (is_large && findings.size() == before) find(uid, Excess::Memory, load, rules, findings);
    }
    std::erase_if(stretches_,
                  [](const auto& entry) { return !entry.second.cpu.is_on() && !entry.second.memory.is_on(); });
    return findings;
}

std::map<Uid, Tally::Load> Tally::weigh(const GuardRules& rules, Mebibytes worth_weighing, Examiner& examiner) {
    std::map<Uid, Load> loads;
    for (auto& [pid, suspect] : suspects_) {
        const bool is_user =
            suspect.uid != Uid::Root && suspect.uid != Uid::Nobody && suspect.uid >= Uid{rules.min_uid};
        if (!is_user || suspect.is_in_job || suspect.pardoned_for > Seconds{}) continue;
        suspect.kib = suspect.resident_kib;
        loads[suspect.uid].own.push_back(&suspect);
    }
    for (auto& [uid, load] : loads) {
        const bool seems_large = memory_of(load.own) > worth_weighing;
        if (seems_large || cpus_of(load.own) > rules.cpus) {
            if (examiner.is_exempt(uid)) load.own.clear();
            for (Suspect* const suspect : load.own) suspect->nature = examiner.nature_of(*suspect);
            excuse_starters(load.own, suspects_, rules.window);
            std::erase_if(load.own, [](const Suspect* each) { return each->nature == Nature::Exempt; });
            for (Suspect* const suspect : seems_large ? load.own : std::vector<Suspect*>{})
                suspect->kib = examiner.kib_of(*suspect);
        }
        load.cpus = cpus_of(load.own);
        load.memory = memory_of(load.own);
    }
    return loads;
}

void Tally::find(Uid uid, Excess excess, const Load& load, const GuardRules& rules, std::vector<Finding>& findings) {
    Sentence sentence = pass_sentence(excess, load.own, suspects_, rules);
    if (sentence.empty()) return;
    for (Suspect* const suspect : load.own) suspect->predates_warning = true;
    for (const Process& process : sentence.to_kill) suspects_.at(process.pid).pardoned_for = rules.window;
    for (const Process& process : sentence.to_interrupt) suspects_.at(process.pid).brood_heat = 0;

    const Stretches ended = std::exchange(stretches_[uid], {});
    const Seconds length = excess == Excess::Cpu      ? ended.cpu.length()
                           : excess == Excess::Memory ? ended.memory.length()
                                                      : Seconds{};
    findings.push_back(
        {uid, excess, length, excess == Excess::Cpu ? ended.cpu.mean() : load.cpus, load.memory, std::move(sentence)});
}

}  // namespace berth::guard
