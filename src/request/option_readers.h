/// The readers that the rows of the option table name. Each checks one value and stores it.
#pragma once

#include <cstdint>
#include <type_traits>

#include "base/mebibytes.h"
#include "request/option_table.h"

namespace berth::readers {

/// Slurm's "Invalid --NAME specification", with the cause as its hint.
std::unexpected<Rejection> invalid(const OptionUse& use, const Error& cause);

/// A count of nodes, tasks or CPUs, from 1 to `max_count`.
Parsed<std::uint32_t> parse_count(const OptionUse& use, std::string_view text);
/// Any whole number from zero up.
Parsed<std::uint32_t> parse_whole(const OptionUse& use);
Parsed<Mebibytes> parse_size(const OptionUse& use);
Parsed<Duration> parse_limit(const OptionUse& use);
Parsed<Time> parse_moment(const OptionUse& use, Time now);
std::string parse_path(const OptionUse& use);

/// A member of whichever part of the options has it.
template <class Part, class T>
T& member(JobOptions& options, T Part::* pointer) {
    if constexpr (std::is_same_v<Part, JobOptions>) return options.*pointer;
    if constexpr (std::is_same_v<Part, Submission>) return options.submission.*pointer;
    if constexpr (std::is_same_v<Part, JobRequest>) return options.submission.request.*pointer;
    if constexpr (std::is_same_v<Part, JobFiles>) return options.submission.files.*pointer;
    if constexpr (std::is_same_v<Part, ResourceRequest>) return options.resources().*pointer;
    if constexpr (std::is_same_v<Part, StepRequest>) return options.step.*pointer;
    if constexpr (std::is_same_v<Part, LaunchOptions>) return options.launch.*pointer;
}

template <auto Member, auto Value = true>
Parsed<> set(const OptionUse&, JobOptions& options) {
    member(options, Member) = Value;
    return {};
}

template <auto Member>
Parsed<> text(const OptionUse& use, JobOptions& options) {
    member(options, Member) = use.text;
    return {};
}

template <auto Member>
Parsed<> path(const OptionUse& use, JobOptions& options) {
    member(options, Member) = parse_path(use);
    return {};
}

template <auto Member>
Parsed<> count(const OptionUse& use, JobOptions& options) {
    member(options, Member) = BERTH_TRY(parse_count(use, use.text));
    return {};
}

template <auto Member>
Parsed<> number(const OptionUse& use, JobOptions& options) {
    member(options, Member).emplace(BERTH_TRY(parse_whole(use)));
    return {};
}

template <auto Member>
Parsed<> program(const OptionUse& use, JobOptions& options) {
    member(options, Member) = use.text == "none" ? "" : use.text;
    return {};
}

template <auto Member>
Parsed<> size(const OptionUse& use, JobOptions& options) {
    member(options, Member) = BERTH_TRY(parse_size(use));
    return {};
}

template <auto Member>
Parsed<> limit(const OptionUse& use, JobOptions& options) {
    member(options, Member) = BERTH_TRY(parse_limit(use));
    return {};
}

template <auto Member>
Parsed<> moment(const OptionUse& use, JobOptions& options) {
    member(options, Member) = BERTH_TRY(parse_moment(use, options.now));
    return {};
}

using Reader = Parsed<>(const OptionUse& use, JobOptions& options);

Reader account, accounting_frequency, clusters, delay_boot, distribution, exclusive, extra_node_info, get_user_env,
    gpu_bind, gres_flags, hint, ignore_pbs, kill_on_invalid_dependency, mail_type, memory_bind, nice, no_kill,
    node_list, nodes, open_mode, priority, profile, propagate, qos, refuse, signal, switches, wait_all_nodes;

// Of srun and salloc.
Reader any_number, cpu_bind, immediate, job_id, kill_command, kill_on_bad_exit, mpi;

}  // namespace berth::readers
