/// The hosts of a cluster, and the invitations to join it. Each change is on disk when its call returns.
#pragma once

#include <span>
#include <vector>

#include "store/schema.h"
#include "trust/badge.h"

namespace berth {

struct Member {
    Badge badge;  // It expires with the last of the member's certificates.
    bool is_revoked = false;
};

struct Invitation {
    std::string digest;  // Of the token's secret.
    std::string host;
    Clearance clearance = Clearance::Host;
    Time expires;
};

/// A call that changes members returns those that it changed.
class Registry {
public:
    using Members = std::vector<Member>;

    static Result<Registry> open(const StoreAddress& address);

    /// In PEM. Only a cluster of real hosts has one.
    Result<std::optional<std::string>> authority();
    /// Unless there is one.
    Result<> keep_authority(const std::string& pem);

    /// Forgets revoked members that no certificate names any more.
    Result<Members> members(Time now);

    /// The new member comes last. Any earlier one of that host is revoked.
    Result<Members> enrol(const std::string& host, Clearance clearance, Time expires);
    Result<Members> extend(MemberId member, Time expires);
    /// Also withdraws the hosts' invitations. Changes nothing if one has neither a member nor an invitation.
    Result<Members> revoke(std::span<const std::string> hosts);

    Result<> invite(Time now, std::span<const Invitation> invitations);
    /// Uses up an invitation, and enrols its host.
    Result<Members> redeem(Time now, const std::string& digest, const std::string& host, Time expires);

private:
    explicit Registry(std::unique_ptr<Database> database) : database_{std::move(database)} {}

    Result<Members> change(const std::function<Result<>(Members&)>& write);
    Result<> collect(Members& members, Sql sql, Parameters parameters);
    Result<> revoke_member(Members& changed, const std::string& host);
    Result<> add_member(Members& changed, const std::string& host, Clearance clearance, Time expires);

    std::unique_ptr<Database> database_;
};

}  // namespace berth
