/// Who may charge what: accounts, users, the associations between them, and qualities of service.
/// Names of accounts and QOS are in lower case. Lists of names ascend.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/time.h"
#include "model/limits.h"
#include "model/policy.h"

namespace berth {

struct Account {
    std::string name;
    std::string parent;  // Empty for "root" alone.
    std::string description;
    std::string organization;
    std::vector<std::string> coordinators;  // Of it and of the accounts beneath it.

    bool operator==(const Account&) const = default;
};

/// The numbers are stored.
enum class AdminLevel : std::uint8_t { None = 0, Operator = 1, Administrator = 2 };

struct User {
    std::string name;
    std::string default_account;
    AdminLevel admin_level = AdminLevel::None;

    bool operator==(const User&) const = default;
};

/// Fairshare=parent, as Slurm dumps it.
inline constexpr std::uint32_t shares_of_parent = 0x7fffffff;

/// A user's membership of an account or, without a user, the account's own place in the tree. That of
/// "root" has the cluster's own settings. What is unset or empty here is the parent's.
struct Association {
    std::uint32_t id = 0;  // The controller gives it, and never gives one twice.
    std::string account;
    std::string user;
    std::string partition;  // If it has one, it is the user's association in that partition alone.
    std::uint32_t shares = 1;
    std::optional<std::uint32_t> priority;
    /// Plain names take the place of the parent's list. "+NAME" and "-NAME" change it.
    std::vector<std::string> qos;
    std::string default_qos;
    Limits limits;

    bool operator==(const Association&) const = default;
};

/// The numbers are stored.
enum class QosFlag : std::uint8_t {
    DenyOnLimit = 0,
    NoDecay = 1,
    NoReserve = 2,
    OverPartQos = 3,
    PartitionMaxNodes = 4,
    PartitionMinNodes = 5,
    PartitionTimeLimit = 6,
    RequiresReservation = 7,
    UsageFactorSafe = 8,
};

struct Qos {
    std::uint32_t id = 0;  // As an association's.
    std::string name;
    std::string description;
    std::uint32_t priority = 0;
    std::vector<QosFlag> flags;  // Ascending.
    double usage_factor = 1;
    std::optional<double> limit_factor;  // Scales the association's GrpTRES, MaxTRES and MaxTRESPerNode.
    std::vector<std::string> preempts;
    std::optional<PreemptMode> preempt_mode;  // Unset, it is the cluster's.
    std::optional<Duration> preempt_exempt_time;
    Duration grace_time{};
    Limits limits;

    bool has(QosFlag flag) const;
    bool operator==(const Qos&) const = default;
};

/// Some of each, or all.
struct AccountTree {
    std::vector<Account> accounts;
    std::vector<User> users;
    std::vector<Association> associations;
    std::vector<Qos> qos;

    bool empty() const { return accounts.empty() && users.empty() && associations.empty() && qos.empty(); }
    bool operator==(const AccountTree&) const = default;
};

/// Records as they were, and as they are to be. One that is only in `before` is deleted.
struct AccountChange {
    AccountTree before;
    AccountTree after;

    bool empty() const { return before.empty() && after.empty(); }
};

/// What sacctmgr is told.
struct AccountListing {
    AccountTree tree;
    std::string cluster;
    std::vector<std::string> tres;  // Those that a limit may name, as in Quantities.
    std::vector<std::string> partitions;
    bool enforces_limits = false;
};

}  // namespace berth
