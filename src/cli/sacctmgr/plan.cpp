#include "cli/sacctmgr/plan.h"

#include <algorithm>
#include <ranges>

#include <fmt/core.h>

#include "base/text.h"

namespace berth::cli::sacctmgr {
namespace {

using config::Edit;
using Text = std::string_view;

template <class Map>
std::vector<std::string> names_in(const Map& map) {
    const auto names = std::views::keys(map);
    return {names.begin(), names.end()};
}

/// Those that it names, whatever for.
std::vector<std::string> qos_named(Text key, const Edit& edit) {
    std::vector<std::string> names;
    if ((key != "QOS" && key != "DefaultQOS" && key != "Preempt") || edit.value == "-1") return names;
    for (const std::string& entry : split_list(to_lower(edit.value))) names.push_back(config::without_sign(entry));
    return names;
}

/// Tries the edit on a blank record, and gives it the usual spelling of its key.
template <class Record>
Result<> admit(Edit edit, const std::string& complaint, const Ledger& ledger, std::vector<Edit>& edits) {
    edit.key = config::find_setting<Record>(edit.key);
    Record blank;
    config::EditContext context{ledger.tres};
    if (const Result<> applied = config::apply_edit(blank, edit, context); !applied) {
        const Error& cause = applied.error();
        return fail(fmt::format("sacctmgr: error: Invalid value for {} ({})\n{}", edit.key, edit.value, complaint),
                    cause.hint.empty() ? cause.message : fmt::format("{}; {}", cause.message, cause.hint));
    }
    if (!context.skipped.empty())
        return fail("sacctmgr: error: " + context.skipped[0].message, context.skipped[0].hint);
    for (const std::string& name : qos_named(edit.key, edit)) {
        if (ledger.qos.contains(name)) continue;
        if (edit.key == "DefaultQOS")
            return fail(fmt::format("You gave a bad default qos '{}'.  Use 'list qos' to get complete list.", name));
        return fail(fmt::format("sacctmgr: error: You gave a bad qos '{}'. Valid QOS's are {}\n{}", name,
                                join(names_in(ledger.qos), ","), complaint),
                    fmt::format("`sacctmgr add qos {}` makes it", name));
    }
    edits.push_back(std::move(edit));
    return {};
}

template <class Record>
void apply_all(std::span<const Edit> edits, const Ledger& ledger, Record& record) {
    config::EditContext context{ledger.tres};
    for (const Edit& edit : edits) std::ignore = config::apply_edit(record, edit, context);  // `admit` has tried it.
}

}  // namespace

Result<> Settings::add(const std::string& word, Text advice) {
    const Edit edit = Edit::of_word(word);
    const std::string complaint = fmt::format(" Unknown option: {}{}{}", word, advice.empty() ? "" : "\n", advice);
    if (!word.contains('=')) return fail(complaint, "write Key=value");
    if (entity_ == Entity::Account && !config::find_setting<Account>(edit.key).empty())
        return admit<Account>(edit, complaint, ledger_, own_);
    if (entity_ == Entity::User && !config::find_setting<User>(edit.key).empty())
        return admit<User>(edit, complaint, ledger_, own_);
    const bool is_of_qos = !config::find_setting<Qos>(edit.key).empty();
    if (entity_ == Entity::Qos && is_of_qos) return admit<Qos>(edit, complaint, ledger_, own_);
    if (entity_ != Entity::Qos && !config::find_setting<Association>(edit.key).empty())
        return admit<Association>(edit, complaint, ledger_, of_association_);
    return fail(complaint, is_of_qos ? "a QOS has that setting" : "");
}

bool Settings::has_own(Text key) const { return std::ranges::find(own_, key, &Edit::key) != own_.end(); }

void Settings::apply_to(Account& account) const { apply_all(own_, ledger_, account); }
void Settings::apply_to(User& user) const { apply_all(own_, ledger_, user); }
void Settings::apply_to(Qos& qos) const { apply_all(own_, ledger_, qos); }
void Settings::apply_to(Association& association) const { apply_all(of_association_, ledger_, association); }

Result<> check_cluster(Text name, const Ledger& ledger) {
    if (equals_ignoring_case(name, ledger.cluster)) return {};
    return fail(
        fmt::format(" This cluster '{}' doesn't exist.\n        Contact your admin to add it to accounting.", name),
        "this cluster is " + ledger.cluster);
}

std::string account_hint(const std::string& name, const Ledger& ledger) {
    const std::string meant = suggest(name, names_in(ledger.accounts));
    return meant.empty() ? fmt::format("`sacctmgr add account {}` makes it", name) : meant;
}

std::string association_line(const Association& association, const Ledger& ledger, int account_width) {
    const std::string start = fmt::format("  C = {:<10} A = ", ledger.cluster);
    if (association.user.empty()) {
        const Association* const parent = ledger.parent_of(association);
        return start + association.account + (parent != nullptr ? " of " + parent->account : "") + '\n';
    }
    return fmt::format("{}{:<{}} U = {:<9}{}{}\n", start, association.account, account_width, association.user,
                       association.partition.empty() ? "" : " P = ", association.partition);
}

std::string name_lines(Text heading, std::span<const std::string> names) {
    return names.empty() ? "" : fmt::format("{}\n  {}\n", heading, join(names, "\n  "));
}

}  // namespace berth::cli::sacctmgr
