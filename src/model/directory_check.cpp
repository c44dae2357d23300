/// What must hold of a directory, whoever changed it.

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "base/text.h"
#include "model/directory.h"

namespace berth {
namespace {

constexpr std::size_t max_name_bytes = 255;
constexpr std::size_t max_text_bytes = 4096;
constexpr std::size_t max_limits = 256;
constexpr double max_factor = 1e9;

Result<> check_name(std::string_view name, std::string_view kind, bool is_lower_case) {
    const bool is_plain = printable(name) == name && name.find_first_of(" ,|=:\"'") == std::string_view::npos &&
                          !name.starts_with('+') && !name.starts_with('-');
    if (!name.empty() && name.size() <= max_name_bytes && is_plain && (!is_lower_case || to_lower(name) == name))
        return {};
    return fail(fmt::format(
        "\"{}\": the name of {} is 1 to {} bytes{}, without spaces, quotes, any of , | = : or a sign in front",
        printable(name.substr(0, max_name_bytes)), kind, max_name_bytes, is_lower_case ? " in lower case" : ""));
}

/// It must fit on one line of a dump.
Result<> check_text(std::string_view text, std::string_view owner) {
    if (text.size() <= max_text_bytes && printable(text) == text) return {};
    return fail(fmt::format("a description or organization of {} is over {} bytes, or has control characters", owner,
                            max_text_bytes));
}

Result<> check_limits(const Limits& limits, LimitOwner owner, std::string_view name) {
    const auto is_sound = [&](const Limit& limit) {
        if (std::to_underlying(limit.kind) >= limit_kinds().size() || limit.value < 0) return false;
        const LimitInfo& info = info_of(limit.kind);
        return info.takes_tres() != (limit.tres == tres_jobs) && limit.tres.size() <= max_name_bytes &&
               (owner == LimitOwner::Qos || !info.association_name.empty());
    };
    const auto is_out_of_order = [](const Limit& a, const Limit& b) {
        return std::tie(a.kind, a.tres) >= std::tie(b.kind, b.tres);
    };
    if (limits.size() <= max_limits && std::ranges::all_of(limits, is_sound) &&
        std::ranges::adjacent_find(limits, is_out_of_order) == limits.end()) {
        return {};
    }
    return fail(fmt::format("{} has a limit that it cannot have", name));
}

Result<> check_account(const Directory& directory, const Account& account) {
    BERTH_TRY(check_name(account.name, "an account", true));
    BERTH_TRY(check_text(account.description, account.name));
    BERTH_TRY(check_text(account.organization, account.name));
    if (account.name == "root" && !account.parent.empty()) return fail("the account root can have no parent");
    if (account.name != "root" && !directory.accounts.contains(account.parent))
        return fail(fmt::format("account {} needs its parent, \"{}\"", account.name, printable(account.parent)));
    if (!directory.is_within(account.name, "root")) {
        return fail(
            fmt::format("account {} would be beneath itself, or over {} deep", account.name, max_account_depth));
    }
    if (directory.find({account.name}) == nullptr)
        return fail(fmt::format("account {} has no association of its own", account.name));
    for (const std::string& user : account.coordinators) {
        if (!directory.users.contains(user))
            return fail(fmt::format("the coordinator \"{}\" of {} is no user", printable(user), account.name));
    }
    return {};
}

Result<> check_association(const Directory& directory, const Association& association) {
    const std::string name = printable(describe(key_of(association)));
    if (!directory.accounts.contains(association.account)) return fail(name + ": there is no such account");
    if (!association.user.empty() && !directory.users.contains(association.user))
        return fail(name + ": there is no such user");
    if (!association.partition.empty()) {
        if (association.user.empty()) return fail(name + ": only a user's association can be for one partition");
        BERTH_TRY(check_name(association.partition, "a partition", false));
    }
    if (association.shares > shares_of_parent || (association.shares == shares_of_parent && name == "account root"))
        return fail(name + " cannot have those shares");
    BERTH_TRY(check_limits(association.limits, LimitOwner::Association, name));
    for (const std::string& entry : association.qos) {
        const std::string qos = entry.substr(entry.starts_with('+') || entry.starts_with('-') ? 1 : 0);
        if (!directory.qos.contains(qos)) return fail(fmt::format("{}: there is no QOS \"{}\"", name, printable(qos)));
    }
    return {};
}

Result<> check_default_qos(const Directory& directory, const Association& association) {
    const Association whole = directory.effective(association);
    if (whole.default_qos.empty() || std::ranges::count(whole.qos, whole.default_qos) > 0) return {};
    return fail(fmt::format("{} would have the default QOS \"{}\", which it may not use", describe(key_of(association)),
                            printable(whole.default_qos)));
}

/// Two that could preempt each other would never finish a job.
bool leads_to(const Directory& directory, const Qos& from, const std::string& target, std::set<std::string>& seen) {
    return std::ranges::any_of(from.preempts, [&](const std::string& name) {
        const Qos* const next = directory.find_qos(name);
        return name == target ||
               (next != nullptr && seen.insert(name).second && leads_to(directory, *next, target, seen));
    });
}

Result<> check_qos(const Directory& directory, const Qos& qos) {
    BERTH_TRY(check_name(qos.name, "a QOS", true));
    const std::string name = "QOS " + qos.name;
    BERTH_TRY(check_text(qos.description, name));
    BERTH_TRY(check_limits(qos.limits, LimitOwner::Qos, name));
    for (const double factor : {qos.usage_factor, qos.limit_factor.value_or(1)}) {
        if (!(factor >= 0) || factor > max_factor) return fail(name + ": a factor is from 0 to 1000000000");
    }
    for (const Duration time : {qos.grace_time, qos.preempt_exempt_time.value_or(0s)}) {
        if (time < 0s || time > unlimited) return fail(name + ": a time is out of range");
    }
    for (const std::string& other : qos.preempts) {
        if (!directory.qos.contains(other))
            return fail(fmt::format("{} cannot preempt \"{}\": there is no such QOS", name, printable(other)));
    }
    if (std::set<std::string> seen; leads_to(directory, qos, qos.name, seen))
        return fail(name + " would be preempted by a QOS that it preempts");
    return {};
}

}  // namespace

Result<> Directory::check() const {
    constexpr std::size_t max_qos = 10'000;
    if (associations.size() > max_associations || qos.size() > max_qos)
        return fail(fmt::format("a cluster may have {} associations and {} QOS at most", max_associations, max_qos));
    if (!accounts.contains("root")) return fail("the account root cannot be deleted");
    if (!users.contains("root") || users.at("root").admin_level != AdminLevel::Administrator)
        return fail("the user root stays, and is always an administrator");
    for (const auto& [name, each] : accounts) BERTH_TRY(check_account(*this, each));
    for (const auto& [name, each] : qos) BERTH_TRY(check_qos(*this, each));
    for (const auto& [name, user] : users) {
        BERTH_TRY(check_name(name, "a user", false));
        const auto first = associations.lower_bound({user.default_account, name});
        if (first == associations.end() || first->first.account != user.default_account || first->first.user != name) {
            return fail(fmt::format("user {} would not be in their default account, \"{}\"", name,
                                    printable(user.default_account)));
        }
    }
    for (const auto& [key, each] : associations) BERTH_TRY(check_association(*this, each));
    const auto has_default = [](const auto& entry) { return !entry.second.default_qos.empty(); };
    if (std::ranges::none_of(associations, has_default)) return {};
    for (const auto& [key, each] : associations) BERTH_TRY(check_default_qos(*this, each));
    return {};
}

}  // namespace berth
