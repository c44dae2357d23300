#include <array>

#include <fmt/core.h>

#include "base/text.h"
#include "config/cluster_keys.h"
#include "config/headquarters.h"
#include "config/values.h"
#include "syntax/mpi.h"

namespace berth::config {
namespace {

using Draft = ClusterDraft;

Result<std::uint16_t> port(Text text) { return static_cast<std::uint16_t>(BERTH_TRY(number(text, 1, 65535))); }

Result<std::string> program(Text text) { return text.empty() ? std::string{} : require_absolute(text); }

Outcome read_controller(Text text, Draft& draft) {
    const std::string address = BERTH_TRY(parse_controller_host(text)).address;
    // No other host could reach it by that name.
    draft.site.controller_address = address == "localhost" ? "" : address;
    return {};
}

/// Slurm takes a range, to spread its load.
Outcome read_controller_port(Text text, Draft& draft) {
    const std::size_t dash = text.find('-');
    if (dash != text.npos) BERTH_TRY(port(text.substr(dash + 1)));
    return set(draft.site.controller_port, port(text.substr(0, dash)));
}

Outcome read_return_to_service(Text text, Draft& draft) {
    draft.site.return_to_service = static_cast<ReturnToService>(BERTH_TRY(number(text, 0, 2)));
    return {};
}

Outcome read_task_plugins(Text text, Draft& draft) {
    Judgement judgement;
    draft.heeds_cgroup_conf = false;
    for (const std::string& item : split_list(to_lower(text))) {
        const Text name = Text{item}.substr(item.starts_with("task/") ? 5 : 0);
        BERTH_TRY(choice(name, "affinity|cgroup|none|cray_aries|cray"));
        if (name == "affinity") draft.site.rules.bind_tasks = true;
        if (name == "cgroup") draft.heeds_cgroup_conf = true;
        if (name.starts_with("cray")) judgement = {Support::Unsupported, "there is nothing for Cray systems"};
    }
    return judgement;
}

/// "30", or "task=30,energy=0".
Outcome read_sampling(Text text, Draft& draft) {
    Judgement judgement;
    for (const std::string& item : split_list(to_lower(text))) {
        const std::size_t equals = item.find('=');
        const std::string kind = equals == item.npos ? "task" : item.substr(0, equals);
        BERTH_TRY(choice(kind, "task|energy|network|filesystem"));
        const Duration interval = BERTH_TRY(seconds(Text{item}.substr(equals + 1)));
        if (kind == "task") {
            draft.site.rules.sample_interval = interval;
        } else if (interval > 0s) {
            judgement = {Support::Unsupported, fmt::format("{} is not sampled; CPU time and memory are", kind)};
        }
    }
    return judgement;
}

Outcome read_program_timeout(Text text, Draft& draft) {
    const Duration timeout{is_unlimited(text) ? 0 : BERTH_TRY(number(text, 0, 65535))};
    draft.site.rules.program_timeout = timeout == 0s || timeout >= 65534s ? unlimited : timeout;
    return {};
}

Outcome read_health_scope(Text text, Draft& draft) {
    for (const std::string& item : split_list(text))
        BERTH_TRY(choice(item, "ANY|IDLE|NONDRAINED_IDLE|ALLOC|MIXED|CYCLE"));
    const auto has = [states = to_upper(text)](Text state) { return states.contains(state); };
    const bool is_busy = has("ALLOC") || has("MIXED");
    if (!has("ANY") && has("IDLE") != is_busy)
        draft.site.rules.health_scope = is_busy ? HealthScope::Busy : HealthScope::Idle;

    if (has("CYCLE")) return Judgement{Support::Unsupported, "CYCLE: all nodes are checked at the same time"};
    if (has("NONDRAINED")) return Judgement{Support::Unsupported, "idle nodes are checked even when drained"};
    if (!has("ANY") && has("ALLOC") != has("MIXED"))
        return Judgement{Support::Unsupported, "ALLOC and MIXED both mean a node with any job"};
    return {};
}

Outcome read_mpi(Text text, Draft& draft) {
    const std::optional<Mpi> type = parse_mpi(to_lower(text));
    if (type == Mpi::Pmix) {
        draft.site.step_defaults.mpi = "pmix";
    } else if (!type) {
        return Judgement{Support::Unsupported,
                         fmt::format("srun serves pmix and not {}, so the default is none", text)};
    }
    return {};
}

constexpr auto keys = std::to_array<Key<Draft>>({
    {"SlurmctldHost|ControlMachine", read_controller},
    {"SlurmctldAddr|ControlAddr", read_controller},
    {"SlurmctldPort", read_controller_port},
    {"SlurmdPort", [](Text v, Draft& d) { return set(d.site.agent_port, port(v)); }},
    {"SlurmdTimeout", [](Text v, Draft& d) { return set(d.site.node_timeout, seconds(v)); }},
    {"ReturnToService", read_return_to_service},

    {"TaskPlugin", read_task_plugins},
    {"JobAcctGatherFrequency", read_sampling},
    {"Prolog", [](Text v, Draft& d) { return set(d.site.rules.prolog, program(v)); }},
    {"Epilog", [](Text v, Draft& d) { return set(d.site.rules.epilog, program(v)); }},
    {"PrologEpilogTimeout", read_program_timeout},
    {"TaskProlog", [](Text v, Draft& d) { return set(d.site.rules.task_prolog, program(v)); }},
    {"TaskEpilog", [](Text v, Draft& d) { return set(d.site.rules.task_epilog, program(v)); }},
    {"HealthCheckProgram", [](Text v, Draft& d) { return set(d.site.rules.health_check, program(v)); }},
    {"HealthCheckInterval", [](Text v, Draft& d) { return set(d.site.rules.health_interval, seconds(v)); }},
    {"HealthCheckNodeState", read_health_scope},

    {"MpiDefault", read_mpi},
    {"KillOnBadExit", [](Text v, Draft& d) { return set(d.site.step_defaults.kill_on_bad_exit, boolean(v)); }},
    {"WaitTime", [](Text v, Draft& d) { return set(d.site.step_defaults.wait_time, seconds(v)); }},
    {"MaxStepCount", [](Text v, Draft& d) { return set(d.site.max_step_count, number(v, 1)); }},
});

}  // namespace

std::span<const Key<ClusterDraft>> host_keys() { return keys; }

}  // namespace berth::config
