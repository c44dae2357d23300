#include "store/registry.h"

#include <random>

#include <fmt/core.h>

namespace berth {
namespace {

/// How long a row outlasts its expiry, for clocks that are behind and so that a refusal can give its true reason.
constexpr Duration afterlife = std::chrono::days{7};

}  // namespace

Result<Registry> Registry::open(const StoreAddress& address) { return Registry{BERTH_TRY(open_store(address))}; }

Result<std::optional<std::string>> Registry::authority() {
    std::optional<std::string> pem;
    BERTH_TRY(database_->each("SELECT pem FROM authority", {}, [&](const Row& row) {
        pem = row.bytes(0);
        return Result<>{};
    }));
    return pem;
}

Result<> Registry::keep_authority(const std::string& pem) {
    return database_->transact(
        [&] { return database_->send("INSERT INTO authority VALUES (1, ?) ON CONFLICT DO NOTHING", {pem}); });
}

Result<Registry::Members> Registry::members(Time now) {
    return change([&](Members& all) -> Result<> {
        BERTH_TRY(database_->send("DELETE FROM members WHERE is_revoked = 1 AND expires < ?", {now - afterlife}));
        return collect(all, "SELECT * FROM members", {});
    });
}

Result<Registry::Members> Registry::enrol(const std::string& host, Clearance clearance, Time expires) {
    return change([&](Members& changed) { return add_member(changed, host, clearance, expires); });
}

Result<Registry::Members> Registry::extend(MemberId member, Time expires) {
    return change([&](Members& changed) {
        return collect(changed,
                       R"(UPDATE members SET expires = CASE WHEN expires < ?1 THEN ?1 ELSE expires END
                          WHERE id = ?2 AND is_revoked = 0 RETURNING *)",
                       {expires, member});
    });
}

Result<Registry::Members> Registry::revoke(std::span<const std::string> hosts) {
    return change([&](Members& changed) -> Result<> {
        for (const std::string& host : hosts) {
            const bool was_invited =
                BERTH_TRY(database_->number("DELETE FROM invitations WHERE host = ? RETURNING 1", {host})).has_value();
            if (!was_invited && !BERTH_TRY(database_->number("SELECT 1 FROM members WHERE host = ?", {host})))
                return fail(fmt::format("{} has neither joined nor been invited; `berth hosts` lists the hosts", host));
            BERTH_TRY(revoke_member(changed, host));
        }
        return {};
    });
}

Result<> Registry::invite(Time now, std::span<const Invitation> invitations) {
    return database_->transact([&]() -> Result<> {
        BERTH_TRY(database_->send("DELETE FROM invitations WHERE expires < ?", {now - afterlife}));
        for (const auto& [digest, host, clearance, expires] : invitations)
            BERTH_TRY(
                database_->send("INSERT INTO invitations VALUES (?, ?, ?, ?, 0)", {digest, host, clearance, expires}));
        return {};
    });
}

Result<Registry::Members> Registry::redeem(Time now, const std::string& digest, const std::string& host, Time expires) {
    std::optional<Clearance> clearance;
    BERTH_TRY(database_->each("SELECT clearance, expires, is_used FROM invitations WHERE digest = ? AND host = ?",
                              {digest, host}, [&](const Row& row) -> Result<> {
                                  if (row.number(2) != 0) return fail("the token has been used");
                                  if (Time{Duration{row.number(1)}} <= now) return fail("the token has expired");
                                  clearance = row.number<Clearance>(0);
                                  return {};
                              }));
    if (!clearance) return fail("the token is not one that this cluster has given for this host");
    return change([&](Members& changed) -> Result<> {
        BERTH_TRY(database_->send("UPDATE invitations SET is_used = 1 WHERE digest = ?", {digest}));
        return add_member(changed, host, *clearance, expires);
    });
}

Result<Registry::Members> Registry::change(const std::function<Result<>(Members&)>& write) {
    Members changed;
    BERTH_TRY(database_->transact([&] { return write(changed); }));
    return changed;
}

Result<> Registry::collect(Members& members, Sql sql, Parameters parameters) {
    return database_->each(sql, parameters, [&](const Row& row) -> Result<> {
        members.push_back({{std::string{row.bytes(1)}, row.number<Clearance>(2), row.number<MemberId>(0),
                            Time{Duration{row.number(3)}}},
                           row.number(4) != 0});
        return {};
    });
}

Result<> Registry::revoke_member(Members& changed, const std::string& host) {
    return collect(changed, "UPDATE members SET is_revoked = 1 WHERE host = ? AND is_revoked = 0 RETURNING *", {host});
}

// The number is random, so that a store that is put back from a copy does not give one out again.
Result<> Registry::add_member(Members& changed, const std::string& host, Clearance clearance, Time expires) {
    BERTH_TRY(revoke_member(changed, host));
    std::random_device random;
    return collect(changed, "INSERT INTO members VALUES (?, ?, ?, ?, 0) RETURNING *",
                   {std::uniform_int_distribution<std::int64_t>{1}(random), host, clearance, expires});
}

}  // namespace berth
