/// Which records a command of sacctmgr is about: its conditions, and what passes them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cli/keywords.h"
#include "model/directory.h"

namespace berth::cli::sacctmgr {

/// The accounts, and what else the controller lists with them.
struct Ledger : Directory {
    std::string cluster;
    std::vector<std::string> tres;
    std::vector<std::string> partitions;
    bool enforces_limits = false;

    explicit Ledger(const AccountListing& listing);
};

enum class Entity : std::uint8_t { Account, User, Association, Qos, Cluster, Coordinator, Tres };

/// Unset, it lets everything through.
using Condition = std::optional<std::vector<std::string>>;

bool passes(const Condition& condition, std::string_view value);

struct Query {
    Entity entity = Entity::Account;
    std::string format;
    bool with_associations = false;
    bool with_coordinators = false;
    bool with_subaccounts = false;
    bool as_tree = false;
    bool only_defaults = false;
    bool own_limits = false;  // Not those that are inherited.
    bool raw_qos = false;

    Condition accounts;
    Condition users;
    Condition clusters;
    Condition qos;
    Condition ids;
    Condition parents;
    Condition partitions;
    Condition default_accounts;
    Condition default_qos;
    Condition admin_levels;
    Condition descriptions;
    Condition organizations;
    Condition types;  // Of resources, as are `names`.
    Condition names;

    bool has_conditions() const;
    /// Whether it picks among a user's or an account's associations.
    bool names_associations() const;

    bool takes(const Account& account) const;
    bool takes(const User& user) const;
    bool takes(const Qos& each) const;
    bool takes(const Association& association, const Ledger& ledger) const;
};

/// `words` follow the entity's name. An error holds whole lines.
Result<Query> read_query(Entity entity, Words words);

/// In the order of their keys. For users, only users' are chosen, and for accounts or the cluster only their own.
std::vector<const Association*> chosen_associations(const Query& query, const Ledger& ledger);

}  // namespace berth::cli::sacctmgr
