#include "cli/selection.h"

#include <unistd.h>

#include <algorithm>
#include <array>

#include "base/fd.h"
#include "base/text.h"
#include "cli/names.h"
#include "syntax/hostlist.h"

namespace berth::cli {
namespace {

/// Slurm's states, in the order that it lists them. No job of Berth's is ever in those that have a
/// short name here, but tools ask for them.
constexpr auto slurm_states = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"PENDING", ""},         {"RUNNING", ""},        {"SUSPENDED", ""},     {"COMPLETED", ""},      {"CANCELLED", ""},
    {"FAILED", ""},          {"TIMEOUT", ""},        {"NODE_FAIL", ""},     {"PREEMPTED", ""},      {"BOOT_FAIL", "BF"},
    {"DEADLINE", ""},        {"OUT_OF_MEMORY", ""},  {"COMPLETING", ""},    {"CONFIGURING", "CF"},  {"RESIZING", "RS"},
    {"RESV_DEL_HOLD", "RD"}, {"REQUEUED", ""},       {"REQUEUE_FED", "RF"}, {"REQUEUE_HOLD", "RH"}, {"REVOKED", "RV"},
    {"SIGNALING", "SI"},     {"SPECIAL_EXIT", "SE"}, {"STAGE_OUT", "SO"},   {"STOPPED", "ST"},
});

bool is_slurm_state(std::string_view word) {
    return std::ranges::any_of(slurm_states, [&](const auto& state) {
        return equals_ignoring_case(word, state.first) || equals_ignoring_case(word, state.second);
    });
}

}  // namespace

Result<> JobSelection::add_states(std::string_view list) {
    for (const std::string& word : split_list(list)) {
        if (equals_ignoring_case(word, "all")) {
            states = all_job_states();
        } else if (const auto state = parse_job_state(word)) {
            states.push_back(*state);
        } else if (!is_slurm_state(word)) {
            return fail(word);
        }
    }
    is_void = states.empty();
    return {};
}

std::vector<JobState> all_job_states() {
    std::vector<JobState> states;
    for (const auto& [name, brief] : slurm_states) {
        if (const auto state = parse_job_state(name)) states.push_back(*state);
    }
    return states;
}

std::string job_state_names() {
    std::vector<std::string> names;
    names.reserve(slurm_states.size());
    for (const auto& [name, brief] : slurm_states) names.emplace_back(name);
    return join(names, ",");
}

Result<std::vector<JobRef>> parse_job_refs(std::string_view list) {
    std::vector<JobRef> refs;
    while (!list.empty()) {
        std::size_t end = list.find_first_of(", [");
        if (end != std::string_view::npos && list[end] == '[') end = list.find_first_of(", ", list.find(']', end));
        const std::string_view item = list.substr(0, end);
        list.remove_prefix(std::min(list.size(), item.size() + 1));
        if (item.empty()) continue;
        auto ref = parse_job_ref(item);
        if (!ref) return fail(std::string{item}, ref.error().hint);
        refs.push_back(std::move(*ref));
    }
    return refs;
}

Result<std::vector<std::string>> read_host_names(std::string_view text) {
    if (!text.contains('/')) return expand_hostlist(text);
    constexpr std::size_t largest_file = 16 << 20;
    const std::string content = BERTH_TRY(read_file(std::string{text}, largest_file));
    std::vector<std::string> lines;
    for (const std::string_view line : split(content, '\n')) {
        if (const auto names = trim(line.substr(0, line.find('#'))); !names.empty()) lines.emplace_back(names);
    }
    return expand_hostlist(join(lines, ","));
}

std::string own_user() { return std::to_string(::getuid()); }

bool user_exists(const std::string& name_or_number) {
    return name_or_number == own_user() || find_user(name_or_number);
}

bool group_exists(const std::string& name_or_number) { return find_group(name_or_number).has_value(); }

}  // namespace berth::cli
