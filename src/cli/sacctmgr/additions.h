/// `sacctmgr add`: what its words ask for, and what it says of the result.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/sacctmgr/listing.h"

namespace berth::cli::sacctmgr {

struct Additions {
    Entity entity = Entity::Account;  // Or User.
    std::vector<std::string> names;
    std::vector<std::string> clusters;

    std::string parent;
    std::string description;
    std::string organization;

    std::vector<std::string> accounts;
    std::string default_account;
};

/// `words` follow the entity's name. An error holds whole lines.
Result<Additions> read_additions(Entity entity, Words words);

/// Slurm's complaint if they name a cluster or an account that `tree` lacks.
Result<> check_names(const Additions& additions, const AccountTree& tree);

/// Slurm's account of what is `added` to what was there `before`.
std::string describe(const Additions& additions, const AccountTree& before, const AccountTree& added);

}  // namespace berth::cli::sacctmgr
