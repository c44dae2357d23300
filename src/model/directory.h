/// All of a cluster's accounts, users, associations and QOS, found by name. A command changes a copy,
/// and sends the controller the difference.
#pragma once

#include <compare>
#include <map>
#include <string>
#include <vector>

#include "base/result.h"
#include "model/accounts.h"

namespace berth {

inline constexpr std::size_t max_associations = 1'000'000;
inline constexpr std::size_t max_account_depth = 64;

/// An account's own association comes just before those of its users.
struct AssociationKey {
    std::string account;
    std::string user;
    std::string partition;

    auto operator<=>(const AssociationKey&) const = default;
};

inline AssociationKey key_of(const Association& each) { return {each.account, each.user, each.partition}; }

/// "account physics", "user alice in physics", "user alice in physics on partition gpu".
std::string describe(const AssociationKey& key);

struct Directory {
    std::map<std::string, Account> accounts;
    std::map<std::string, User> users;
    std::map<AssociationKey, Association> associations;
    std::map<std::string, Qos> qos;

    Directory() = default;
    explicit Directory(const AccountTree& tree) { apply({.after = tree}); }

    /// What a new cluster has: the account and the user "root", and the QOS "normal".
    static Directory foundation();

    AccountTree to_tree() const;
    /// A record that stays keeps its address.
    void apply(const AccountChange& change);

    /// Null if there is none, as for all that follow.
    const Association* find(const AssociationKey& key) const;
    const Qos* find_qos(const std::string& name) const;
    /// The one that a job is charged to: that for its partition, or else the user's plain one.
    const Association* charged(const std::string& account, const std::string& user, const std::string& partition) const;
    const Association* parent_of(const Association& association) const;

    /// With what it inherits filled in, and so with plain names of QOS.
    Association effective(const Association& association) const;

    /// Whether `account` is `ancestor`, or beneath it.
    bool is_within(const std::string& account, const std::string& ancestor) const;
    bool coordinates(const std::string& user, const std::string& account) const;

    /// The first thing that is wrong, such as a name that leads nowhere. The rest of this class may
    /// be used on one that fails, but tells of it only as far as it makes sense.
    Result<> check() const;
};

/// Only the records that differ.
AccountChange difference(const Directory& before, const Directory& after);

}  // namespace berth
