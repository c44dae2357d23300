/// Who may charge what: accounts, users, the associations between them, and qualities of service.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace berth {

struct Account {
    std::string name;
    std::string parent;  // Empty for "root" alone.
    std::string description;
    std::string organization;

    bool operator==(const Account&) const = default;
};

struct User {
    std::string name;
    std::string default_account;

    bool operator==(const User&) const = default;
};

/// A user's membership of an account or, without a user, the account's own place in the tree.
struct Association {
    std::uint32_t id = 0;
    std::string account;
    std::string user;
    std::vector<std::string> qos;

    bool operator==(const Association&) const = default;
};

struct Qos {
    std::uint32_t id = 0;
    std::string name;

    bool operator==(const Qos&) const = default;
};

/// All of them, as sacctmgr shows them.
struct AccountTree {
    std::string cluster;
    std::vector<Account> accounts;
    std::vector<User> users;
    std::vector<Association> associations;
    std::vector<Qos> qos;

    bool empty() const { return accounts.empty() && users.empty() && associations.empty() && qos.empty(); }
};

}  // namespace berth
