/// A real host's place in its cluster: its certificate, and what the controller last told it of the others.
#pragma once

#include <map>
#include <optional>
#include <set>

#include "api/trust_files.h"
#include "net/call.h"
#include "trust/authority.h"

namespace berth {

/// What `berthd join` does: trades this host's token, which is among `tokens`, for a certificate.
Result<> join_cluster(const StateDir& dir, std::string_view tokens);

class Membership {
public:
    struct Route {
        std::string host;
        Endpoint agent;  // Its port is zero until an agent that chooses its own has said which.
    };

    static Result<Membership> load(const StateDir& dir);

    /// It is replaced in place by a renewal.
    const TlsContext& tls() const { return tls_; }
    const Badge& badge() const { return tls_.badge(); }

    /// Where they last said that they would be, and where this host joined. None on the host of the only one.
    std::vector<Endpoint> controllers() const;
    bool has_standbys() const { return !directory_.other_controllers().empty(); }
    std::optional<Route> route_to(const std::string& node) const;
    /// Unset on a host without nodes, which nobody calls. Zero in an allocation, where the kernel chooses.
    std::optional<std::uint16_t> own_port() const;
    bool is_revoked(MemberId member) const { return revoked_.contains(member); }

    /// For FromAgent.trust, once a third of the certificate's life has passed.
    Result<std::optional<std::string>> renewal(Time now);
    /// From ToAgent.trust.
    Result<> hear(std::string_view message);

private:
    Membership(TrustFiles files, TlsContext tls) : files_{std::move(files)}, tls_{std::move(tls)} {}

    std::uint16_t usual_port() const { return chooses_port_ ? 0 : directory_.agent_port(); }
    std::uint16_t port_of(const std::string& host) const;
    void take(proto::Directory directory);

    TrustFiles files_;
    TlsContext tls_;
    std::optional<Endpoint> joined_at_;
    std::optional<KeyPair> next_keys_;
    proto::Directory directory_;
    std::vector<std::string> plain_nodes_;        // Sorted.
    std::map<std::string, Route> routes_;         // To the other nodes.
    std::map<std::string, std::uint16_t> ports_;  // By host.
    std::set<MemberId> revoked_;
    bool chooses_port_ = false;
    bool has_nodes_ = false;
};

}  // namespace berth
