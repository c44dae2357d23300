#include "core/conduct.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/text.h"
#include "core/mail.h"
#include "core/privacy.h"
#include "model/conduct_text.h"

namespace berth {
namespace {

/// Beyond it, the oldest that is no strike makes room.
constexpr std::size_t most_offences = 20;
constexpr std::size_t max_accusation_bytes = 16 << 10;
constexpr std::size_t max_reason_bytes = 1024;

HostRole role_of(const State& state, const std::string& host) {
    const Site& site = state.site();
    const auto transfers = site.find_partition(site.transfer_partition);
    const auto takes_transfers = [&](NodeIndex node) {
        return std::ranges::binary_search(site[*transfers].nodes, node);
    };
    // The one host of an emulated cluster plays the transfer nodes, and is none of them.
    if (transfers && !host.empty() && std::ranges::any_of(state.hosts.at(host).nodes, takes_transfers))
        return HostRole::Transfer;
    const std::string& name = host.empty() ? state.installation.host : host;
    return std::ranges::count(site.login_hosts, name) > 0 ? HostRole::Login : HostRole::Compute;
}

/// Stores the record and tells the hosts. Compute hosts are many, and hear only of a change of access.
void publish(State& state, Uid uid, bool changes_access) {
    const auto conduct = state.conducts.find(uid);
    std::optional<Conduct>& stored = state.effects.changes.conducts[uid] = conduct->second;
    if (stored->is_clean()) {
        stored.reset();
        state.conducts.erase(conduct);
    }
    for (const auto& [name, host] : state.hosts) {
        if (host.agent && (changes_access || role_of(state, name) != HostRole::Compute)) send_roster(state, name);
    }
}

/// Whoever reads a roster drops what has expired since, so no host need be told.
void expire_offences(State& state) {
    for (auto& [uid, conduct] : state.conducts) {
        if (conduct.expire(state.now, state.site().guard))
            state.effects.changes.conducts[uid] = conduct.is_clean() ? std::nullopt : std::optional{conduct};
    }
    std::erase_if(state.conducts, [](const auto& entry) { return entry.second.is_clean(); });
}

Conduct& record_of(State& state, Uid uid, const std::string& user) {
    Conduct& conduct = state.conducts[uid];
    conduct.uid = uid;
    conduct.user = user;
    return conduct;
}

/// Only what a user starts after a warning counts against them again. The agent has judged by its own host.
bool earns_strike(const Conduct& conduct, const Offence& offence) {
    return offence.is_strike && offence.is_enforced && !conduct.revocation &&
           std::ranges::none_of(conduct.offences,
                                [&](const Offence& each) { return each.is_strike && each.time > offence.began; });
}

}  // namespace

void send_roster(State& state, const std::string& host) {
    const Site& site = state.site();
    Roster roster{role_of(state, host), site.guard, site.admin_group};
    for (const auto& [uid, conduct] : state.conducts) {
        if (roster.role != HostRole::Compute)
            roster.conducts.push_back(conduct);
        else if (conduct.revocation)
            roster.conducts.push_back({uid, conduct.user, {}, conduct.revocation});
    }
    encode(roster, *state.effects.send(*state.hosts.at(host).agent).mutable_roster());
}

void take_accusation(State& state, const std::string& host, const proto::Accusation& accusation) {
    state.effects.send(*state.hosts.at(host).agent).set_offence_stored(accusation.offence().id());
    const GuardRules& rules = state.site().guard;
    const Uid uid{accusation.uid()};
    if (role_of(state, host) == HostRole::Compute || uid == Uid::Root || accusation.uid() < rules.min_uid ||
        accusation.ByteSizeLong() > max_accusation_bytes)
        return;

    expire_offences(state);
    Conduct& conduct = record_of(state, uid, accusation.user());
    auto offence = decoded<Offence>(accusation.offence());
    if (std::ranges::count(conduct.offences, offence.id, &Offence::id) > 0) return;
    if (!host.empty()) offence.host = host;
    offence.time = std::clamp(offence.time, Time{}, state.now);
    offence.began = std::clamp(offence.began, Time{}, offence.time);
    offence.is_strike = earns_strike(conduct, offence);
    offence.is_read = !offence.is_enforced;
    if (conduct.offences.size() >= most_offences)
        conduct.offences.erase(std::ranges::min_element(conduct.offences, {}, &Offence::is_strike));
    conduct.offences.push_back(offence);

    const bool revokes = offence.is_strike && rules.strikes > 0 && conduct.strikes() >= rules.strikes;
    if (revokes) {
        conduct.revocation = {state.now, "",
                              fmt::format("their heavy work there was stopped {}", counted(conduct.strikes(), "time"))};
    }
    if (offence.is_enforced) {
        mail_user(state, conduct.user,
                  revokes ? "your access is revoked" : "your processes on " + offence.host + " were stopped",
                  describe_offence(offence) + describe_standing(conduct, rules));
    }
    publish(state, uid, revokes);
}

Verdict<> check_access(const State& state, Uid uid) {
    const auto conduct = state.conducts.find(uid);
    if (conduct == state.conducts.end() || !conduct->second.revocation) return {};
    return refuse(Denial::AccessDenied, std::string{trim(describe_revocation(conduct->second))});
}

Verdict<Roster> list_conduct(State& state, const Caller& caller, const proto::ListConduct& request) {
    std::optional<Uid> only;
    if (request.has_uid() || !sees_all(caller)) only = request.has_uid() ? Uid{request.uid()} : caller.uid;
    if (only != caller.uid && !sees_all(caller))
        return refuse(Denial::AccessDenied, "only an operator may see another user's record");

    expire_offences(state);
    Roster roster{.guard = state.site().guard};
    for (const auto& [uid, conduct] : state.conducts) {
        if (only.value_or(uid) == uid) roster.conducts.push_back(conduct);
    }
    if (const Conduct* const own = roster.find(caller.uid);
        own && !std::ranges::all_of(own->offences, &Offence::is_read)) {
        for (Offence& offence : state.conducts.at(caller.uid).offences) offence.is_read = true;
        publish(state, caller.uid, false);
    }
    return roster;
}

Verdict<> change_access(State& state, const Caller& caller, const proto::ChangeAccess& request) {
    const Uid uid{request.uid()};
    const std::string& user = request.user();
    if (user.size() + request.reason().size() > max_reason_bytes)
        return refuse(Denial::TooLarge, fmt::format("a reason may take {} bytes at most", max_reason_bytes));
    expire_offences(state);
    const auto known = state.conducts.find(uid);
    const bool is_revoked = known != state.conducts.end() && known->second.revocation;

    if (request.revokes()) {
        if (uid == Uid::Root || uid == state.installation.owner || uid == caller.uid)
            return refuse(Denial::Failed, fmt::format("nobody might be left to restore {}'s access", user));
        if (is_revoked) return refuse(Denial::Failed, fmt::format("{}'s access is revoked already", user));
        if (trim(request.reason()).empty()) return refuse(Denial::Failed, "say why, with --reason; the user is told");
        Conduct& conduct = record_of(state, uid, user);
        conduct.revocation = {state.now, caller.user, request.reason()};
        mail_user(state, user, "your access is revoked", describe_revocation(conduct));
    } else {
        if (!is_revoked && (known == state.conducts.end() || known->second.strikes() == 0))
            return refuse(Denial::Failed, fmt::format("{} has access, and no strikes", user));
        known->second.revocation.reset();
        for (Offence& offence : known->second.offences) offence.is_strike = false;
        if (is_revoked) mail_user(state, user, "your access is restored", "You may log in and submit jobs again.\n");
    }
    publish(state, uid, true);
    return {};
}

}  // namespace berth
