/// Slurm's small languages. What one can print, it must read back.

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "fuzz/targets.h"
#include "model/job_state.h"
#include "model/quantities.h"
#include "syntax/array.h"
#include "syntax/binding.h"
#include "syntax/constraint.h"
#include "syntax/date.h"
#include "syntax/dependency.h"
#include "syntax/duration.h"
#include "syntax/file_pattern.h"
#include "syntax/gres.h"
#include "syntax/hostlist.h"
#include "syntax/job_ref.h"
#include "syntax/memory.h"
#include "syntax/multi_prog.h"
#include "syntax/signal.h"

namespace berth::fuzz {
namespace {

constexpr Time now{1'800'014'400s};

void check_algebra(const IndexSet& a, const IndexSet& b) {
    const IndexSet both = a & b;
    require((a | b).size() + both.size() == a.size() + b.size(), "a union and an intersection have all of two sets");
    require(((a - b) | both) == a, "a set is what it shares and what it does not");
}

}  // namespace

void try_hostlist(std::string_view input) {
    auto names = expand_hostlist(input);
    if (!names) return;
    require(names->size() <= max_hosts, "a host list keeps to its limit");
    names->resize(std::min<std::size_t>(names->size(), 200));
    require(expand_hostlist(fold_hostlist(*names)) == *names, "folded names expand to the same");
    std::ranges::sort(*names, host_less);
    require(std::ranges::is_sorted(*names, host_less), "names have an order");
}

void try_indices(std::string_view input) {
    if (const auto array = parse_array(input)) require(!array->tasks.empty(), "an array has tasks");
    if (const auto ref = parse_job_ref(input))
        require(parse_job_ref(to_string(*ref)) == *ref, "a reference reads back");
    std::vector<IndexSet> sets;
    for (const std::string_view line : split(input, '\n')) {
        auto set = IndexSet::parse(line);
        if (!set || sets.size() == 2) break;
        require(IndexSet::parse(set->to_string()) == *set, "a set reads back");
        sets.push_back(std::move(*set));
    }
    if (sets.size() == 2) check_algebra(sets[0], sets[1]);
}

void try_constraint(std::string_view input) {
    const auto constraint = parse_constraint(input);
    if (!constraint) return;
    const auto passes = [&](const FeatureTest& test) { return test.passes(constraint->features); };
    require(passes(constraint->each) && std::ranges::all_of(constraint->alternatives, passes) &&
                std::ranges::all_of(constraint->quotas, passes, &Constraint::Quota::test),
            "a node with every feature passes");
}

void try_dependency(std::string_view input) {
    const auto dependency = parse_dependency(input);
    if (!dependency) return;
    require(dependency->conditions.size() <= max_conditions, "a dependency keeps to its limit");
    require(to_string(*dependency).empty() == dependency->conditions.empty(), "conditions are shown");
}

void try_times(std::string_view input) {
    if (const auto length = parse_duration(input)) {
        require(*length >= 0s, "no length is negative");
        require(parse_duration(format_duration(*length)) == *length, "a length reads back");
        require(parse_duration(format_duration_padded(*length)) == *length, "a padded length reads back");
    }
    if (const auto limit = parse_time_limit(input))
        require(*limit == unlimited || *limit % 1min == 0s, "a limit is in minutes");
    for (const Tense tense : {Tense::Future, Tense::Past}) {
        if (const auto date = parse_date(input, now, tense)) require(!format_date(*date).empty(), "a date is shown");
    }
}

void try_amounts(std::string_view input) {
    if (const auto size = parse_memory(input))
        require(*size >= Mebibytes{} && *size <= max_memory && !format_memory(*size).empty(), "a size is in range");
    for (const auto& list : {parse_gres(input), parse_gpus(input)}) {
        for (const Gres& gres : list.value_or(std::vector<Gres>{}))
            require(gres.count >= 0 && gres.count <= max_gres_count, "a count is in range");
        if (list) require(format_gres(*list).empty() == list->empty(), "resources are shown");
    }
    for (const Licence& licence : parse_licences(input).value_or(std::vector<Licence>{}))
        require(licence.count >= 0 && licence.count <= max_gres_count, "a count is in range");
    for (const Quantity& weight : parse_weights(input).value_or(Quantities{}))
        require(std::isfinite(weight.amount), "a weight is a number");
    if (const auto number = parse_signal(input)) require(!signal_name(*number).empty(), "a signal has a name");
    if (const auto warning = parse_warning_signal(input)) require(warning->lead >= 0s, "a warning comes ahead");
    std::ignore = parse_job_state(input);
}

void try_task_settings(std::string_view input) {
    for (const auto& binding : {parse_cpu_binding(input), parse_gpu_binding(input)})
        require(!binding || binding->sets.size() <= max_binding_sets, "a binding keeps to its limit");

    const auto name_for = [&](std::uint32_t rank) {
        return expand_file_pattern(input, {JobId{12}, JobId{10}, 2, "name", "alice", "n1", StepId{1}, rank, rank});
    };
    require(varies_by_task(input) || name_for(0) == name_for(1), "tasks share a file unless its pattern says not");

    const auto programs = MultiProg::parse(std::string{input}, "tasks.conf");
    if (!programs) return;
    const std::uint32_t tasks = programs->tasks().value_or(8);
    if (!programs->check(tasks)) return;
    for (std::uint32_t rank = 0; rank < std::min(tasks, 16U); ++rank)
        require(!programs->command(rank).empty(), "each task has a program");
}

}  // namespace berth::fuzz
