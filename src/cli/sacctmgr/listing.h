/// `sacctmgr show`: the words and the accounts in, a table out.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cli/table/ruled.h"
#include "cli/terminal.h"
#include "model/accounts.h"

namespace berth::cli::sacctmgr {

enum class Entity : std::uint8_t { Account, User, Association, Qos, Cluster };

/// Unset, it lets everything through.
using Condition = std::optional<std::vector<std::string>>;

struct Query {
    Entity entity = Entity::Account;
    std::string format;
    bool with_associations = false;
    bool with_coordinators = false;
    bool with_subaccounts = false;
    bool as_tree = false;
    bool only_defaults = false;

    Condition accounts;
    Condition users;
    Condition clusters;
    Condition qos;
    Condition ids;
    Condition parents;
    Condition partitions;
    Condition default_accounts;
    Condition descriptions;
    Condition organizations;
};

/// `words` follow the entity's name. An error holds whole lines.
Result<Query> read_query(Entity entity, Words words);

Result<std::string> render(const Query& query, const AccountTree& tree, std::string_view controller_host,
                           const RuledStyle& style);

}  // namespace berth::cli::sacctmgr
