/// Who may send which request. One that is not listed is refused to all.
#pragma once

#include <algorithm>
#include <array>

#include "proto/client.pb.h"

namespace berth {

enum class Role : std::uint8_t { User, Admin };

struct Permission {
    proto::Request::KindCase request;
    Role least;
};

/// A user's request about a job is also checked against the job's owner.
inline constexpr auto permissions = std::to_array<Permission>({
    {proto::Request::kPing, Role::User},
    {proto::Request::kSubmit, Role::User},
    {proto::Request::kListJobs, Role::User},
    {proto::Request::kListHistory, Role::User},
    {proto::Request::kDescribeCluster, Role::User},
    {proto::Request::kActOnJobs, Role::User},
    {proto::Request::kReadScript, Role::User},
    {proto::Request::kWait, Role::User},
    {proto::Request::kExplain, Role::User},
    {proto::Request::kListAccounts, Role::User},
    {proto::Request::kUpdateNodes, Role::Admin},
    {proto::Request::kUpdatePartition, Role::Admin},
    {proto::Request::kReconfigure, Role::Admin},
    {proto::Request::kAddAccounts, Role::Admin},
    {proto::Request::kAddUsers, Role::Admin},
});

constexpr bool may_send(Role role, proto::Request::KindCase request) {
    const auto* const row = std::ranges::find(permissions, request, &Permission::request);
    return row != permissions.end() && role >= row->least;
}

}  // namespace berth
