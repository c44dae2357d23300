#include "cli/sinfo/states.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "base/text.h"
#include "cli/facts/cluster.h"

namespace berth::cli::sinfo {
namespace {

using S = const NodeStatus&;

struct StateNames {
    std::string_view brief;
    std::string_view full;
};

StateNames names_of(S status) {
    if (status.node.condition.drain)
        return is_busy(status) ? StateNames{"drng", "draining"} : StateNames{"drain", "drained"};
    const NodeUse use = node_use(status);
    if (use == NodeUse::Down) return {"down", "down"};
    if (status.completing) return {"comp", "completing"};
    if (use == NodeUse::Allocated) return {"alloc", "allocated"};
    if (use == NodeUse::Mixed) return {"mix", "mixed"};
    if (status.maintenance) return {"maint", "maint"};
    return status.reserved && status.report ? StateNames{"resv", "reserved"} : StateNames{"idle", "idle"};
}

std::string_view mark_of(S status) {
    if (status.maintenance && names_of(status).brief != "maint") return "$";
    return status.report ? "" : "*";
}

/// To sinfo, a node that is being drained is never mixed.
NodeUse base_state(S status) {
    const NodeUse use = node_use(status);
    return use == NodeUse::Mixed && status.node.condition.drain ? NodeUse::Allocated : use;
}

struct NamedTest {
    std::string_view name;
    StateFilter::Test test;
};

bool never(S /*status*/) { return false; }

/// A word picks the first name that it starts.
constexpr auto named_tests = std::to_array<NamedTest>({
    {"all", [](S) { return true; }},
    {"down", [](S s) { return s.node.condition.down; }},
    {"idle", [](S s) { return node_use(s) == NodeUse::Idle; }},
    {"allocated", [](S s) { return s.allocated_cpus > 0; }},
    {"mixed", [](S s) { return base_state(s) == NodeUse::Mixed; }},
    {"drain", [](S s) { return s.node.condition.drain; }},
    {"drained", [](S s) { return s.node.condition.drain && !is_busy(s); }},
    {"draining", [](S s) { return s.node.condition.drain && is_busy(s); }},
    {"drng", [](S s) { return s.node.condition.drain && is_busy(s); }},
    {"completing", [](S s) { return s.completing; }},
    {"no_respond", [](S s) { return !s.report; }},
    {"maint", [](S s) { return s.maintenance; }},
    {"reserved", [](S s) { return s.reserved; }},
    {"resv", [](S s) { return s.reserved; }},
});

/// Slurm's other states, which no node of Berth's is in.
constexpr std::string_view unused_states =
    "cloud,fail,future,futr,npc,perfctrs,planned,plnd,power_down,powered_down,powering_down,powering_up,"
    "reboot_issued,reboot_requested,unknown";

Result<StateFilter::Test> find_test(std::string_view word) {
    std::string valid;
    for (const auto& [name, test] : named_tests) {
        if (starts_with_ignoring_case(name, word)) return test;
        valid += fmt::format("{},", name);
    }
    for (const std::string_view name : split(unused_states, ',')) {
        if (starts_with_ignoring_case(name, word)) return never;
    }
    return fail(fmt::format("sinfo: error: Bad state string: \"{}\"\nsinfo: error: valid states: {}{}", word, valid,
                            unused_states));
}

}  // namespace

std::string short_state(S status) { return fmt::format("{}{}", names_of(status).brief, mark_of(status)); }

std::string long_state(S status) { return fmt::format("{}{}", names_of(status).full, mark_of(status)); }

std::string complete_state(S status) { return to_lower(node_state_with_flags(status, base_state(status))); }

std::uint32_t state_rank(S status) {
    const auto flag = [](bool is_set, int bit) { return is_set ? 1U << bit : 0U; };
    return std::to_underlying(base_state(status)) | flag(status.node.condition.drain, 4) | flag(status.completing, 5) |
           flag(!status.report, 6) | flag(status.reserved, 3) | flag(status.maintenance, 7);
}

bool is_busy(S status) { return status.allocated_cpus > 0 || status.completing; }

std::vector<std::string> state_words() {
    std::vector<std::string> words;
    words.reserve(named_tests.size());
    for (const NamedTest& each : named_tests) words.emplace_back(each.name);
    return words;
}

Result<StateFilter> StateFilter::parse(std::string_view text) {
    StateFilter filter;
    filter.needs_all_ = text.contains('&');
    for (const std::string_view word : split(text, filter.needs_all_ ? '&' : ',')) {
        if (!word.empty()) filter.tests_.push_back(BERTH_TRY(find_test(word)));
    }
    return filter;
}

bool StateFilter::passes(S status) const {
    const auto holds = [&](Test test) { return test(status); };
    return needs_all_ || empty() ? std::ranges::all_of(tests_, holds) : std::ranges::any_of(tests_, holds);
}

}  // namespace berth::cli::sinfo
