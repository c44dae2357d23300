#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "base/text.h"
#include "config/cluster_keys.h"
#include "config/job_keys.h"
#include "config/slurm_release.h"
#include "syntax/duration.h"

namespace berth::config {
namespace {

using Draft = ClusterDraft;

Outcome read_enforcement(Text text, Draft& draft) {
    Enforcement& enforces = draft.site.enforces;
    Judgement judgement;
    for (const std::string& item : split_list(to_lower(text))) {
        BERTH_TRY(choice(item, "associations|limits|qos|safe|wckeys|all|nojobs|nosteps|none|0|1|2"));
        const auto is = [&](Text words) { return !find_word(words, item).empty(); };
        if (is("none|0")) continue;
        if (is("nojobs|nosteps")) {
            judgement = worse(judgement, {Support::Unsupported, fmt::format("{}: every job is recorded", item)});
            continue;
        }
        enforces.associations = true;
        enforces.limits |= is("limits|safe|all|2");
        enforces.qos |= is("qos|all");
        enforces.safe |= is("safe|all");
        if (is("wckeys|all")) judgement = {Support::Guard, "a job's wckey is not checked"};
    }
    return judgement;
}

Outcome read_tracked_resources(Text text, Draft& draft) {
    Judgement judgement;
    for (const std::string& item : split_list(text)) {
        const std::string name = item.substr(item.find('/') + 1);
        if (starts_with_ignoring_case(item, "gres/")) {
            draft.site.tracked_gres.push_back(name);
        } else if (starts_with_ignoring_case(item, "license/")) {
            draft.site.tracked_licences.push_back(name);
        } else if (std::ranges::count(built_in_tres, to_lower(item)) == 0) {
            judgement = {Support::Unsupported, fmt::format("{} is not recorded", item)};
        }
    }
    return judgement;
}

Outcome read_privacy(Text text, Draft& draft) {
    constexpr std::array kinds{&Privacy::accounts,     &Privacy::jobs,  &Privacy::nodes, &Privacy::partitions,
                               &Privacy::reservations, &Privacy::usage, &Privacy::users};
    for (std::string item : split_list(to_lower(text))) {
        // Slurm takes the singular too.
        if (!find_word("account|job|node|partition|reservation|user|event", item).empty()) item += 's';
        if (item == "all") {
            for (const auto kind : kinds) draft.site.privacy.*kind = true;
            continue;
        }
        // Berth has neither cloud nodes nor a list of events to hide.
        const std::size_t kind =
            BERTH_TRY(choice(item, "accounts|jobs|nodes|partitions|reservations|usage|users|cloud|events|none"));
        if (kind < kinds.size()) draft.site.privacy.*kinds[kind] = true;
    }
    return {};
}

Outcome read_priority_flags(Text text, Draft& draft) {
    using P = PriorityPolicy;
    constexpr std::array flags{&P::accrues_always,     &P::size_is_relative_to_time, &P::bills_largest,
                               &P::classic_fair_share, &P::raw_association_factor,   &P::raw_partition_factor,
                               &P::raw_qos_factor,     &P::raw_tres_factors};
    constexpr Text names =
        "ACCRUE_ALWAYS|SMALL_RELATIVE_TO_TIME|MAX_TRES|NO_FAIR_TREE|NO_NORMAL_ASSOC|NO_NORMAL_PART|NO_NORMAL_QOS|"
        "NO_NORMAL_TRES|NO_NORMAL_ALL|FAIR_TREE|CALCULATE_RUNNING|DEPTH_OBLIVIOUS|INCR_ONLY|MAX_TRES_GRES";
    P& priority = draft.site.priority;
    Judgement judgement;
    for (const std::string& item : split_list(to_upper(text))) {
        if (const std::size_t flag = BERTH_TRY(choice(item, names)); flag < flags.size()) {
            priority.*flags[flag] = true;
        } else if (item == "NO_NORMAL_ALL") {
            priority.raw_association_factor = priority.raw_partition_factor = true;
            priority.raw_qos_factor = priority.raw_tres_factors = true;
        } else if (item != "FAIR_TREE") {
            judgement = {Support::Unsupported, fmt::format("{} has no effect", item)};
        }
    }
    return judgement;
}

Outcome read_tres_weights(Text text, Draft& draft) {
    draft.site.priority.tres_weights = BERTH_TRY(parse_weights(text));
    return {};
}

Outcome read_half_life(Text text, Draft& draft) {
    const Duration half_life = BERTH_TRY(parse_time_limit(text));
    draft.site.decay.half_life = half_life == unlimited ? 0s : half_life;
    return {};
}

Outcome read_calculation_period(Text text, Draft& draft) {
    const Duration period = BERTH_TRY(parse_time_limit(text));
    if (period == 0s || period == unlimited) return fail(fmt::format("\"{}\" is not a time of a minute or more", text));
    draft.site.priority.period = period;
    return {};
}

Outcome read_reset_period(Text text, Draft& draft) {
    draft.site.clears_usage = equals_ignoring_case(text, "NOW");
    const std::size_t period = BERTH_TRY(choice(text, "NONE|DAILY|WEEKLY|MONTHLY|QUARTERLY|YEARLY|NOW"));
    draft.site.decay.reset = draft.site.clears_usage ? ResetPeriod::Never : static_cast<ResetPeriod>(period);
    return {};
}

Outcome read_preempt_type(Text text, Draft& draft) {
    draft.site.preemption.by =
        static_cast<PreemptBy>(BERTH_TRY(choice(text, "preempt/none|preempt/partition_prio|preempt/qos")));
    return {};
}

Outcome read_cluster_preempt_mode(Text text, Draft& draft) {
    Judgement judgement = BERTH_TRY(read_preempt_mode(text, PreemptMode::Off, draft.site.preemption.mode));
    draft.first_partition.preempt_mode = draft.site.preemption.mode;
    return judgement;
}

Outcome read_exempt_time(Text text, Draft& draft) {
    const Duration time = BERTH_TRY(parse_duration(text));
    draft.site.preemption.exempt_time = time == unlimited ? 0s : time;  // To Slurm, -1 is none.
    return {};
}

Outcome read_mail_program(Text text, Draft& draft) {
    draft.site.mail_program = text.empty() ? "" : BERTH_TRY(require_absolute(text));
    return {};
}

Outcome read_topology_plugin(Text text, Draft& draft) {
    draft.has_topology = equals_ignoring_case(text, "topology/tree");
    if (draft.has_topology || !find_word("topology/none|topology/default|topology/flat", text).empty()) return {};
    return Judgement{Support::Unsupported, "of networks, only topology/tree is known"};
}

template <std::uint32_t PriorityPolicy::* Weight>
Outcome weight(Text text, Draft& draft) {
    return set(draft.site.priority.*Weight, number(text));
}

constexpr auto keys = std::to_array<Key<Draft>>({
    {"AccountingStorageEnforce", read_enforcement},
    {"AccountingStorageTRES", read_tracked_resources},
    {"PrivateData", read_privacy},

    {"PriorityType",
     [](Text v, Draft& d) {
         return set(d.site.priority.multifactor, is_second_choice(v, "priority/basic|priority/multifactor"));
     }},
    {"PriorityWeightAge", weight<&PriorityPolicy::age_weight>},
    {"PriorityWeightAssoc", weight<&PriorityPolicy::association_weight>},
    {"PriorityWeightFairshare", weight<&PriorityPolicy::fair_share_weight>},
    {"PriorityWeightJobSize", weight<&PriorityPolicy::size_weight>},
    {"PriorityWeightPartition", weight<&PriorityPolicy::partition_weight>},
    {"PriorityWeightQOS", weight<&PriorityPolicy::qos_weight>},
    {"PriorityWeightTRES", read_tres_weights},
    {"PriorityMaxAge", [](Text v, Draft& d) { return set(d.site.priority.max_age, parse_time_limit(v)); }},
    {"PriorityFavorSmall", [](Text v, Draft& d) { return set(d.site.priority.favour_small, boolean(v)); }},
    {"PriorityFlags", read_priority_flags},
    {"PriorityDecayHalfLife", read_half_life},
    {"PriorityCalcPeriod", read_calculation_period},
    {"PriorityUsageResetPeriod", read_reset_period},
    {"FairShareDampeningFactor", [](Text v, Draft& d) { return set(d.site.priority.dampening, number(v, 1, 65535)); }},

    {"PreemptType", read_preempt_type},
    {"PreemptMode", read_cluster_preempt_mode},
    {"PreemptExemptTime", read_exempt_time},
    {"ResvOverRun", [](Text v, Draft& d) { return set(d.site.reservation_overrun, minutes_or_unlimited(v)); }},

    {"MailProg", read_mail_program},
    {"MailDomain", [](Text v, Draft& d) { return set(d.site.mail_domain, verbatim(v)); }},
    {"TopologyPlugin", read_topology_plugin},
});

}  // namespace

std::span<const Key<ClusterDraft>> policy_keys() { return keys; }

}  // namespace berth::config
