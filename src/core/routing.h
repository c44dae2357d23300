/// Which of its partitions a job may run in, and on what terms.
#pragma once

#include <optional>
#include <vector>

#include "core/layout.h"

namespace berth {

/// What keeps a job out of a partition, in the order that they are looked for.
enum class Bar : std::uint8_t {
    NoAssociation,
    QosNotGranted,
    NoReservation,
    ReservationClosed,
    NeedsReservation,
    Group,
    Account,
    Qos,
    RootOnly,
    NoRoot,
    Malformed,
    OutsideNodes,
    // The partition's limits, which EnforcePartLimits may let a job wait out.
    NodeCount,
    CpuCount,
    TimeLimit,
    // No nodes could ever hold it.
    NoFit,
};

constexpr bool is_limit(Bar bar) { return bar == Bar::NodeCount || bar == Bar::CpuCount || bar == Bar::TimeLimit; }

bool may_use(const Partition& partition, const Identity& user);

bool may_use(const Reservation& reservation, const Identity& user, const std::string& account,
             const Directory& directory);

/// A job in one of its partitions.
struct Route {
    PartitionIndex partition{};
    const Payer& payer;
    Bounds bounds;
    std::shared_ptr<const Shaped> shaped;
    Duration time_limit{};  // If it gets all that it asks for.
    Duration least_limit{};

    /// Only if its shape is not malformed.
    Ask ask() const { return {payer, shaped->shape->least, least_limit}; }
};

Route route_of(Layout& layout, const JobSpec& spec, PartitionIndex partition);
/// Those of its partitions that exist.
std::vector<Route> routes_of(Layout& layout, const JobSpec& spec);
std::optional<PartitionIndex> first_partition(const Site& site, const JobRequest& request);

/// The partition's own state is not looked at, nor are the payer's limits.
std::optional<Bar> bar_to(const Layout& layout, const JobSpec& spec, const Route& route);

/// Whether nothing bars it, and it is within each limit when nothing else runs.
bool could_run(const Layout& layout, const JobSpec& spec, const Route& route);

/// The limit that a job has if it runs in the partition and gets all the time that it asks for.
Duration time_limit_in(const Partition& partition, const Payer& payer, const JobRequest& request);

/// The least time that a job must have before its deadline.
Duration least_time(const JobRequest& request);

/// The ways in which the job may run now or, if there are none, why not.
std::expected<std::vector<Option>, Reason> options_of(Layout& layout, const Job& job, Time now);

/// Until when a job that is free to start insists on its --switches.
std::optional<Time> insists_until(const Site& site, const Job& job);

}  // namespace berth
