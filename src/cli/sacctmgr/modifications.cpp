/// `sacctmgr modify`.

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "base/text.h"
#include "cli/sacctmgr/plan.h"

namespace berth::cli::sacctmgr {
namespace {

using Names = std::vector<std::string>;
using Chosen = std::span<const Association* const>;

constexpr int account_width = 20;

struct Modification {
    Query query;
    Settings settings;
    bool clears_usage = false;
};

Result<Modification> read_modification(Entity entity, Words words, const Ledger& ledger) {
    Modification asked{.settings = Settings{entity, ledger}};
    Names conditions;
    bool is_setting = false;
    for (const std::string& word : words) {
        const auto [key, value] = Assignment{word};
        if (equals_ignoring_case(word, "set") || equals_ignoring_case(word, "where")) {
            is_setting = equals_ignoring_case(word, "set");
        } else if (!is_setting) {
            conditions.push_back(word);
        } else if (value && abbreviates(key, "RawUsage", 4)) {
            if (parse_number<double>(*value) != 0)
                return fail("sacctmgr: error: Raw usage can only be set to 0 (zero)");
            asked.clears_usage = true;
        } else {
            BERTH_TRY(asked.settings.add(word, " Use keyword 'where' to modify condition"));
        }
    }
    auto query = read_query(entity, conditions);
    if (!query) return fail(query.error().message + "\n Use keyword 'set' to modify value", query.error().hint);
    asked.query = std::move(*query);
    if (!asked.clears_usage && !asked.settings.has_own() && !asked.settings.has_of_association())
        return fail(" You didn't give me anything to set", "add `set Key=value`");
    return asked;
}

Names distinct(Chosen chosen, std::string Association::* part) {
    std::set<std::string> names;
    for (const Association* const association : chosen) names.insert(association->*part);
    return {names.begin(), names.end()};
}

Result<> modify_users(const Settings& settings, Chosen chosen, const Ledger& ledger, Plan& plan) {
    const Names names = distinct(chosen, &Association::user);
    std::string outsiders;
    for (const std::string& name : names) {
        User& user = plan.after.users[name];
        settings.apply_to(user);
        const auto next = ledger.associations.lower_bound({user.default_account, name});
        if (next == ledger.associations.end() || next->first.account != user.default_account ||
            next->first.user != name)
            outsiders += fmt::format("  U = {} C = {}\n", name, ledger.cluster);
    }
    plan.report += name_lines(" Modified users...", names);
    if (outsiders.empty() || !settings.has_own("DefaultAccount")) return {};
    const std::string account = settings.sample<User>().default_account;
    return fail(fmt::format(" Can't modify because these users aren't associated with new default account '{}'...\n{}",
                            account, outsiders.substr(0, outsiders.size() - 1)),
                fmt::format("`sacctmgr add user NAME account={}` comes first", account));
}

Result<> modify_accounts(const Settings& settings, Chosen chosen, const Ledger& ledger, Plan& plan) {
    const std::string parent = settings.sample<Account>().parent;
    if (settings.has_own("Parent") && !ledger.accounts.contains(parent))
        return fail(fmt::format(" Parent Account {} doesn't exist.", parent), account_hint(parent, ledger));
    const Names names = distinct(chosen, &Association::account);
    for (const std::string& name : names) settings.apply_to(plan.after.accounts[name]);
    if (settings.has_own("Description") || settings.has_own("Organization"))
        plan.report += name_lines(" Modified accounts...", names);
    return {};
}

/// Slurm also lists the users who inherit a change.
void modify_associations(const Modification& asked, Chosen chosen, const Ledger& ledger, Plan& plan) {
    const Entity entity = asked.query.entity;
    plan.report += entity == Entity::User      ? " Modified user associations...\n"
                   : entity == Entity::Account ? " Modified account associations...\n"
                                               : " Modified cluster defaults for associations...\n";
    for (const Association* const association : chosen) {
        asked.settings.apply_to(plan.after.associations[key_of(*association)]);
        plan.report += association_line(*association, ledger, account_width);
    }
    if (!chosen.front()->user.empty() || !asked.settings.has_of_association()) return;
    for (const auto& [key, association] : ledger.associations) {
        if (!key.user.empty() && ledger.effective(association) != plan.after.effective(association))
            plan.report += association_line(association, ledger, account_width);
    }
}

void modify_qos(const Modification& asked, Plan& plan) {
    Names names;
    for (auto& [name, qos] : plan.after.qos) {
        if (!asked.query.takes(qos)) continue;
        names.push_back(name);
        if (asked.clears_usage) plan.cleared_qos.push_back(qos.id);
        asked.settings.apply_to(qos);
    }
    plan.is_void = names.empty();
    if (asked.settings.has_own()) plan.report += name_lines(" Modified qos...", names);
}

Result<> modify_tree(const Modification& asked, const Ledger& ledger, Plan& plan) {
    const std::vector<const Association*> chosen = chosen_associations(asked.query, ledger);
    plan.is_void = chosen.empty();
    if (plan.is_void) return {};
    if (asked.settings.has_own()) {
        const auto modify = asked.query.entity == Entity::User ? modify_users : modify_accounts;
        BERTH_TRY(modify(asked.settings, chosen, ledger, plan));
    }
    if (asked.settings.has_of_association() || asked.settings.has_own("Parent"))
        modify_associations(asked, chosen, ledger, plan);
    for (const Association* const association : chosen) {
        if (asked.clears_usage) plan.cleared_associations.push_back(association->id);
    }
    return {};
}

}  // namespace

Result<Plan> plan_modification(Entity entity, Words words, const Ledger& ledger) {
    const Modification asked = BERTH_TRY(read_modification(entity, words, ledger));
    Plan plan{ledger};
    if (asked.clears_usage && !asked.query.clusters)
        plan.report = fmt::format("No cluster specified, resetting on local cluster {}\n", ledger.cluster);
    if (entity == Entity::Qos) {
        modify_qos(asked, plan);
    } else {
        BERTH_TRY(modify_tree(asked, ledger, plan));
    }
    if (plan.is_void || !passes(asked.query.clusters, ledger.cluster)) return void_plan(" Nothing modified\n");
    return plan;
}

}  // namespace berth::cli::sacctmgr
