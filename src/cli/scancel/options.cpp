#include "cli/scancel/options.h"

#include <algorithm>
#include <array>
#include <csignal>

#include <fmt/core.h>

#include "syntax/signal.h"

namespace berth::cli::scancel {
namespace {

using O = Options;

/// A filter of scancel takes one value, commas and all.
template <auto member>
Result<> take_one(O& options, std::string_view value) {
    options.*member = {std::string{value}};
    return {};
}

Result<> take_me(O& options, std::string_view /*value*/) { return take_one<&O::users>(options, own_user()); }

Result<> take_state(O& options, std::string_view name) {
    options.states.clear();
    if (!name.empty() && options.add_states(name)) return {};
    return fail(
        fmt::format("Invalid job state specified: {}\nValid job states are PENDING, RUNNING, and SUSPENDED", name));
}

Result<> take_signal(O& options, std::string_view name) {
    const auto number = parse_signal(name);
    if (!number) return fail(fmt::format("Unknown job signal: {}", name), number.error().hint);
    options.signal = *number;
    return {};
}

Result<> take_nodes(O& options, std::string_view list) {
    auto names = read_host_names(list);
    if (!names || names->empty())
        return fail(fmt::format("scancel: error: Invalid node list: {}", list), names ? "" : names.error().message);
    options.nodes = std::move(*names);
    return {};
}

// clang-format off
constexpr auto flags = std::to_array<Flag<O>>({
    {{"account", 'A', "NAME", "only jobs of this account", "SCANCEL_ACCOUNT"}, take_one<&O::accounts>},
    {{"batch", 'b', "", "signal the script itself, not its steps", "SCANCEL_BATCH"}, set<&O::batch>},
    {{"clusters|cluster", 'M', "LIST", "this cluster's name, or all", "SLURM_CLUSTERS"}, store<&O::clusters>},
    {{"ctld", 0, "", "no effect: every request goes to the controller"}, no_effect},
    {{"full", 'f', "", "signal the script and all that it started", "SCANCEL_FULL"}, set<&O::full>},
    {{"hurry", 'H', "", "no effect: there are no burst buffers to empty"}, no_effect},
    {{"interactive", 'i', "", "ask about each job", "SCANCEL_INTERACTIVE"}, set<&O::interactive>},
    {{"me", 0, "", "only your jobs"}, take_me},
    {{"name|jobname", 'n', "NAME", "only jobs with this name", "SCANCEL_NAME"}, take_one<&O::names>},
    {{"nodelist", 'w', "HOSTS", "only jobs on these nodes, or on those in this file"}, take_nodes},
    {{"partition", 'p', "NAME", "only jobs of this partition", "SCANCEL_PARTITION"}, take_one<&O::partitions>},
    {{"qos", 'q', "NAME", "only jobs with this quality of service", "SCANCEL_QOS"}, take_one<&O::qos>},
    {{"quiet", 'Q', "", "say nothing of jobs that have ended"}, set<&O::quiet>},
    {{"reservation", 'R', "NAME", "only jobs of this reservation"}, take_one<&O::reservations>},
    {{"sibling", 0, "NAME", no_federation}},
    {{"signal", 's', "SIGNAL", "send this, and leave the jobs running"}, take_signal},
    {{"state", 't', "STATE", "only PENDING, RUNNING or SUSPENDED jobs", "SCANCEL_STATE"}, take_state},
    {{"user", 'u', "USER", "only jobs of this user", "SCANCEL_USER"}, take_one<&O::users>},
    {{"verbose", 'v', "", "say what is done to each job", "SCANCEL_VERBOSE"}, set<&O::verbose>},
    {{"wckey", 0, "KEY", "only jobs with this workload key", "SCANCEL_WCKEY"}, take_one<&O::wckeys>},
});
// clang-format on

}  // namespace

bool Options::has_filter() const { return static_cast<const JobSelection&>(*this) != JobSelection{.jobs = jobs}; }

bool Options::cancels() const { return !signal || (*signal == SIGKILL && (!batch || full)); }

Result<Options> parse_options(Arguments arguments) {
    constexpr Synopsis synopsis{"scancel", "[ID | ID_TASK | ID_[TASKS] | ID.STEP]...",
                                "Ends jobs or steps, or sends them a signal."};
    Options options = BERTH_TRY(parse_flags<Options>(synopsis, flags, arguments));
    if (options.is_answered) return options;
    for (const std::string& operand : options.operands) {
        auto jobs = parse_job_refs(operand);
        if (!jobs || jobs->empty()) {
            return fail(fmt::format("scancel: error: Invalid job id {}", jobs ? operand : jobs.error().message),
                        jobs ? "" : jobs.error().hint);
        }
        for (JobRef& job : *jobs) {
            if (job.step == "batch")
                return fail(fmt::format("scancel: error: Invalid job id {}", to_string(job)),
                            "--batch signals the script");
            options.jobs.push_back(std::move(job));
        }
    }
    if (options.jobs.empty() && !options.has_filter())
        return fail("scancel: error: No job identification provided", "give job ids, or a filter such as --me");
    return options;
}

}  // namespace berth::cli::scancel
