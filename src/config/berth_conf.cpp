#include "config/berth_conf.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "base/fd.h"
#include "base/text.h"
#include "config/account_file.h"
#include "config/nodes.h"
#include "config/portal_keys.h"
#include "config/transfer_nodes.h"
#include "config/values.h"
#include "model/discipline.h"
#include "syntax/duration.h"
#include "syntax/hostlist.h"
#include "syntax/memory.h"

namespace berth::config {
namespace {

constexpr std::size_t max_required_paths = 32;
constexpr std::size_t max_list_items = 1024;

struct OwnDraft : CheckedSite {
    std::string folder;
    Directory accounts = Directory::foundation();
    TransferNodes transfers;
    std::optional<std::uint32_t> depth;  // It overrides that of Policy, wherever it stands.
};

Outcome waive(Text text, OwnDraft& draft) {
    Judgement judgement;
    for (const std::string& name : split_list(text)) {
        bool is_used = false;
        for (Finding& finding : draft.report.findings) {
            if (finding.judgement.support != Support::Guard || !equals_ignoring_case(finding.key, name)) continue;
            finding.waived = is_used = true;
        }
        if (!is_used) judgement = {Support::NotNeeded, fmt::format("no key called {} stops the start", name)};
    }
    return judgement;
}

/// Each item once.
Outcome extend(std::vector<std::string>& list, Result<std::vector<std::string>> items,
               std::size_t most = max_list_items) {
    for (std::string& item : BERTH_TRY(std::move(items))) {
        if (std::ranges::count(list, item) == 0) list.push_back(std::move(item));
        if (list.size() > most) return fail(fmt::format("there may be {} at most", most));
    }
    return {};
}

Result<std::vector<std::string>> paths(Text text) {
    std::vector<std::string> items = split_list(text);
    for (const std::string& item : items) BERTH_TRY(require_absolute(item));
    return items;
}

Result<std::string> short_host_name(const std::string& name) {
    std::string host = up_to_dot(name);
    if (host != name && host.find_first_not_of("0123456789") == host.npos)
        return fail(fmt::format("{} is not a host's name", name), "a host goes by its name, up to the first dot");
    BERTH_TRY(check_node_name(host));
    return host;
}

/// The name of one of `site`'s nodes is kept whole.
Result<std::vector<std::string>> hosts(Text text, const Site* site = nullptr) {
    std::vector<std::string> names = BERTH_TRY(expand_hostlist(text));
    for (std::string& name : names) {
        if (site == nullptr || !site->find_node(name)) name = BERTH_TRY(short_host_name(name));
    }
    return names;
}

Result<Duration> time_from(Duration least, Text text) {
    const Duration time = BERTH_TRY(parse_duration(text));
    if (time >= least && time <= std::chrono::days{3650}) return time;
    return fail(fmt::format("\"{}\" is not a time from {} ({}) to 3650 days (3650-0)", text,
                            counted(least.count(), "second"), format_duration(least)));
}

/// As slurmdbd.conf has it, where a bare number is months. So that nobody's "90" loses jobs, a unit is needed.
Result<Duration> age(Text text) {
    const std::size_t digits = std::min(text.size(), text.find_first_not_of("0123456789"));
    const std::int64_t count = parse_number<std::uint16_t>(text.substr(0, digits)).value_or(0);
    const std::string unit = to_lower(text.substr(digits));
    for (const auto& [name, length] : {std::pair<Text, Duration>{"hours", 1h}, {"days", 24h}, {"months", 31 * 24h}}) {
        if (count > 0 && (unit == name || unit == name.substr(0, name.size() - 1))) return count * length;
    }
    return fail(fmt::format("\"{}\" is not an age such as 12hours, 90days or 24months", text));
}

Result<double> cores(Text text) {
    if (const double count = parse_number<double>(text).value_or(0); count >= 0.01 && count <= max_node_cpus)
        return count;
    return fail(fmt::format("\"{}\" is not a number of cores, such as 1 or 0.5", text));
}

Result<Mebibytes> some_memory(Text text) {
    const Mebibytes size = BERTH_TRY(parse_memory(text));
    if (size == Mebibytes{}) return fail("it must be above zero");
    return size;
}

Result<std::uint32_t> strikes(Text text) {
    const std::uint32_t count = BERTH_TRY(number(text, 0, 10));
    if (count == 1) return fail("the first strike is a warning; give 2 or more, or 0 to leave revoking to the admins");
    return count;
}

Result<GuardMode> guard_mode(Text text) { return static_cast<GuardMode>(BERTH_TRY(choice(text, "off|watch|enforce"))); }

Result<std::string> one_name(Text text) {
    if (!text.empty() && !text.contains(',') && !text.contains(' ')) return std::string{text};
    return fail(fmt::format("\"{}\" is not one name", text));
}

Result<std::string> file_name(Text text) {
    if (text.ends_with('/')) return fail(fmt::format("\"{}\" is a folder, and not a file", text));
    return std::string{text};
}

Outcome read_accounts(Text text, OwnDraft& draft) {
    const std::string path = (text.starts_with('/') ? "" : draft.folder).append(text);
    const std::string dump = BERTH_TRY(read_file(path, max_dump_bytes));
    const std::vector<std::string> tres = draft.site.tracked_tres();
    for (std::string& warning : BERTH_TRY(load_dump({.text = dump, .name = path, .tres = tres}, draft.accounts)))
        draft.report.remarks.push_back(std::move(warning));
    BERTH_TRY(draft.accounts.check());
    draft.site.first_accounts = draft.accounts.to_tree();
    return {};
}

Outcome read_policy(Text text, OwnDraft& draft) {
    const auto discipline = static_cast<Discipline>(BERTH_TRY(choice(text, "fcfs|easy|backfill|responsive")));
    set_discipline(draft.site, discipline);
    return {};
}

constexpr auto berth_keys = std::to_array<Key<OwnDraft>>({
    {"Policy", read_policy},
    {"ReservationDepth", [](Text v, OwnDraft& d) { return set(d.depth, number(v, 1, 10'000)); }},
    {"PriorityWeightQuickness", [](Text v, OwnDraft& d) { return set(d.site.quickness_weight, number(v, 1)); }},
    {"RequiredPaths",
     [](Text v, OwnDraft& d) { return extend(d.site.rules.required_paths, paths(v), max_required_paths); }},
    {"CertificateLifetime",
     [](Text v, OwnDraft& d) { return set(d.headquarters.certificate_lifetime, time_from(10s, v)); }},
    {"Store", [](Text v, OwnDraft& d) { return set(d.headquarters.store_url, parse_store_url(v)); }},
    {"PurgeJobAfter", [](Text v, OwnDraft& d) { return set(d.site.purge_after, age(v)); }},
    {"ArchiveDir", [](Text v, OwnDraft& d) { return set(d.site.archive_folder, require_absolute(v)); }},
    {"Accounts", read_accounts},
    {"DefaultAccount", [](Text v, OwnDraft& d) { return set(d.site.default_account, verbatim(to_lower(v))); }},
    {"Waive", waive},
    {"StatusFile", [](Text v, OwnDraft& d) { return set(d.site.status_file, file_name(v)); }},
    {"AdminGroup", [](Text v, OwnDraft& d) { return set(d.site.admin_group, one_name(v)); }},

    {"LoginNodes", [](Text v, OwnDraft& d) { return extend(d.site.login_hosts, hosts(v)); }},
    {"TransferNodes", [](Text v, OwnDraft& d) { return extend(d.transfers.names, hosts(v, &d.site)); }},
    {"TransfersPerNode", [](Text v, OwnDraft& d) { return set(d.transfers.transfers_per_node, number(v, 1, 1000)); }},
    {"TransferPartition", [](Text v, OwnDraft& d) { return set(d.transfers.partition, one_name(v)); }},

    {"Guard", [](Text v, OwnDraft& d) { return set(d.site.guard.mode, guard_mode(v)); }},
    {"GuardCpus", [](Text v, OwnDraft& d) { return set(d.site.guard.cpus, cores(v)); }},
    {"GuardMemory", [](Text v, OwnDraft& d) { return set(d.site.guard.memory, some_memory(v)); }},
    {"GuardWindow", [](Text v, OwnDraft& d) { return set(d.site.guard.window, time_from(1s, v)); }},
    {"GuardReserve", [](Text v, OwnDraft& d) { return set(d.site.guard.reserve, parse_memory(v)); }},
    {"GuardStrikes", [](Text v, OwnDraft& d) { return set(d.site.guard.strikes, strikes(v)); }},
    {"GuardOffenceLifetime", [](Text v, OwnDraft& d) { return set(d.site.guard.offence_lifetime, time_from(1s, v)); }},
    {"GuardExemptGroups", [](Text v, OwnDraft& d) { return extend(d.site.guard.exempt_groups, split_list(v)); }},
    {"GuardExemptPrograms", [](Text v, OwnDraft& d) { return extend(d.site.guard.exempt_programs, paths(v)); }},
    {"GuardMinUid", [](Text v, OwnDraft& d) { return set(d.site.guard.min_uid, number(v, 1)); }},
});

Result<> read_line(const Line& line, OwnDraft& draft) {
    if (equals_ignoring_case(line.front().key, "App")) return read_app(line, draft.folder, draft.site, draft.report);
    // A pair at a time, so that lists add up.
    for (const Pair& pair : line) {
        BERTH_TRY(starts_with_ignoring_case(pair.key, "Portal")
                      ? read_portal_key(pair, draft.folder, draft.site.portal, draft.report)
                      : read_pairs({&pair, 1}, berth_keys, "berth.conf", draft, draft.report));
    }
    return {};
}

Result<> settle_transfers(OwnDraft& draft) {
    if (draft.transfers.names.empty()) return {};
    const Result<> added = add_transfer_nodes(draft.transfers, draft.site);
    return added ? added : fail_at({"TransferNodes", "", draft.report.place_of("TransferNodes")}, added.error());
}

Result<> check_guard(const OwnDraft& draft) {
    const Site& site = draft.site;
    if (site.guard.mode == GuardMode::Off || !site.login_hosts.empty() || !site.transfer_partition.empty()) return {};
    return fail_at({"Guard", "", draft.report.place_of("Guard")},
                   {"there is no host to guard", "name them with LoginNodes or TransferNodes"});
}

/// So that a setting does not seem to be in force when what it tunes is off.
void remark_on_idle_keys(OwnDraft& draft) {
    const auto& findings = draft.report.findings;
    for (const auto& [stem, main_key] :
         {std::pair<Text, Text>{"Guard", "Guard"}, {"Transfer", "TransferNodes"}, {"Archive", "PurgeJobAfter"}}) {
        const auto idle =
            std::ranges::find_if(findings, [&](const Finding& each) { return each.key.starts_with(stem); });
        if (idle == findings.end() || std::ranges::count(findings, main_key, &Finding::key) > 0) continue;
        draft.report.remarks.push_back(fmt::format("{}: {} does nothing without {}", idle->place, idle->key, main_key));
    }
}

}  // namespace

Result<CheckedSite> read_berth_conf(std::span<const Line> lines, const std::string& folder, CheckedSite checked) {
    OwnDraft draft{std::move(checked), folder};
    for (const Line& line : lines) BERTH_TRY(read_line(line, draft));
    BERTH_TRY(check_portal(draft.site.portal, draft.report));
    BERTH_TRY(settle_transfers(draft));
    BERTH_TRY(check_guard(draft));
    remark_on_idle_keys(draft);
    draft.site.reservation_depth = draft.depth.value_or(draft.site.reservation_depth);
    const Site& site = draft.site;
    if (site.quickness_weight > 0 && !(site.responsive && site.priority.multifactor)) {
        draft.report.remarks.push_back(
            fmt::format("{}: PriorityWeightQuickness does nothing without Policy=responsive and priority/multifactor",
                        draft.report.place_of("PriorityWeightQuickness")));
    }
    if (!site.default_account.empty() && !site.first_accounts.empty() &&
        !draft.accounts.accounts.contains(site.default_account)) {
        draft.report.remarks.push_back(fmt::format("{}: DefaultAccount: the file of Accounts lacks {}",
                                                   draft.report.place_of("DefaultAccount"), site.default_account));
    }
    return draft;
}

}  // namespace berth::config
