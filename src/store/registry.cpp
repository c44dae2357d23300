#include "store/registry.h"

#include <fmt/core.h>

#include "store/schema.h"

namespace berth {
namespace {

/// How long a row outlasts its expiry, for clocks that are behind and so that a refusal can give its true reason.
constexpr Duration afterlife = std::chrono::days{7};

}  // namespace

Result<Registry> Registry::open(const std::string& folder) { return Registry{BERTH_TRY(open_store(folder))}; }

Result<Registry::Members> Registry::members(Time now) {
    return change([&](Members& all) -> Result<> {
        BERTH_TRY(database_.run("DELETE FROM members WHERE is_revoked AND expires < ?", {now - afterlife}));
        return collect(all, "SELECT * FROM members", {});
    });
}

Result<Registry::Members> Registry::enrol(const std::string& host, Clearance clearance, Time expires) {
    return change([&](Members& changed) { return add_member(changed, host, clearance, expires); });
}

Result<Registry::Members> Registry::extend(MemberId member, Time expires) {
    return change([&](Members& changed) {
        return collect(changed,
                       "UPDATE members SET expires = max(expires, ?) WHERE id = ? AND NOT is_revoked RETURNING *",
                       {expires, member});
    });
}

Result<Registry::Members> Registry::revoke(std::span<const std::string> hosts) {
    return change([&](Members& changed) -> Result<> {
        for (const std::string& host : hosts) {
            const bool was_invited =
                BERTH_TRY(database_.number("DELETE FROM invitations WHERE host = ? RETURNING 1", {host})).has_value();
            if (!was_invited && !BERTH_TRY(database_.number("SELECT 1 FROM members WHERE host = ?", {host})))
                return fail(fmt::format("{} has neither joined nor been invited; `berth hosts` lists the hosts", host));
            BERTH_TRY(revoke_member(changed, host));
        }
        return {};
    });
}

Result<> Registry::invite(Time now, std::span<const Invitation> invitations) {
    return database_.transact([&]() -> Result<> {
        BERTH_TRY(database_.run("DELETE FROM invitations WHERE expires < ?", {now - afterlife}));
        for (const auto& [digest, host, clearance, expires] : invitations)
            BERTH_TRY(
                database_.run("INSERT INTO invitations VALUES (?, ?, ?, ?, 0)", {digest, host, clearance, expires}));
        return {};
    });
}

Result<Registry::Members> Registry::redeem(Time now, const std::string& digest, const std::string& host, Time expires) {
    std::optional<Clearance> clearance;
    BERTH_TRY(database_.each("SELECT clearance, expires, is_used FROM invitations WHERE digest = ? AND host = ?",
                             {digest, host}, [&](const Row& row) -> Result<> {
                                 if (row.number(2) != 0) return fail("the token has been used");
                                 if (Time{Duration{row.number(1)}} <= now) return fail("the token has expired");
                                 clearance = row.number<Clearance>(0);
                                 return {};
                             }));
    if (!clearance) return fail("the token is not one that this cluster has given for this host");
    return change([&](Members& changed) -> Result<> {
        BERTH_TRY(database_.run("UPDATE invitations SET is_used = 1 WHERE digest = ?", {digest}));
        return add_member(changed, host, *clearance, expires);
    });
}

Result<Registry::Members> Registry::change(const std::function<Result<>(Members&)>& write) {
    Members changed;
    BERTH_TRY(database_.transact([&] { return write(changed); }));
    return changed;
}

Result<> Registry::collect(Members& members, Sql sql, Parameters parameters) {
    return database_.each(sql, parameters, [&](const Row& row) -> Result<> {
        members.push_back({{std::string{row.bytes(1)}, row.number<Clearance>(2), row.number<MemberId>(0),
                            Time{Duration{row.number(3)}}},
                           row.number(4) != 0});
        return {};
    });
}

Result<> Registry::revoke_member(Members& changed, const std::string& host) {
    return collect(changed, "UPDATE members SET is_revoked = 1 WHERE host = ? AND NOT is_revoked RETURNING *", {host});
}

// The number is random, so that a store that is put back from a copy does not give one out again.
Result<> Registry::add_member(Members& changed, const std::string& host, Clearance clearance, Time expires) {
    BERTH_TRY(revoke_member(changed, host));
    return collect(changed, "INSERT INTO members VALUES (random() & 0x7fffffffffffffff, ?, ?, ?, 0) RETURNING *",
                   {host, clearance, expires});
}

}  // namespace berth
