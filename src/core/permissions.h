/// Who may send which request. One that is not listed is refused to all.
#pragma once

#include <algorithm>
#include <array>

#include "model/job.h"
#include "proto/client.pb.h"

namespace berth {

/// A guest is root on a host that may not speak for root. It may look, and change its own nodes.
/// Operators and admins are the users of those levels, on a host that may. The owner is root, or
/// whoever started the cluster.
enum class Role : std::uint8_t { Guest, User, Operator, Admin, Owner };

struct Caller : Identity {
    Role role = Role::Guest;

    /// An operator may do anything to anyone's job, but read its script or change its name or files.
    bool is_operator() const { return role >= Role::Operator; }
};

struct Permission {
    proto::Request::KindCase request;
    Role least;
    bool is_also_for_guests = false;
};

/// A user's request about a job is also checked against the job's owner, and one about accounts against
/// their coordinators. Attach is for agents, and has no row.
inline constexpr auto permissions = std::to_array<Permission>({
    {proto::Request::kPing, Role::Guest},
    {proto::Request::kSubmit, Role::User},
    {proto::Request::kListJobs, Role::Guest},
    {proto::Request::kListHistory, Role::Guest},
    {proto::Request::kDescribeCluster, Role::Guest},
    {proto::Request::kActOnJobs, Role::User},
    {proto::Request::kReadScript, Role::User},
    {proto::Request::kWait, Role::Guest},
    {proto::Request::kExplain, Role::Guest},
    {proto::Request::kListAccounts, Role::Guest},
    {proto::Request::kAttend, Role::User},
    {proto::Request::kManageHosts, Role::Owner},
    {proto::Request::kUpdateNodes, Role::Admin, true},
    {proto::Request::kUpdatePartition, Role::Admin},
    {proto::Request::kReconfigure, Role::Admin},
    {proto::Request::kChangeAccounts, Role::User},
    {proto::Request::kListShares, Role::Guest},
    {proto::Request::kSumUsage, Role::Guest},
    {proto::Request::kUpdateReservation, Role::Operator},
    {proto::Request::kListConduct, Role::Guest},
    {proto::Request::kChangeAccess, Role::Admin},
});

constexpr bool may_send(Role role, proto::Request::KindCase request) {
    const auto* const row = std::ranges::find(permissions, request, &Permission::request);
    return row != permissions.end() && (role >= row->least || (role == Role::Guest && row->is_also_for_guests));
}

}  // namespace berth
