/// The terms on which a user's jobs run under one account and QOS in one partition: their limits,
/// their part of the priority, and whom they may preempt. Jobs on the same terms share one.
#pragma once

#include <functional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "model/accounts.h"
#include "sched/placement.h"

namespace berth {

/// What the jobs that are counted together have. Only the owners of limits have any.
struct Holdings {
    std::string owner;  // "account physics", "user alice under QOS normal".
    std::function<Quantities(Time)> read_use;

    Quantities running;
    Quantities running_until;  // The sum of each job's amount times the second at which it is to end.
    std::unordered_map<NodeIndex, std::uint32_t> jobs_on;  // A node that several share counts once.
    std::int64_t submitted = 0;
    std::int64_t accruing = 0;
    bool limits_accrual = false;
    std::set<JobId> not_accruing;  // For want of room here.

    /// Adds a running job or, with a `sign` of -1, takes it away.
    void count(const Quantities& held, const Placement& placement, Time end, int sign);
    /// In the unit of a limit.
    double measure(Measure measure, std::string_view tres, Time now) const;

    mutable std::pair<Time, Quantities> last_reading;
};

struct Rule {
    Limit limit;
    LimitOwner owner{};
    Holdings* holdings = nullptr;
};

struct Payer {
    const Association* association = nullptr;  // Any of the three may be null.
    const Qos* qos = nullptr;
    const Qos* partition_qos = nullptr;  // Only if it is not the job's own.
    std::vector<std::string> allowed_qos;
    std::string default_qos;

    std::vector<Rule> rules;          // For each limit, the one that takes precedence.
    std::vector<Holdings*> holdings;  // All that its jobs count towards, even under a limit that is overridden.
    bool is_safe = false;

    double association_factor = 0;
    double qos_factor = 0;
    double fair_share = 0;

    PreemptBy preempts_by = PreemptBy::Nothing;   // Nothing, if there is no one that it could.
    PreemptMode preempt_mode = PreemptMode::Off;  // Likewise.
    std::uint32_t tier = 0;
    Duration grace_time{};
    Duration exempt_time{};

    /// Whether either of its QOS has it.
    bool has(QosFlag flag) const;
    double usage_factor() const { return qos != nullptr ? qos->usage_factor : 1; }
    bool may_preempt(const Payer& other) const;
    bool counts_towards(const Holdings* some) const;

    /// The lowest of its limits of these kinds.
    std::optional<std::int64_t> cap(std::initializer_list<LimitKind> kinds, std::string_view tres) const;
};

}  // namespace berth
