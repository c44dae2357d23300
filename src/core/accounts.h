/// The accounts, and who belongs to them.
#pragma once

#include <map>
#include <span>
#include <string>

#include "model/accounts.h"
#include "model/job.h"
#include "model/refusal.h"

namespace berth {

class Accounts {
public:
    /// What a new cluster has: the account and the user "root", and the QOS "normal".
    static AccountTree foundation();

    void merge(const AccountTree& additions);
    AccountTree all() const;

    /// Each gives what would be new, for `merge`.
    Verdict<AccountTree> plan_accounts(std::span<const Account> accounts) const;
    Verdict<AccountTree> plan_users(std::span<const std::string> users, std::span<const std::string> accounts,
                                    const std::string& default_account) const;

    /// Fills in a request's account and QOS. If `is_enforced`, they must be ones that the user has.
    Verdict<> charge(const Identity& user, bool is_enforced, JobRequest& request) const;

private:
    Association associate(const std::string& account, const std::string& user, const AccountTree& planned) const;
    std::vector<std::string> accounts_of(const std::string& user) const;
    Refusal unknown_account(const std::string& name) const;

    std::map<std::string, Account> accounts_;
    std::map<std::string, User> users_;
    std::map<std::pair<std::string, std::string>, Association> associations_;  // By user, then account.
    std::map<std::string, Qos> qos_;
    std::uint32_t last_association_ = 0;
};

}  // namespace berth
