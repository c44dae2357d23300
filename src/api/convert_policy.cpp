/// The conversions of policy.proto.

#include "api/field_copy.h"
#include "model/records.h"

namespace berth {

// clang-format off
BERTH_CONVERT(Limit, kind, tres, value)
BERTH_CONVERT(Account, name, parent, description, organization, coordinators)
BERTH_CONVERT(User, name, default_account, admin_level)
BERTH_CONVERT(Association, id, account, user, qos, partition, shares, priority, default_qos, limits)
BERTH_CONVERT(Qos, id, name, description, priority, flags, usage_factor, limit_factor, preempts, preempt_mode,
              preempt_exempt_time, grace_time, limits)
BERTH_CONVERT(AccountTree, accounts, users, associations, qos)
BERTH_CONVERT(AccountChange, before, after)
BERTH_CONVERT(AccountListing, tree, cluster, tres, partitions, enforces_limits)
BERTH_CONVERT(Serials, association, qos, reservation)
BERTH_CONVERT(Meter, since, used, rate, jobs)
BERTH_CONVERT(Capacity, since, all, down, planned_down)
BERTH_CONVERT(Reservation, name, start, duration, utc_offset, nodes, partition, features, licences, users, groups,
              accounts, flags)
BERTH_CONVERT(ReservationStatus, reservation, node_count, cores, cpus)
BERTH_CONVERT(PriorityPolicy, multifactor, age_weight, association_weight, fair_share_weight, size_weight,
              partition_weight, qos_weight, tres_weights, bills_largest)
BERTH_CONVERT(ShareRow, account, user, partition, id, depth, shares, normal_shares, raw_usage, normal_usage,
              effective_usage, fair_share, level, limits, used, running)
BERTH_CONVERT(ShareReport, rows, tres, is_classic)
BERTH_CONVERT(UsageRow, account, user, used)
BERTH_CONVERT(UsageReport, rows, allocated, waited, reported, down, planned_down)
// clang-format on

}  // namespace berth
